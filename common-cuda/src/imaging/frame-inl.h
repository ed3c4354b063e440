// Reads a strip of a frame in any pixel format, as 8-bit colour or luma.
#pragma once

#include "imaging/frame.h"
#include "runtime/lanes/lanes.h"

namespace cellular::LANE_LAYER {

template <int N>
struct Rgb {
  Vec<uint8_t, N> red;
  Vec<uint8_t, N> green;
  Vec<uint8_t, N> blue;
};

namespace detail {

template <int N>
LANE_FN Vec<uint8_t, N> load_gray(const Frame& frame, int x, int y, int count) {
  const uint8_t* const row = frame.planes[0].row(y);
  if (frame.layout != Frame::Layout::gray16) return load<N>(row + x, count);
  const auto* const deep = reinterpret_cast<const uint16_t*>(row);
  const int drop_bits = frame.found_drop_bits != nullptr
                            ? min(frame.drop_bits, get(frame.found_drop_bits))
                            : frame.drop_bits;
  return convert<uint8_t>(load<N>(deep + x, count) >> drop_bits);
}

template <int N>
LANE_FN Rgb<N> load_packed(const Frame& frame, int x, int y, int count) {
  const uint8_t* const first = frame.planes[0].row(y) + x * frame.packing.bytes;
  Rgb<N> rgb;
  if (frame.packing.bytes == 3) {
    const auto v = load_interleaved<3, N>(first, count);
    rgb = {v[0], v[1], v[2]};
  } else {
    const auto v = load_interleaved<4, N>(first, count);
    rgb = frame.packing.pad_first ? Rgb<N>{v[1], v[2], v[3]} : Rgb<N>{v[0], v[1], v[2]};
  }
  return frame.packing.blue_first ? Rgb<N>{rgb.blue, rgb.green, rgb.red} : rgb;
}

/// Full-range luma in 1/32 grey level, with the half for rounding added.
template <int N>
LANE_FN Vec<int16_t, N> load_scaled_luma(const Frame& frame, int x, int y, int count) {
  const auto luma = convert<int16_t>(load_gray<N>(frame, x, y, count));
  return mul_q15((luma - frame.yuv.black) << 7, frame.yuv.luma) + 16;
}

// Each pixel takes the chroma sample that covers it.
template <int N>
LANE_FN Rgb<N> load_yuv(const Frame& frame, int x, int y, int count) {
  const int row = y >> frame.chroma_shift_y;
  Array<Vec<int16_t, N>, 2> chroma;
  if (frame.layout == Frame::Layout::semi_planar) {
    const auto* const pairs = reinterpret_cast<const uint16_t*>(frame.planes[1].row(row));
    const auto both = load_doubled<N>(pairs + x / 2, count);
    chroma = {as<int16_t>(both & 0xFF), as<int16_t>(both >> 8)};
  } else {
    LANE_UNROLL for (int c = 0; c < 2; ++c) {
      const uint8_t* const samples = frame.planes[1 + c].row(row);
      chroma[c] =
          convert<int16_t>(frame.chroma_shift_x == 0 ? load<N>(samples + x, count)
                                                     : load_doubled<N>(samples + x / 2, count));
    }
  }
  const auto u = (chroma[0] - 128) << 7;
  const auto v = (chroma[1] - 128) << 7;
  const auto luma = load_scaled_luma<N>(frame, x, y, count);
  const YuvToRgb& k = frame.yuv;
  return {convert<uint8_t>((luma + mul_q15(v, k.red_v)) >> 5),
          convert<uint8_t>((luma + mul_q15(u, k.green_u) + mul_q15(v, k.green_v)) >> 5),
          convert<uint8_t>((luma + mul_q15(u, k.blue_u)) >> 5)};
}

}  // namespace detail

/// BT.601's weights, in 1/256. A grey pixel keeps its value.
template <int N>
LANE_FN Vec<uint8_t, N> luma_of(const Rgb<N>& rgb) {
  const auto sum = convert<uint16_t>(rgb.red) * 77 + convert<uint16_t>(rgb.green) * 150 +
                   convert<uint16_t>(rgb.blue) * 29;
  return convert<uint8_t>(as<int16_t>((sum + 128) >> 8));
}

/// Grey frames give three equal channels.
template <class Widest, int N = Strip<Widest>::kWidth>
LANE_FN Rgb<N> load_rgb(const Frame& frame, Strip<Widest> at) {
  if (frame.layout == Frame::Layout::packed) {
    return detail::load_packed<N>(frame, at.x, at.y, at.count);
  }
  if (!frame.is_gray()) return detail::load_yuv<N>(frame, at.x, at.y, at.count);
  const auto gray = detail::load_gray<N>(frame, at.x, at.y, at.count);
  return {gray, gray, gray};
}

template <class Widest, int N = Strip<Widest>::kWidth>
LANE_FN Vec<uint8_t, N> load_luma(const Frame& frame, Strip<Widest> at) {
  if (frame.is_gray()) return detail::load_gray<N>(frame, at.x, at.y, at.count);
  if (frame.layout == Frame::Layout::packed) {
    return luma_of(detail::load_packed<N>(frame, at.x, at.y, at.count));
  }
  return convert<uint8_t>(detail::load_scaled_luma<N>(frame, at.x, at.y, at.count) >> 5);
}

}  // namespace cellular::LANE_LAYER
