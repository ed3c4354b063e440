#include "common/fields.h"

#include <algorithm>
#include <cstring>

namespace cellmat {
namespace {

bool is_top_first(const GstBuffer* buffer, const GstVideoInfo& info) {
  const GstVideoFieldOrder order = GST_VIDEO_INFO_FIELD_ORDER(&info);
  if (order != GST_VIDEO_FIELD_ORDER_UNKNOWN) return order == GST_VIDEO_FIELD_ORDER_TOP_FIELD_FIRST;
  return GST_BUFFER_FLAG_IS_SET(buffer, GST_VIDEO_BUFFER_FLAG_TFF);
}

int row_bytes(const GstVideoInfo& info, guint plane) {
  int bytes = 0;
  for (guint component = 0; component < GST_VIDEO_INFO_N_COMPONENTS(&info); ++component) {
    if (GST_VIDEO_INFO_COMP_PLANE(&info, component) != plane) continue;
    bytes = std::max(bytes, GST_VIDEO_INFO_COMP_WIDTH(&info, component) *
                                GST_VIDEO_INFO_COMP_PSTRIDE(&info, component));
  }
  return bytes;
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
  if (info.interlace_mode != GST_VIDEO_INTERLACE_MODE_MIXED)
    return GST_VIDEO_INFO_IS_INTERLACED(&info);
  return GST_BUFFER_FLAG_IS_SET(buffer, GST_VIDEO_BUFFER_FLAG_INTERLACED);
}

std::vector<std::uint8_t> keep_first_field(GstVideoFrame& frame, const GstVideoInfo& info) {
  std::vector<std::uint8_t> memory(info.size);
  const int first_row = is_top_first(frame.buffer, info) ? 0 : 1;
  // Each plane has a component of its own among the first ones.
  for (guint component = 0; component < GST_VIDEO_INFO_N_PLANES(&info); ++component) {
    const guint plane = GST_VIDEO_INFO_COMP_PLANE(&info, component);
    const int height = GST_VIDEO_INFO_COMP_HEIGHT(&info, component);
    const int bytes = row_bytes(info, plane);
    const auto row = [&](std::ptrdiff_t y) {
      return static_cast<const guint8*>(frame.data[plane]) + y * frame.info.stride[plane];
    };
    guint8* const copy = memory.data() + info.offset[plane];
    for (int y = 0; y < height; ++y) {
      guint8* const to = copy + std::ptrdiff_t{y} * info.stride[plane];
      if (y % 2 == first_row || height == 1) {
        std::memcpy(to, row(y), bytes);
      } else {
        average(row(y > 0 ? y - 1 : 1), row(y + 1 < height ? y + 1 : y - 1), to, bytes,
                *info.finfo);
      }
    }
    frame.data[plane] = copy;
    frame.info.stride[plane] = info.stride[plane];
  }
  return memory;
}

}  // namespace cellmat
