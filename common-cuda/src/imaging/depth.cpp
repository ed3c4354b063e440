#include "imaging/depth.h"

#include <bit>

namespace cellular {

Levels DepthCurve::levels() const {
  const Segment& last = segments[count - 1];
  return {segments[0].start, static_cast<double>(last.start) + last.width};
}

Frame DepthReducer::reduce(const Frame& frame, Curve curve) {
  workspace_.rewind();
  fit(frame, frame);
  used_ = frame.is_deep() ? curves_ + static_cast<int>(curve) : nullptr;
  return apply(frame, curve);
}

std::array<Frame, 2> DepthReducer::reduce(const Frame& first, const Frame& second, Curve curve) {
  workspace_.rewind();
  const bool are_alike = first.layout == second.layout;
  if (!are_alike) fit(second, second);
  const Frame unlike = are_alike ? Frame{} : apply(second, curve);
  fit(first, are_alike ? second : first);
  used_ = first.is_deep() || second.is_deep() ? curves_ + static_cast<int>(curve) : nullptr;
  return {apply(first, curve), are_alike ? apply(second, curve) : unlike};
}

void DepthReducer::fit(const Frame& first, const Frame& second) {
  if (!first.is_deep()) return;
  curves_ = memory_.reserve<DepthCurve>(2);
  const auto values = uint64_t{2} * first.packing.values * first.width * first.height;
  const auto samples = static_cast<int>(min(std::bit_ceil(values), FitDepthCurve::kMostSamples));
  workspace_.executor().launch(
      FitDepthCurve{{first, second}, samples, curves_, curves_ + 1, has_held_}, {});
  has_held_ = true;
}

Frame DepthReducer::apply(const Frame& frame, Curve curve) {
  if (!frame.is_deep()) return frame;
  const auto bytes = workspace_.plane<uint8_t>(frame.packing.values * frame.width, frame.height);
  workspace_.executor().launch(ApplyDepthCurve{frame, curves_ + static_cast<int>(curve), bytes},
                               grid_of(bytes));
  return {.layout = frame.packing.values == 1 ? Frame::Layout::gray8 : Frame::Layout::packed,
          .width = frame.width,
          .height = frame.height,
          .planes = {bytes.corner(frame.width, frame.height)},
          .packing = frame.packing};
}

DepthCurve DepthReducer::curve() const {
  DepthCurve curve{1, 0, {{{0, 255, 1}}}};
  if (used_ != nullptr) workspace_.executor().copy(&curve, used_, 1);
  return curve;
}

}  // namespace cellular
