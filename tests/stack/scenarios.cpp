#include "stack/filters.h"
#include "support/scenario.h"

namespace cellular::testing {
namespace {

// Made once, since the largest table takes a while.
const StackFilter& large_filter() {
  static const StackFilter filter(
      {.stages = {random_stage(StackWindow::named("5x5"), StackGate::named("20"), 100, 1)}});
  return filter;
}

StackFilter small_filter() {
  return StackFilter({.stages = {StackFilter::built_in().definition().stages.front()}});
}

StackFilter salt_pepper() { return StackFilter::built_in("salt-pepper"); }

template <class T, class MakeFilter>
Scenario filtering(const char* name, MakeFilter make_filter, SampleFormat format, bool timed) {
  const auto prepare = [=](Rig& rig, Size size) -> Scenario::Step {
    const View<const T> input = rig.input(hard_image<T>(size, format.channels, 1));
    const View<T> output = rig.output<T>(size, format.channels);
    const auto denoiser = std::make_shared<StackDenoiser>(make_filter(), rig.execution());
    return [=] { denoiser->apply(input, output, format); };
  };
  return {name, prepare, timed};
}

Scenario::Step in_place(Rig& rig, Size size) {
  const View<const uint8_t> input = rig.input(hard_image<uint8_t>(size, 1, 2));
  const View<uint8_t> output = rig.output<uint8_t>(size);
  const auto denoiser = std::make_shared<StackDenoiser>(small_filter(), rig.execution());
  return [=] {
    denoiser->apply(input, output);
    denoiser->apply(output, output);
  };
}

const bool kAdded = add_scenarios({
    filtering<uint8_t>("stack_3x3", small_filter, {}, true),
    filtering<uint8_t>("stack_5x5", large_filter, {}, true),
    filtering<uint16_t>("stack_5x5_deep", large_filter, {}, false),
    filtering<uint8_t>("stack_stages_rgbx", salt_pepper, {.channels = 4, .filtered = 0b0111},
                       false),
    filtering<uint16_t>("stack_deep_chroma", small_filter, {.channels = 2}, false),
    {"stack_in_place", in_place},
});

}  // namespace
}  // namespace cellular::testing
