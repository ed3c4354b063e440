// What the elements take and give, as caps.
#pragma once

#include <gst/video/video.h>

#include <optional>
#include <string>

#include "cellular/image.h"
#include "common/ref.h"

namespace cellmat {

/// The core's name for an input format or a picture format.
cellular::PixelFormat pixel_format_of(GstVideoFormat format);

/// Caps of any size and frame rate, as text. Colour video may also be in CUDA memory.
std::string any_video_caps();  ///< Every format that the core reads.
std::string input_caps();      ///< The same, progressive or with both fields in each buffer.
std::string picture_caps();
std::string gray16_caps();  ///< Little-endian, then big-endian.
std::string flow_caps();

Ref<GstCaps> caps_from(const std::string& text);

/// `formats`, at the sizes, frame rates and pixel shapes that `source` allows. No other field is
/// carried over: an input's colorimetry does not describe a result, and with `interlace-mode` or
/// `multiview-mode` videoconvert would not pass 16 bits on to pngenc.
Ref<GstCaps> with_geometry_of(const GstCaps* source, const std::string& formats);

/// The part of `caps` that a caps query's filter allows, in the filter's order. It may be null.
Ref<GstCaps> filtered(Ref<GstCaps> caps, GstCaps* filter);

/// For fixed caps.
bool is_in_cuda_memory(const GstCaps* caps);

/// What `caps` allow in CUDA memory, or elsewhere.
Ref<GstCaps> part_of(const GstCaps* caps, bool in_cuda_memory);

/// The choices that stay on the host, or on the GPU, as `input` is; or all, if there are none.
Ref<GstCaps> preferring_memory_of(const GstCaps* input, Ref<GstCaps> choices);

/// What the buffers on a pad hold.
struct BufferFormat {
  int width = 0;
  int height = 0;
  std::size_t size = 0;               ///< In bytes.
  std::optional<GstVideoInfo> video;  ///< Empty for optical flow.

  /// Throws Failure if the caps do not say.
  static BufferFormat of(const GstCaps* caps);
};

/// Throws Failure if the caps are not those of a video.
GstVideoInfo video_info_of(const GstCaps* caps);

}  // namespace cellmat
