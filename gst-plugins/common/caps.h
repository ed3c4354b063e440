// What the elements take and give, as caps.
#pragma once

#include <gst/video/video.h>

#include <optional>

#include "cellular/image.h"
#include "common/failure.h"
#include "common/ref.h"

namespace cellmat {

/// The core's name for an input format or a picture format.
cellular::PixelFormat pixel_format_of(GstVideoFormat format);

/// Caps of any size and frame rate. Colour video may also be in CUDA memory.
Ref<GstCaps> any_video_caps();  ///< Every format that the core reads.
Ref<GstCaps> input_caps();      ///< The same, progressive or with both fields in each buffer.
Ref<GstCaps> picture_caps();
Ref<GstCaps> gray8_caps();
Ref<GstCaps> gray16_caps();  ///< Little-endian, then big-endian.
Ref<GstCaps> flow_caps();

/// Null unless it is a caps event.
GstCaps* caps_in(GstEvent* event);

/// `formats`, at the sizes, frame rates and pixel shapes that `source` allows. No other field is
/// carried over: an input's colorimetry does not describe a result, and with `interlace-mode` or
/// `multiview-mode` videoconvert would not pass 16 bits on to pngenc.
Ref<GstCaps> with_geometry_of(const GstCaps* source, Ref<GstCaps> formats);

/// The part of `caps` that a caps query's filter allows, in the filter's order. It may be null.
Ref<GstCaps> filtered(Ref<GstCaps> caps, GstCaps* filter);

/// The error for output caps that downstream does not take.
Failure refusal_of(const GstCaps* offered);

/// For fixed caps.
bool is_in_cuda_memory(const GstCaps* caps);

/// What `caps` allow in CUDA memory, or elsewhere.
Ref<GstCaps> part_in_memory(const GstCaps* caps, bool in_cuda_memory);

/// The choices that stay on the host, or on the GPU, as `input` is; or all, if there are none.
Ref<GstCaps> preferring_memory_of(const GstCaps* input, Ref<GstCaps> choices);

/// What the buffers on a pad hold.
struct BufferFormat {
  std::size_t size = 0;               ///< In bytes.
  std::optional<GstVideoInfo> video;  ///< Empty for optical flow.

  /// Throws Failure if the caps do not say.
  static BufferFormat of(const GstCaps* caps);
};

/// Throws Failure if the caps are not those of a video.
GstVideoInfo video_info_of(const GstCaps* caps);

}  // namespace cellmat
