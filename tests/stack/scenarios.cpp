#include "cellular/stack_training.h"
#include "stack/filters.h"
#include "stack/pictures.h"
#include "stack/training/observe.h"
#include "stack/training/pairs.h"
#include "stack/training/solvers.h"
#include "support/scenario.h"

namespace cellular::testing {
namespace {

// Made once, since the largest table takes a while.
const StackFilter& large_filter() {
  static const StackFilter filter = StackDefinition::make_filter(
      {.stages = {random_stage(StackWindow::named("5x5"), StackGate::named("20"), 100, 1)}});
  return filter;
}

StackFilter small_filter() {
  return StackDefinition::make_filter(
      {.stages = {StackDefinition::of(StackFilter::built_in("impulse")).stages.front()}});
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

template <class T>
Scenario choosing(const char* name, bool is_mosaic, double scale, double offset, bool timed) {
  const auto prepare = [=](Rig& rig, Size size) -> Scenario::Step {
    const Grey clean = is_mosaic ? through_colour_filters(photograph(size)) : photograph(size);
    const auto input = rig.input(rescaled<T>(with_noise(clean, "impulse:0.08"), scale, offset));
    const View<T> output = rig.output<T>(size);
    const auto denoiser = std::make_shared<StackDenoiser>(StackFilter::built_in(), rig.execution());
    return [=] { denoiser->push(input, output); };
  };
  return {name, prepare, timed};
}

// An odd width ends on half a pair.
Scenario::Step packed_pairs(Rig& rig, Size size) {
  const Size pairs{(size.width + 1) / 2, size.height};
  View<const uint8_t> input = rig.input(hard_image<uint8_t>(pairs, 4, 1));
  std::array<View<uint8_t>, 2> outputs{rig.output<uint8_t>(pairs, 4),
                                       rig.output<uint8_t>(pairs, 4)};
  input.width = outputs[0].width = outputs[1].width = size.width;
  const auto denoiser = std::make_shared<StackDenoiser>(small_filter(), rig.execution());
  return [=] {
    denoiser->apply(input, outputs[0], {.channels = 3, .interleaving = Interleaving::yuyv});
    denoiser->apply(input, outputs[1],
                    {.channels = 3, .filtered = 0b101, .interleaving = Interleaving::uyvy});
  };
}

Scenario::Step across_frames(Rig& rig, Size size) {
  const StackFilter filter = StackDefinition::make_filter(
      {.stages = {random_stage(StackWindow::named("ball7"), {}, 5, 1),
                  random_stage(StackWindow::named("ball19"), {}, 150, 2)}});
  const auto denoiser = std::make_shared<StackDenoiser>(filter, rig.execution());
  std::vector<View<const uint8_t>> inputs;
  std::vector<View<uint8_t>> outputs;
  for (const Pixels<uint8_t>& frame : hard_clip<uint8_t>(3, size, 2, 1)) {
    inputs.push_back(rig.input(frame));
    outputs.push_back(rig.output<uint8_t>(size, 2));
  }
  return [=] {
    for (const auto& input : inputs) denoiser->push(input, outputs[0], {.channels = 2});
    denoiser->drain(outputs[1]);
    denoiser->drain(outputs[2]);
  };
}

// Training's results are in host memory, so their hash is put where the rig will find it.
void deliver(Executor& executor, View<uint64_t> output, std::string_view result) {
  const uint64_t hash = std::hash<std::string_view>()(result);
  executor.copy(output.data, &hash, 1);
}

Scenario observing(const char* name, const char* window) {
  const auto prepare = [=](Rig& rig, Size size) -> Scenario::Step {
    const auto pairs = std::make_shared<Pairs>(rig.executor());
    const Clip<uint8_t> images = hard_clip<uint8_t>(2, size, 1, 1);
    pairs->add(images[0].view(), images[1].view(), {}, false);
    return [=, &executor = rig.executor(), output = rig.output<uint64_t>({1, 1})] {
      Progress silent;
      const Tally tally =
          observe({executor, pairs->clean(), pairs->noisy(), pairs->range()},
                  {StackWindow::named(window), StackGate::named("9"), StackLoss::mse, {}}, silent);
      deliver(executor, output, text(tally.base_error, tally.gains.bytes()));
    };
  };
  return {.name = name, .prepare = prepare, .timed = true, .is_steady = false};
}

Scenario::Step training(Rig& rig, Size size) {
  const auto trainer = std::make_shared<StackTrainer>(
      StackWindow::named("3x2"), StackTrainingOptions{.gate = StackGate{}}, rig.execution());
  trainer->add(rig.input(rescaled<uint16_t>(hard_image<uint8_t>(size, 1, 1), 4, 29300)),
               rig.input(rescaled<uint16_t>(hard_image<uint8_t>(size, 1, 2), 4, 29300)));
  return [trainer, &executor = rig.executor(), output = rig.output<uint64_t>({1, 1})] {
    deliver(executor, output, trainer->train().bytes());
  };
}

// There are about as many patterns as pixels, so 21 samples at 1080p.
Scenario::Step iterating(Rig& rig, Size size) {
  const auto patterns = std::bit_ceil(static_cast<unsigned>(size.width * size.height + 1));
  const auto random = hard_image<uint16_t>({static_cast<int>(patterns), 1}, 1, 1).values;
  std::vector<int64_t> gains(patterns);
  for (size_t p = 0; p < patterns; ++p) gains[p] = (random[p] - int64_t{32768}) * 100'003;
  const auto decisions = std::make_shared<DecisionVector>(rig.executor(), gains);
  return [decisions, &executor = rig.executor(), output = rig.output<uint64_t>({1, 1})] {
    decisions->iterate();
    const auto [negative, positive_sum] = decisions->threshold();
    const auto* const bits = reinterpret_cast<const char*>(negative.words().data());
    deliver(executor, output,
            text(std::string_view(bits, 8 * negative.words().size()), positive_sum));
  };
}

const bool kAdded = add_scenarios({
    filtering<uint8_t>("stack_3x3", small_filter, {}, true),
    filtering<uint8_t>("stack_5x5", large_filter, {}, true),
    filtering<uint16_t>("stack_5x5_deep", large_filter, {}, false),
    filtering<uint8_t>("stack_stages_rgbx", salt_pepper, {.channels = 4, .filtered = 0b0111},
                       false),
    filtering<uint16_t>("stack_deep_chroma", small_filter, {.channels = 2}, false),
    choosing<uint8_t>("stack_auto", false, 1, 0, true),
    choosing<uint16_t>("stack_deep_auto_mosaic", true, 4, 29300, false),
    choosing<float>("stack_deep_auto_floats", false, 0.01, -1, false),
    {"stack_in_place", in_place},
    {"stack_packed_pairs", packed_pairs},
    {"stack_across_frames", across_frames},
    observing("stack_observe_dense", "3x3"),
    observing("stack_observe_sparse", "4x4"),
    {.name = "stack_train", .prepare = training, .is_steady = false},
    {"stack_iterate", iterating, true},
});

}  // namespace
}  // namespace cellular::testing
