#include "cellular/named_options.h"
#include "support/errors.h"

namespace cellular::testing {
namespace {

TEST(NamedOptions, NamesLeadToTheFieldsOfTheOptions) {
  NamedOptions stereo(Capability::stereo);
  stereo.set({{"min_disparity", -7},
              {"prior", "linear"},
              {"fill_occlusions", false},
              {"operators", "line, window-move:radius=2"},
              {"seed", UINT32_MAX},
              {"backend", "cpu"}});
  const StereoOptions& options = stereo.values().stereo;
  EXPECT_EQ(options.min_disparity, -7);
  EXPECT_EQ(options.energy.prior, Prior::linear);
  EXPECT_FALSE(options.fill_occlusions);
  EXPECT_THAT(options.effort.search.moves,
              ::testing::ElementsAre(Move{Operator::line}, Move{Operator::window_move, 2}));
  EXPECT_EQ(options.seed, UINT32_MAX);
  EXPECT_EQ(stereo.values().execution.backend, Backend::cpu);

  NamedOptions superpixels(Capability::superpixels);
  superpixels.set({{"compactness", 2}, {"online_last_rate", 0.25}});
  EXPECT_EQ(superpixels.values().superpixels.compactness, 2);
  EXPECT_EQ(superpixels.values().superpixels.effort.online.last_rate, 0.25F);
}

TEST(NamedOptions, APresetComesBeforeTheOptionsThatItSets) {
  NamedOptions flow(Capability::flow);
  flow.set({{"finest_warps", 9}, {"preset", "quality"}});
  EXPECT_EQ(flow.values().flow.effort.finest_warps, 9);
  EXPECT_EQ(flow.values().flow.effort.warps, FlowEffort::of(Preset::quality).warps);
  flow.set({{"preset", "quality"}});
  EXPECT_EQ(flow.values().flow.effort.finest_warps, FlowEffort::of(Preset::quality).finest_warps);
}

TEST(NamedOptions, RoundsAreThoseOfTheModelInUse) {
  NamedOptions flow(Capability::flow);
  flow.set({{"rounds", 7}});
  EXPECT_EQ(flow.values().flow.effort.rounds, 7);
  flow.set({{"rounds", 100}, {"preset", "reference"}});
  EXPECT_EQ(flow.values().flow.effort.search.rounds, 100);
}

TEST(NamedOptions, EveryPresetsValuesCanBeSetAgain) {
  for (const auto capability : {Capability::stereo, Capability::flow, Capability::superpixels}) {
    for (const std::string& preset : NamedOptions(capability).info("preset").choices) {
      NamedOptions original(capability);
      original.set({{"preset", preset}});
      NamedOptions::Changes all;
      for (const OptionInfo& info : original.list()) all[info.name] = original.get(info.name);
      all.erase("preset");
      NamedOptions copy(capability);
      copy.set(all);
      for (const auto& [name, value] : all) EXPECT_EQ(copy.get(name), value) << name;
    }
  }
}

TEST(NamedOptions, ABadChangeNamesTheOptionAndMakesNoOther) {
  NamedOptions stereo(Capability::stereo);
  const std::vector<std::tuple<std::string, OptionValue, std::string>> cases{
      {"windows", 5, "there is no option 'windows'; the options are preset, model"},
      {"window", 4, "window is 4"},
      {"window", 5.5, "window is a number; it must be a whole number"},
      {"window", (int64_t{1} << 32) + 5, "window is 4294967301"},
      {"seed", -1, "seed is -1; it must be from 0 to 4294967295"},
      {"votes", 1, "votes is a whole number; it must be true or false"},
      {"start", "top", "start is 'top'; it must be one of pyramid, zero"},
      {"operators", "", "operators is 0"},
      {"threads", -1, "threads is -1"}};
  for (const auto& bad : cases) {
    EXPECT_THAT(([&] {
                  stereo.set({{"medians", 0}, {get<0>(bad), get<1>(bad)}});
                }),
                fails_with(get<2>(bad)));
  }
  EXPECT_EQ(stereo.values().stereo.effort.medians, StereoOptions().effort.medians);
}

TEST(NamedOptions, AnOptionThatNeverAppliedIsRefusedBeforeTheWork) {
  NamedOptions stereo(Capability::stereo);
  const auto work = [&] { stereo.require_effective(); };
  stereo.set({{"prior", "linear"}, {"seed", 0}});
  EXPECT_THAT(work, fails_with("prior has no effect; it applies only if the model is published"));
  stereo.set({{"model", "published"}});
  EXPECT_NO_THROW(work());
  stereo.set({{"model", "robust"}});
  EXPECT_NO_THROW(work());

  stereo.set({{"cell_side", 9}});
  EXPECT_THAT(work, fails_with("cell_side has no effect"));
  const NamedOptions::Changes stored = stereo.stored();
  stereo.set({{"preset", "fast"}});
  EXPECT_NO_THROW(work());
  stereo.restore(stored);
  EXPECT_NO_THROW(work());
  EXPECT_EQ(stereo.values().stereo.effort.search.cell_side, 9);
}

TEST(NamedOptions, TheReferencePresetRefusesTheRobustModelUnlessItWasStored) {
  NamedOptions stereo(Capability::stereo);
  const auto work = [&] { stereo.require_effective(); };
  stereo.set({{"preset", "reference"}, {"model", "robust"}});
  EXPECT_THAT(work, fails_with("model has no effect; it applies only if the preset is not"));
  stereo.set({{"model", "published"}});
  EXPECT_NO_THROW(work());
  stereo.restore({{"preset", "reference"}, {"model", "robust"}});
  EXPECT_NO_THROW(work());
}

TEST(NamedOptions, ADensityMapDecidesWhichOfSuperpixelsOptionsApply) {
  struct Case {
    NamedOptions::Changes others;
    std::string name;
    OptionValue value;
    bool applies[2];  // Without a map, and with one.
  };
  const Case cases[] = {
      {{}, "adaptivity", 1, {true, false}},
      {{}, "seed", 1, {true, true}},
      {{{"preset", "fast"}}, "seed", 1, {false, true}},
      {{{"preset", "fast"}}, "online_last_rate", 1, {false, true}},
      {{{"preset", "reference"}, {"online_rounds", 0}}, "seed", 1, {false, false}},
      {{}, "batch_last_rate", 0.5, {false, false}},
      {{{"model", "published"}}, "batch_last_rate", 0.5, {true, true}}};
  for (const Case& each : cases) {
    for (const bool has_map : {false, true}) {
      NamedOptions options(Capability::superpixels);
      options.set(each.others);
      options.set({{each.name, each.value}});
      const auto call = [&] { options.require_effective_in_call(has_map); };
      if (each.applies[has_map]) {
        EXPECT_NO_THROW(call()) << each.name;
        EXPECT_NO_THROW(options.require_effective_in_call(!has_map)) << each.name;
      } else {
        EXPECT_THAT(call, fails_with(each.name + " has no effect"));
      }
    }
  }
}

TEST(NamedOptions, EachNumberIsRefusedJustBeyondItsRange) {
  for (int capability = 0; capability <= static_cast<int>(Capability::tour); ++capability) {
    NamedOptions options(Capability{capability});
    for (const OptionInfo& info : options.list()) {
      if (info.default_value.index() != 1 && info.default_value.index() != 2) continue;
      for (const double beyond : {info.least - 1, info.most + 1}) {
        EXPECT_THAT(([&] {
                      options.set({{info.name, static_cast<int64_t>(std::floor(beyond))}});
                    }),
                    fails_with(info.name + " is "));
      }
    }
  }
}

}  // namespace
}  // namespace cellular::testing
