#include "frame_filter.h"

#include <algorithm>

namespace cellmat {
namespace {

using cellular::Interleaving;
using cellular::View;

constexpr int kMostFields = 2;

int bytes_per_value(const GstVideoInfo& info) {
  return GST_VIDEO_INFO_COMP_DEPTH(&info, 0) > 8 ? 2 : 1;
}

// How the values of a plane are interleaved, and which of them are to be filtered.
cellular::SampleFormat sample_format(const GstVideoInfo& info, guint plane,
                                     const FrameFilter::Options& options) {
  const int value_bytes = bytes_per_value(info);
  cellular::SampleFormat format{
      .filtered = 0,
      .limited_range = info.colorimetry.range == GST_VIDEO_COLOR_RANGE_16_235,
      .chroma = GST_VIDEO_INFO_IS_YUV(&info) && plane > 0};
  if (value_bytes == 2) {
    format.depth =
        GST_VIDEO_INFO_IS_GRAY(&info) ? options.gray_depth : GST_VIDEO_INFO_COMP_DEPTH(&info, 0);
    format.high_bits = info.finfo->shift[0] > 0;
  }
  if (GST_VIDEO_INFO_IS_YUV(&info) && GST_VIDEO_INFO_N_PLANES(&info) == 1) {
    const bool is_luma_first = GST_VIDEO_INFO_COMP_POFFSET(&info, 0) == 0;
    format.interleaving = is_luma_first ? Interleaving::yuyv : Interleaving::uyvy;
    format.channels = 3;
    format.filtered = options.components;
    return format;
  }
  for (guint component = 0; component < GST_VIDEO_INFO_N_COMPONENTS(&info); ++component) {
    if (GST_VIDEO_INFO_COMP_PLANE(&info, component) != plane) continue;
    format.channels = GST_VIDEO_INFO_COMP_PSTRIDE(&info, component) / value_bytes;
    // Rounded up, since GStreamer 1.22 puts P010's V one byte after its U.
    const guint channel =
        (GST_VIDEO_INFO_COMP_POFFSET(&info, component) + value_bytes - 1) / value_bytes;
    format.filtered |= (options.components >> component & 1U) << channel;
  }
  return format;
}

void swap_bytes(View<const std::uint16_t> from, View<std::uint16_t> to) {
  for (int y = 0; y < from.height; ++y) {
    const std::uint16_t* row = from.data + y * (from.pitch / 2);
    std::transform(row, row + from.width, to.data + y * (to.pitch / 2),
                   [](guint16 value) { return GUINT16_SWAP_LE_BE(value); });
  }
}

bool is_big_endian(const Frame& frame) {
  return frame.is_gray16() && frame.byte_order() == cellular::ByteOrder::big;
}

void restore_byte_order(const Frame& result) {
  const auto plane = result.plane<std::uint16_t>(0);
  if (is_big_endian(result)) swap_bytes(plane, plane);
}

// Calls `visit` with each plane's index, and a value of the plane's type.
template <class Visit>
void for_each_plane(const GstVideoInfo& info, const Visit& visit) {
  for (int plane = 0; plane < static_cast<int>(GST_VIDEO_INFO_N_PLANES(&info)); ++plane) {
    bytes_per_value(info) == 1 ? visit(plane, std::uint8_t{}) : visit(plane, std::uint16_t{});
  }
}

// Row `first` and every `step`th after it.
template <class T>
View<T> field_of(View<T> plane, int first, int step) {
  if (!plane) return plane;
  return {plane.data + first * plane.pitch / std::ptrdiff_t{sizeof(T)}, plane.width,
          (plane.height - first + step - 1) / step, plane.pitch * step, plane.memory};
}

}  // namespace

// A plane in the machine's byte order. Valid until the next call.
template <class T>
View<const T> FrameFilter::native_plane(const Frame& frame, int index) {
  const View<const T> plane = frame.plane<const T>(index);
  if constexpr (sizeof(T) == 2) {
    if (is_big_endian(frame)) {
      swapped_.resize(static_cast<std::size_t>(plane.width) * plane.height);
      const View<T> copy{swapped_.data(), plane.width, plane.height, plane.width * 2};
      swap_bytes(plane, copy);
      return copy;
    }
  }
  return plane;
}

cellular::StackFindings FrameFilter::push(cellular::StackDenoiser& denoiser, const Options& options,
                                          const Frame& input, const Frame* result) {
  fields_ = is_interlaced(input.buffer(), input.info()) ? kMostFields : 1;
  cellular::StackFindings findings;
  for_each_plane(input.info(), [&]<class T>(int plane, T /*value*/) {
    const View<const T> from = native_plane<T>(input, plane);
    const View<T> to = result ? result->plane<T>(plane) : View<T>();
    for (int field = 0; field < std::min(fields_, from.height); ++field) {
      denoiser.push(field_of(from, field, fields_), field_of(to, field, fields_),
                    sample_format(input.info(), plane, options), plane * kMostFields + field);
      const bool is_first = plane == 0 && field == 0;
      if (!is_first && denoiser.findings().share <= findings.share) continue;
      const cellular::Levels levels = is_first ? denoiser.findings().levels : findings.levels;
      findings = denoiser.findings();
      findings.levels = levels;
    }
  });
  if (result) restore_byte_order(*result);
  return findings;
}

void FrameFilter::drain(cellular::StackDenoiser& denoiser, const Frame& result) const {
  for_each_plane(result.info(), [&]<class T>(int plane, T /*value*/) {
    for (int field = 0; field < fields_; ++field) {
      denoiser.drain(field_of(result.plane<T>(plane), field, fields_), plane * kMostFields + field);
    }
  });
  restore_byte_order(result);
}

}  // namespace cellmat
