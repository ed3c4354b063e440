// Two views in one frame.
#pragma once

#include <gst/video/video.h>

#include <array>
#include <memory>
#include <optional>

#include "common/frames.h"

namespace cellmat {

enum class Packing { automatic, side_by_side, top_bottom };

struct PackedLayout {
  bool is_side_by_side = true;
  bool is_right_first = false;
  bool is_squeezed = false;  ///< The views were scaled to share a frame of one view's shape.

  /// Empty if neither `packing` nor `info` says that the frames are packed. Throws Failure if they
  /// cannot be taken apart.
  static std::optional<PackedLayout> of(Packing packing, const GstVideoInfo& info);

  /// Caps with one view's size, pixel shape and rate.
  Ref<GstCaps> view_geometry(const GstVideoInfo& info) const;

  bool operator==(const PackedLayout&) const = default;
};

class Unpacker {
 public:
  /// The left and the right view. They are valid while `frame` is, and until the next call.
  std::array<cellular::Image, 2> views(const PackedLayout& layout, const Frame& frame);

 private:
  /// A frame whose second view starts inside a sample of chroma is first converted to Y444, on the
  /// host.
  struct Conversion {
    struct OwnFrame {
      explicit OwnFrame(const GstVideoInfo& info);

      Ref<GstBuffer> buffer;
      Frame frame;
    };

    explicit Conversion(const GstVideoInfo& source);
    const Frame& convert(const Frame& source);

    OwnFrame from;  ///< GStreamer's converter crashes on rows that are not aligned.
    OwnFrame to;
    std::unique_ptr<GstVideoConverter, void (*)(GstVideoConverter*)> converter;
  };

  std::unique_ptr<Conversion> conversion_;
};

}  // namespace cellmat
