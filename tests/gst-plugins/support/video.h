// Frames to push, and ways to read the frames that come out.
#pragma once

#include <gst/video/video.h>

#include <cstdint>
#include <string>
#include <vector>

#include "common/ref.h"
#include "support/pixels.h"
#include "support/scenes.h"

namespace cellmat::testing {

using cellular::testing::MovingScene;
using cellular::testing::Pixels;
using Bytes = std::vector<std::uint8_t>;

inline constexpr GstClockTime kFrameTime = 40 * GST_MSECOND;

/// The formats that every element must take.
const std::vector<std::string>& input_formats();

/// A small, odd size, so that rows are padded and chroma rounds up.
inline constexpr cellular::Size kSize{67, 45};

/// The background is `shift` pixels further left in the second image, and a disc twice as far. So
/// it serves as a stereo pair too.
MovingScene shifted_scene(int shift = 3, cellular::Size size = kSize, std::uint32_t seed = 1);

class Video {
 public:
  Video(Ref<GstCaps> caps, Ref<GstBuffer> buffer);

  /// GRAY8 or RGB, by the number of channels.
  Video(const Pixels<std::uint8_t>& pixels);

  /// Converted by GStreamer. `fields` are further fields for the caps, each after a comma.
  Video as(const std::string& format, const std::string& fields = "") const;

  /// The same bytes, with further fields in the caps.
  Video labelled(const std::string& fields) const;

  /// The same pixels with wider rows and one memory for each plane, as a GstVideoMeta describes.
  Video scattered() const;

  GstCaps* caps() const { return caps_.get(); }
  GstBuffer* buffer() const { return buffer_.get(); }
  std::string format() const;
  cellular::Size size() const;

  /// The rows of all planes, without padding, and then those of any results that are attached.
  Bytes bytes() const;
  /// One component as it is stored, in one byte or in two of either order.
  Pixels<std::uint16_t> component(int index = 0) const;
  Pixels<std::uint8_t> rgb() const;
  Pixels<cellular::FlowVector> flow() const;

  /// The fields of a meta, or null if there is none of that name.
  const GstStructure* meta(const char* name) const;
  /// What the C header's accessors read from each meta. They throw if it is not there.
  Pixels<std::int32_t> meta_labels() const;
  Pixels<float> meta_disparity() const;
  Pixels<std::uint8_t> meta_confidence() const;
  Pixels<float> meta_depth() const;
  Pixels<float> meta_flow() const;

 private:
  Ref<GstCaps> caps_;
  Ref<GstBuffer> buffer_;
};

/// A field as a launch line would write it.
std::string field_of(const GstStructure* fields, const char* name);

/// Random in every byte, alpha included.
Video noise_in(const std::string& format, std::uint32_t seed = 1, const std::string& fields = "");

}  // namespace cellmat::testing
