// Reads a strip of a frame in any format that is not deep, as 8-bit colour or luma, and writes a
// strip of a picture.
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
LANE_FN Rgb<N> load_packed(const Frame& frame, int x, int y, int count) {
  const uint8_t* const first = frame.planes[0].row(y) + x * frame.packing.values;
  Rgb<N> rgb;
  if (frame.packing.values == 3) {
    const auto v = load_interleaved<3, N>(first, count);
    rgb = {v[0], v[1], v[2]};
  } else {
    const auto v = load_interleaved<4, N>(first, count);
    rgb = frame.packing.pad_first ? Rgb<N>{v[1], v[2], v[3]} : Rgb<N>{v[0], v[1], v[2]};
  }
  return frame.packing.blue_first ? Rgb<N>{rgb.blue, rgb.green, rgb.red} : rgb;
}

// YUV samples of either depth are brought to 1/128 of an 8-bit level.
template <int N>
LANE_FN Vec<int16_t, N> in_128ths(const Frame& /*frame*/, Vec<uint8_t, N> samples) {
  return convert<int16_t>(samples) << 7;
}
template <int N>
LANE_FN Vec<int16_t, N> in_128ths(const Frame& frame, Vec<uint16_t, N> samples) {
  const bool is_high = frame.layout == Frame::Layout::semi_planar;
  return as<int16_t>((is_high ? samples >> 6 : min(samples, 1023)) << 5);
}

LANE_FN bool is_packed_yuv(const Frame& frame) {
  return frame.layout == Frame::Layout::yuyv || frame.layout == Frame::Layout::uyvy;
}

template <int N>
LANE_FN Vec<int16_t, N> load_y(const Frame& frame, int x, int y, int count) {
  const uint8_t* const row = frame.planes[0].row(y);
  if (frame.has_ten_bits) {
    return in_128ths(frame, load<N>(reinterpret_cast<const uint16_t*>(row) + x, count));
  }
  if (!is_packed_yuv(frame)) return in_128ths(frame, load<N>(row + x, count));
  const auto pairs = load_interleaved<2, N>(row + 2 * x, count);
  return in_128ths(frame, frame.layout == Frame::Layout::yuyv ? pairs[0] : pairs[1]);
}

template <class T, int N>
LANE_FN Array<Vec<int16_t, N>, 2> load_chroma_planes(const Frame& frame, int x, int y, int count) {
  const auto row = [&](int plane) {
    return reinterpret_cast<const T*>(frame.planes[plane].row(y >> frame.chroma_shift_y));
  };
  Array<Vec<T, N>, 2> uv;
  if (frame.layout == Frame::Layout::semi_planar) {
    uv = load_groups_doubled<2, N>(row(1) + x, count);
  } else if (sizeof(T) == 1 && frame.chroma_shift_x == 0) {
    uv = {load<N>(row(1) + x, count), load<N>(row(2) + x, count)};
  } else {
    uv = {load_doubled<N>(row(1) + x / 2, count), load_doubled<N>(row(2) + x / 2, count)};
  }
  return {in_128ths(frame, uv[0]), in_128ths(frame, uv[1])};
}

// Each pixel takes the chroma sample that covers it.
template <int N>
LANE_FN Array<Vec<int16_t, N>, 2> load_uv(const Frame& frame, int x, int y, int count) {
  if (frame.has_ten_bits) return load_chroma_planes<uint16_t, N>(frame, x, y, count);
  if (!is_packed_yuv(frame)) return load_chroma_planes<uint8_t, N>(frame, x, y, count);
  const auto bytes = load_groups_doubled<4, N>(frame.planes[0].row(y) + 2 * x, count);
  const bool luma_first = frame.layout == Frame::Layout::yuyv;
  return {in_128ths(frame, luma_first ? bytes[1] : bytes[0]),
          in_128ths(frame, luma_first ? bytes[3] : bytes[2])};
}

/// Full-range luma in 1/32 grey level, with the half for rounding added.
template <int N>
LANE_FN Vec<int16_t, N> load_scaled_luma(const Frame& frame, int x, int y, int count) {
  return mul_q15(load_y<N>(frame, x, y, count) - (frame.yuv.black << 7), frame.yuv.luma) + 16;
}

template <int N>
LANE_FN Rgb<N> load_yuv(const Frame& frame, int x, int y, int count) {
  const auto chroma = load_uv<N>(frame, x, y, count);
  const auto u = chroma[0] - (128 << 7);
  const auto v = chroma[1] - (128 << 7);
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
  if (frame.layout != Frame::Layout::gray8) return detail::load_yuv<N>(frame, at.x, at.y, at.count);
  const auto gray = at.load_exact(frame.planes[0]);
  return {gray, gray, gray};
}

template <class Widest, int N = Strip<Widest>::kWidth>
LANE_FN Vec<uint8_t, N> load_luma(const Frame& frame, Strip<Widest> at) {
  if (frame.layout == Frame::Layout::gray8) return at.load_exact(frame.planes[0]);
  if (frame.layout == Frame::Layout::packed) {
    return luma_of(detail::load_packed<N>(frame, at.x, at.y, at.count));
  }
  return convert<uint8_t>(detail::load_scaled_luma<N>(frame, at.x, at.y, at.count) >> 5);
}

/// Writes a strip of a picture.
template <class Widest, int N>
LANE_FN void draw(const Canvas& canvas, Strip<Widest> at, const Rgb<N>& rgb) {
  using Channel = Vec<uint8_t, N>;
  const Packing& packing = canvas.packing;
  uint8_t* const to = canvas.pixels.row(at.y) + at.x * packing.values;
  const Channel first = packing.blue_first ? rgb.blue : rgb.red;
  const Channel last = packing.blue_first ? rgb.red : rgb.blue;
  if (packing.values == 3) {
    store_interleaved(to, Array<Channel, 3>{first, rgb.green, last}, at.count);
  } else if (packing.pad_first) {
    store_interleaved(to, Array<Channel, 4>{255, first, rgb.green, last}, at.count);
  } else {
    store_interleaved(to, Array<Channel, 4>{first, rgb.green, last, 255}, at.count);
  }
}

}  // namespace cellular::LANE_LAYER
