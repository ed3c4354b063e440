#include "common/frames.h"

#include <algorithm>
#include <cstring>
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

bool is_top_first(const GstBuffer* buffer, const GstVideoInfo& info) {
  const GstVideoFieldOrder order = GST_VIDEO_INFO_FIELD_ORDER(&info);
  if (order != GST_VIDEO_FIELD_ORDER_UNKNOWN) return order == GST_VIDEO_FIELD_ORDER_TOP_FIELD_FIRST;
  return GST_BUFFER_FLAG_IS_SET(buffer, GST_VIDEO_BUFFER_FLAG_TFF);
}

// Byte by byte, since a row of 16-bit values may be of either order and at any address.
void average(const guint8* above, const guint8* below, guint8* to, int bytes,
             const GstVideoFormatInfo& format) {
  if (format.depth[0] <= 8) {
    for (int i = 0; i < bytes; ++i) to[i] = (above[i] + below[i] + 1) / 2;
    return;
  }
  const int high = GST_VIDEO_FORMAT_INFO_IS_LE(&format) ? 1 : 0;
  for (int i = 0; i < bytes; i += 2) {
    const auto value = [&](const guint8* row) { return row[i + high] << 8 | row[i + 1 - high]; };
    const int mean = (value(above) + value(below) + 1) / 2;
    to[i + high] = mean >> 8;
    to[i + 1 - high] = mean & 0xFF;
  }
}

}  // namespace

bool is_interlaced(const GstBuffer* buffer, const GstVideoInfo& info) {
  if (info.interlace_mode != GST_VIDEO_INTERLACE_MODE_MIXED) {
    return GST_VIDEO_INFO_IS_INTERLACED(&info);
  }
  return GST_BUFFER_FLAG_IS_SET(buffer, GST_VIDEO_BUFFER_FLAG_INTERLACED);
}

Frame::Frame(GstBuffer* buffer, const GstVideoInfo& info, GstMapFlags access, FrameMemory* memory,
             Fields fields)
    : info_(info) {
  const bool drops_field = fields == Fields::first && is_interlaced(buffer, info);
  if (memory && !drops_field) gpu_ = memory->gpu_for(buffer);
  const auto flags = static_cast<GstMapFlags>(int{access} | GST_VIDEO_FRAME_MAP_FLAG_NO_REF |
                                              (gpu_ ? Gpu::kMapFlag : 0));
  if (gpu_) gpu_.wait_before_mapping(buffer, access);
  if (!meta_agrees(buffer, info) || !gst_video_frame_map(&frame_, &info, buffer, flags)) {
    reject(buffer, info);
  }
  if (!planes_fit()) {
    gst_video_frame_unmap(&frame_);
    reject(buffer, info);
  }
  if (drops_field) keep_first_field();
  if (fields == Fields::first) info_.interlace_mode = GST_VIDEO_INTERLACE_MODE_PROGRESSIVE;
}

Frame::~Frame() {
  if (gpu_) gpu_.wait_before_unmapping(frame_.buffer);
  gst_video_frame_unmap(&frame_);
}

int Frame::first_component(int plane) const {
  int components[GST_VIDEO_MAX_COMPONENTS];
  gst_video_format_info_component(info_.finfo, plane, components);
  return components[0];
}

int Frame::row_bytes(guint plane) const {
  int bytes = 0;
  for (guint component = 0; component < GST_VIDEO_INFO_N_COMPONENTS(&info_); ++component) {
    if (GST_VIDEO_INFO_COMP_PLANE(&info_, component) != plane) continue;
    bytes = std::max(bytes, GST_VIDEO_INFO_COMP_WIDTH(&info_, component) *
                                GST_VIDEO_INFO_COMP_PSTRIDE(&info_, component));
  }
  return bytes;
}

// gst_video_frame_map checks a buffer's size only if it has no meta.
bool Frame::planes_fit() const {
  for (guint index = 0; frame_.meta && index < GST_VIDEO_INFO_N_PLANES(&info_); ++index) {
    const cellular::View<guint8> rows = plane<guint8>(index);
    const GstMapInfo& map = frame_.map[index];
    if (rows.pitch * (rows.height - 1) + row_bytes(index) > map.data + map.size - rows.data) {
      return false;
    }
  }
  return true;
}

// Points the planes, which are mapped on the host, at the copy.
void Frame::keep_first_field() {
  first_field_.resize(info_.size);
  const int first_row = is_top_first(frame_.buffer, info_) ? 0 : 1;
  for (guint index = 0; index < GST_VIDEO_INFO_N_PLANES(&info_); ++index) {
    const cellular::View<const guint8> from = plane<const guint8>(index);
    const auto row = [&](std::ptrdiff_t y) { return from.data + y * from.pitch; };
    const int bytes = row_bytes(index);
    guint8* const copy = first_field_.data() + info_.offset[index];
    for (int y = 0; y < from.height; ++y) {
      guint8* const to = copy + std::ptrdiff_t{y} * info_.stride[index];
      if (y % 2 == first_row || from.height == 1) {
        std::memcpy(to, row(y), bytes);
      } else {
        average(row(y > 0 ? y - 1 : 1), row(y + 1 < from.height ? y + 1 : y - 1), to, bytes,
                *info_.finfo);
      }
    }
    frame_.data[index] = copy;
    frame_.info.stride[index] = info_.stride[index];
  }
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

Target::~Target() {
  for (auto& [meta_data, map] : arrays_) {
    if (map.data) gst_buffer_unmap(meta_data ? meta_data.get() : buffer_, &map);
  }
}

const Frame& Target::video() {
  return video_ ? *video_ : video_.emplace(buffer_, format_.video.value(), GST_MAP_WRITE, &memory_);
}

void* Target::map_array(const cellular::Image& image, const char* meta, const char* type,
                        int pixel_bytes) {
  const int stride = image.width * pixel_bytes;
  auto& [meta_data, map] = arrays_.emplace_back();
  if (output == Output::meta) {
    meta_data = memory_.acquire_bytes(meta, static_cast<gsize>(stride) * image.height);
    meta_fields_ = replace_meta(buffer_, meta);
  }
  if (!gst_buffer_map(meta_data ? meta_data.get() : buffer_, &map, GST_MAP_WRITE)) {
    throw Failure(GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_WRITE, "cannot map the output buffer");
  }
  describe({{"data", meta_data.get()},
            {"width", image.width},
            {"height", image.height},
            {"stride", stride},
            {"type", type},
            {"channels", (pixel_bytes + 3) / 4},
            {"pts", GST_BUFFER_PTS(buffer_)}});
  return map.data;
}

void Target::describe(const NamedValues& values) const {
  if (meta_fields_) set_fields(meta_fields_, values);
}

}  // namespace cellmat
