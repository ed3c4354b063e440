#include "packed_stereo.h"

#include <string>
#include <utility>

namespace cellmat {
namespace {

constexpr int kMirrorFlags =
    GST_VIDEO_MULTIVIEW_FLAGS_LEFT_FLIPPED | GST_VIDEO_MULTIVIEW_FLAGS_LEFT_FLOPPED |
    GST_VIDEO_MULTIVIEW_FLAGS_RIGHT_FLIPPED | GST_VIDEO_MULTIVIEW_FLAGS_RIGHT_FLOPPED;

[[noreturn]] void reject(const std::string& cause) {
  throw Failure(GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT, cause);
}

std::optional<Packing> packing_in(const GstVideoInfo& info) {
  const GstVideoMultiviewMode mode = GST_VIDEO_INFO_MULTIVIEW_MODE(&info);
  switch (mode) {
    case GST_VIDEO_MULTIVIEW_MODE_SIDE_BY_SIDE: return Packing::side_by_side;
    case GST_VIDEO_MULTIVIEW_MODE_TOP_BOTTOM: return Packing::top_bottom;
    case GST_VIDEO_MULTIVIEW_MODE_NONE:
    case GST_VIDEO_MULTIVIEW_MODE_MONO:
    case GST_VIDEO_MULTIVIEW_MODE_LEFT:
    case GST_VIDEO_MULTIVIEW_MODE_RIGHT: return {};
    default:
      reject(std::string("multiview-mode is ") + gst_video_multiview_mode_to_caps_string(mode) +
             "; packed stereo must be side-by-side or top-bottom");
  }
}

GstVideoInfo with_full_chroma(const GstVideoInfo& info) {
  GstVideoInfo full;
  gst_video_info_set_format(&full, GST_VIDEO_FORMAT_Y444, info.width, info.height);
  full.colorimetry = info.colorimetry;
  full.fps_n = info.fps_n;
  full.fps_d = info.fps_d;
  return full;
}

// Dither would give the two views different noise.
GstStructure* without_dither() {
  return gst_structure_new("options", GST_VIDEO_CONVERTER_OPT_DITHER_METHOD,
                           GST_TYPE_VIDEO_DITHER_METHOD, GST_VIDEO_DITHER_NONE, nullptr);
}

}  // namespace

std::optional<PackedLayout> PackedLayout::of(Packing packing, const GstVideoInfo& info) {
  const std::optional<Packing> chosen = packing == Packing::automatic ? packing_in(info) : packing;
  if (!chosen) return {};
  const GstVideoMultiviewFlags flags = GST_VIDEO_INFO_MULTIVIEW_FLAGS(&info);
  if (flags & kMirrorFlags) {
    reject("multiview-flags say that a view is mirrored, which is not supported");
  }
  const bool is_side_by_side = chosen == Packing::side_by_side;
  if ((is_side_by_side ? info.width : info.height) % 2 != 0) {
    reject("a frame of " + std::to_string(info.width) + "x" + std::to_string(info.height) +
           " does not hold two views of one " + (is_side_by_side ? "width" : "height"));
  }
  return PackedLayout{is_side_by_side, (flags & GST_VIDEO_MULTIVIEW_FLAGS_RIGHT_VIEW_FIRST) != 0,
                      (flags & GST_VIDEO_MULTIVIEW_FLAGS_HALF_ASPECT) != 0};
}

Ref<GstCaps> PackedLayout::view_geometry(const GstVideoInfo& info) const {
  GstVideoInfo view = info;
  GST_VIDEO_INFO_MULTIVIEW_MODE(&view) = GST_VIDEO_MULTIVIEW_MODE_NONE;
  (is_side_by_side ? view.width : view.height) /= 2;
  if (is_squeezed) {
    gst_util_fraction_multiply(info.par_n, info.par_d, is_side_by_side ? 2 : 1,
                               is_side_by_side ? 1 : 2, &view.par_n, &view.par_d);
  }
  return adopt(gst_video_info_to_caps(&view));
}

Unpacker::Conversion::OwnFrame::OwnFrame(const GstVideoInfo& info)
    : buffer(gst_buffer_new_allocate(nullptr, info.size, nullptr)),
      frame(buffer.get(), info, GST_MAP_READWRITE) {}

Unpacker::Conversion::Conversion(const GstVideoInfo& source)
    : from(source),
      to(with_full_chroma(source)),
      converter(gst_video_converter_new(&from.frame.info(), &to.frame.info(), without_dither()),
                gst_video_converter_free) {}

const Frame& Unpacker::Conversion::convert(const Frame& source) {
  gst_video_frame_copy(from.frame.get(), source.get());
  gst_video_converter_frame(converter.get(), from.frame.get(), to.frame.get());
  return to.frame;
}

std::array<cellular::Image, 2> Unpacker::views(const PackedLayout& layout, const Frame& frame) {
  const GstVideoInfo& info = frame.info();
  GstVideoRectangle first{0, 0, info.width, info.height};
  (layout.is_side_by_side ? first.w : first.h) /= 2;
  GstVideoRectangle second{info.width - first.w, info.height - first.h, first.w, first.h};

  const Frame* source = &frame;
  if (second.x % (1 << GST_VIDEO_FORMAT_INFO_W_SUB(info.finfo, 1)) != 0 ||
      second.y % (1 << GST_VIDEO_FORMAT_INFO_H_SUB(info.finfo, 1)) != 0) {
    if (!conversion_ || !gst_video_info_is_equal(&conversion_->from.frame.info(), &info)) {
      conversion_ = std::make_unique<Conversion>(info);
    }
    const bool is_on_host = frame.memory() == cellular::Memory::host;
    source = is_on_host ? &conversion_->convert(frame)
                        : &conversion_->convert(Frame(frame.buffer(), info, GST_MAP_READ));
  }
  if (layout.is_right_first) std::swap(first, second);
  return {source->image(first), source->image(second)};
}

}  // namespace cellmat
