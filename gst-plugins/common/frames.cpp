#include "common/frames.h"

#include <string>

namespace cellmat {
namespace {

cellular::YuvMatrix matrix_of(GstVideoColorMatrix matrix) {
  switch (matrix) {
    case GST_VIDEO_COLOR_MATRIX_SMPTE240M:  // Its weights are within 0.015 of BT.709's.
    case GST_VIDEO_COLOR_MATRIX_BT709: return cellular::YuvMatrix::bt709;
    case GST_VIDEO_COLOR_MATRIX_BT2020: return cellular::YuvMatrix::bt2020;
    default: return cellular::YuvMatrix::bt601;
  }
}

// gst_video_frame_map treats a disagreement as a programming error, and logs a critical.
bool meta_agrees(GstBuffer* buffer, const GstVideoInfo& info) {
  const GstVideoMeta* meta = gst_buffer_get_video_meta(buffer);
  return !meta || (meta->format == GST_VIDEO_INFO_FORMAT(&info) &&
                   meta->n_planes == GST_VIDEO_INFO_N_PLANES(&info) &&
                   static_cast<int>(meta->width) >= info.width &&
                   static_cast<int>(meta->height) >= info.height);
}

[[noreturn]] void reject(GstBuffer* buffer, const GstVideoInfo& info) {
  throw Failure(GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT,
                "a buffer of " + std::to_string(gst_buffer_get_size(buffer)) +
                    " bytes does not hold the " + std::to_string(info.width) + "x" +
                    std::to_string(info.height) + " " + GST_VIDEO_INFO_NAME(&info) +
                    " frame that the caps describe");
}

}  // namespace

Frame::Frame(GstBuffer* buffer, const GstVideoInfo& info, GstMapFlags access, GpuSharing* sharing,
             Fields fields)
    : info_(info) {
  const bool drops_field = fields == Fields::first && is_interlaced(buffer, info);
  if (sharing && !drops_field) gpu_ = sharing->gpu_for(buffer);
  const auto flags = static_cast<GstMapFlags>(int{access} | GST_VIDEO_FRAME_MAP_FLAG_NO_REF |
                                              (gpu_ ? Gpu::kMapFlag : 0));
  if (gpu_) gpu_.take_over(buffer, access);
  if (!meta_agrees(buffer, info) || !gst_video_frame_map(&frame_, &info, buffer, flags)) {
    reject(buffer, info);
  }
  if (!planes_fit()) {
    gst_video_frame_unmap(&frame_);
    reject(buffer, info);
  }
  if (drops_field) first_field_ = keep_first_field(frame_, info);
  if (fields == Fields::first) info_.interlace_mode = GST_VIDEO_INTERLACE_MODE_PROGRESSIVE;
}

Frame::~Frame() {
  if (gpu_) gpu_.hand_back(frame_.buffer);
  gst_video_frame_unmap(&frame_);
}

int Frame::first_component(int plane) const {
  int components[GST_VIDEO_MAX_COMPONENTS];
  gst_video_format_info_component(info_.finfo, plane, components);
  return components[0];
}

// gst_video_frame_map checks a buffer's size only if it has no meta.
bool Frame::planes_fit() const {
  if (!frame_.meta) return true;
  for (guint component = 0; component < GST_VIDEO_INFO_N_COMPONENTS(&info_); ++component) {
    const guint index = GST_VIDEO_INFO_COMP_PLANE(&info_, component);
    const cellular::View<guint8> rows = plane<guint8>(index);
    const int row_bytes = GST_VIDEO_INFO_COMP_WIDTH(&info_, component) *
                          GST_VIDEO_INFO_COMP_PSTRIDE(&info_, component);
    const GstMapInfo& map = frame_.map[index];
    if (rows.pitch * (rows.height - 1) + row_bytes > map.data + map.size - rows.data) return false;
  }
  return true;
}

cellular::Image Frame::image(const GstVideoRectangle& part) const {
  cellular::Image image{.format = pixel_format_of(GST_VIDEO_INFO_FORMAT(&info_)),
                        .width = part.w,
                        .height = part.h,
                        .memory = memory(),
                        .matrix = matrix_of(info_.colorimetry.matrix),
                        .full_range = info_.colorimetry.range == GST_VIDEO_COLOR_RANGE_0_255};
  // By component, since YV12 stores V before U.
  for (guint component = 0; component < GST_VIDEO_INFO_N_PLANES(&info_); ++component) {
    const guint index = GST_VIDEO_INFO_COMP_PLANE(&info_, component);
    const cellular::View<guint8> rows = plane<guint8>(index);
    const int column = part.x >> GST_VIDEO_FORMAT_INFO_W_SUB(info_.finfo, component);
    const int row = part.y >> GST_VIDEO_FORMAT_INFO_H_SUB(info_.finfo, component);
    image.planes[component] = {
        rows.data + row * rows.pitch + column * GST_VIDEO_INFO_COMP_PSTRIDE(&info_, component),
        rows.pitch};
  }
  return image;
}

cellular::Picture Frame::picture() const {
  return {pixel_format_of(GST_VIDEO_INFO_FORMAT(&info_)), plane<std::uint8_t>(0)};
}

bool Frame::is_gray16() const {
  return GST_VIDEO_INFO_IS_GRAY(&info_) && GST_VIDEO_INFO_COMP_DEPTH(&info_, 0) == 16;
}

cellular::ByteOrder Frame::byte_order() const {
  return GST_VIDEO_FORMAT_INFO_IS_LE(info_.finfo) ? cellular::ByteOrder::little
                                                  : cellular::ByteOrder::big;
}

WritableBytes::WritableBytes(GstBuffer* buffer) : buffer_(buffer) {
  if (!gst_buffer_map(buffer, &map_, GST_MAP_WRITE)) {
    throw Failure(GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_WRITE, "cannot map the output buffer");
  }
}

WritableBytes::~WritableBytes() { gst_buffer_unmap(buffer_, &map_); }

}  // namespace cellmat
