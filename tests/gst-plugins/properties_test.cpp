// The properties that all elements have, and how any property may change.
#include <gst/controller/controller.h>

#include <algorithm>
#include <atomic>
#include <span>

#include "cellular/named_options.h"
#include "gst-plugins/support/every_element.h"

namespace cellmat::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

TEST_P(EveryElement, ReportsItsBackendOnlyWhileRunning) {
  Harness harness(GetParam() + " backend=cpu");
  EXPECT_EQ(property_of(harness.element(), "active-backend"), "cpu");
  gst_element_set_state(harness.element(), GST_STATE_READY);
  EXPECT_EQ(property_of(harness.element(), "active-backend"), "auto");
  gst_element_set_state(harness.element(), GST_STATE_PLAYING);
}

TEST_P(EveryElement, GivesTheSameAfterItsThreadCountChanges) {
  Harness harness(GetParam() + " n-threads=1");
  const Bytes on_one = harness.process_scene(first_, second_).bytes();
  harness.set("n-threads", "3");
  EXPECT_EQ(harness.process_scene(first_, second_).bytes(), on_one);
}

TEST(Properties, HaveTheirPublishedDefaults) {
  const std::vector<std::array<const char*, 3>> defaults{
      {"stackfilter", "backend", "auto"},       {"stackfilter", "filter", "auto"},
      {"stackfilter", "planes", "7"},           {"stackfilter", "n-threads", "0"},
      {"spasm", "num-superpixels", "400"},      {"spasm", "style", "contours"},
      {"spasm", "output", "picture"},           {"spasm", "speed-preset", "balanced"},
      {"dlsstereo", "min-disparity", "0"},      {"dlsstereo", "num-disparities", "0"},
      {"dlsstereo", "fill-occlusions", "true"}, {"dlsstereo", "disparity-offset", "0"},
      {"dlsstereo", "disparity-scale", "256"},  {"dlsstereo", "max-skew", "-1"},
      {"dlsflow", "direction", "forward"},      {"dlsflow", "cuda-device-id", "0"}};
  for (const auto& [element, property, value] : defaults) {
    EXPECT_EQ(property_of(Harness(element).element(), property), value) << property;
  }
}

TEST(Properties, AllMayChangeWhilePlayingAndNumbersAreControllable) {
  for (const char* name : {"stackfilter", "spasm", "dlsstereo", "dlsflow"}) {
    const Harness harness(name);
    guint count = 0;
    GParamSpec** specs =
        g_object_class_list_properties(G_OBJECT_GET_CLASS(harness.element()), &count);
    int numbers = 0;
    for (const GParamSpec* spec : std::span(specs, count)) {
      if (spec->owner_type != G_OBJECT_TYPE(harness.element()) || !(spec->flags & G_PARAM_WRITABLE))
        continue;
      EXPECT_TRUE(spec->flags & GST_PARAM_MUTABLE_PLAYING) << spec->name;
      if (spec->value_type < G_TYPE_INT || spec->value_type > G_TYPE_DOUBLE) continue;
      EXPECT_TRUE(spec->flags & GST_PARAM_CONTROLLABLE) << spec->name;
      ++numbers;
    }
    g_free(specs);
    EXPECT_GE(numbers, 3);
  }
}

TEST(Properties, IncludeEveryOptionOfTheCoreWithItsDefault) {
  using cellular::Capability;
  const std::pair<const char*, Capability> elements[] = {
      {"stackfilter", Capability::denoising}, {"spasm", Capability::superpixels},
      {"dlsstereo", Capability::stereo},      {"dlsflow", Capability::flow},
      {"dlsdenoise", Capability::denoiser},   {"dlsinterpolate", Capability::interpolation}};
  std::vector<std::string> missing;
  for (const auto& [element, capability] : elements) {
    const Harness harness(element);
    for (const cellular::OptionInfo& option : cellular::NamedOptions(capability).list()) {
      std::string name = option.name;
      std::ranges::replace(name, '_', '-');
      if (!g_object_class_find_property(G_OBJECT_GET_CLASS(harness.element()), name.c_str())) {
        missing.push_back(name);
        continue;
      }
      std::string read = property_of(harness.element(), name.c_str());
      std::erase_if(read, [](char each) { return each == '"' || each == '\\'; });
      const auto expect_read = [&]<class T>(const T& value) {
        if constexpr (std::is_same_v<T, std::string>) {
          EXPECT_EQ(read, value) << name;
        } else if constexpr (std::is_same_v<T, bool>) {
          EXPECT_EQ(read, value ? "true" : "false") << name;
        } else {
          EXPECT_FLOAT_EQ(std::stof(read), value) << name;
        }
      };
      std::visit(expect_read, option.default_value);
    }
  }
  // The caps say these.
  EXPECT_THAT(missing, ::testing::UnorderedElementsAre("high-bits", "limited-range", "chroma"));
}

// A program in C passes and reads them by these types.
TEST(Properties, HaveTheirPublishedTypes) {
  const std::tuple<const char*, const char*, GType> types[] = {
      {"stackfilter", "planes", G_TYPE_UINT},  {"stackfilter", "n-threads", G_TYPE_UINT},
      {"stackfilter", "depth", G_TYPE_INT},    {"spasm", "seed", G_TYPE_UINT},
      {"spasm", "compactness", G_TYPE_FLOAT},  {"spasm", "cuda-device-id", G_TYPE_INT},
      {"dlsstereo", "max-skew", G_TYPE_INT64}, {"dlsstereo", "min-disparity", G_TYPE_INT}};
  for (const auto& [element, name, type] : types) {
    const Harness harness(element);
    EXPECT_EQ(g_object_class_find_property(G_OBJECT_GET_CLASS(harness.element()), name)->value_type,
              type)
        << name;
  }
}

TEST(Properties, WithTwoNamesHaveOneValue) {
  const Harness harness("spasm preset=fast n-threads=3");
  EXPECT_EQ(property_of(harness.element(), "speed-preset"), "fast");
  EXPECT_EQ(property_of(harness.element(), "threads"), "3");
}

TEST(Properties, OfEffortFollowThePresetUntilTheyAreSet) {
  Harness harness("dlsstereo");
  for (const cellular::Preset preset : {cellular::Preset::fast, cellular::Preset::reference}) {
    harness.set("preset", name_of(preset).data());
    EXPECT_EQ(property_of(harness.element(), "rounds"),
              std::to_string(cellular::StereoEffort::of(preset).search.rounds));
  }
  harness.set("rounds", "7");
  harness.set("preset", "quality");
  EXPECT_EQ(property_of(harness.element(), "rounds"), "7");
}

TEST(Properties, MayBeSetInAnyOrder) {
  const MovingScene scene = shifted_scene();
  cellular::StereoOptions options{.effort = cellular::StereoEffort::of(cellular::Preset::fast)};
  options.effort.search.rounds = 3;
  options.effort.smoothings = 0;
  Pixels<std::uint16_t> expected(kSize.width, kSize.height);
  cellular::StereoMatcher(options).compute(scene.first.image(), scene.second.image(),
                                           {.encoded = expected.view()});
  for (const std::string order :
       {"rounds=3 smoothings=0 preset=fast", "preset=fast smoothings=0 rounds=3"}) {
    EXPECT_EQ(
        Harness("dlsstereo output=raw " + order).process(scene.first, scene.second).component(),
        expected);
  }
}

TEST(Properties, ThatDoNotApplyAreAnErrorOnStarting) {
  const auto run = [](const std::string& properties) {
    return Pipeline("videotestsrc num-buffers=2 ! video/x-raw,width=16,height=8 ! dlsflow " +
                    properties + " ! fakesink")
        .run();
  };
  EXPECT_THAT(run("operators=local-move"),
              AllOf(HasSubstr("operators has no effect"), HasSubstr("published"),
                    is_kind(GST_LIBRARY_ERROR_SETTINGS)));
  EXPECT_EQ(run("operators=local-move preset=reference"), "");
  EXPECT_THAT(run("style=arrows output=raw"), HasSubstr("applies only if output is picture"));
}

TEST(Properties, ThatAnotherOrAPadOverridesAreAnErrorOnStarting) {
  const std::string source = "videotestsrc num-buffers=1 ! video/x-raw,width=16,height=8 ! ";
  const std::pair<std::string, const char*> cases[] = {
      {"stackfilter filter=median3x3 location=my.stackfilter", "filter has no effect"},
      {"dlsstereo preset=reference model=robust", "model has no effect"},
      {"dlsstereo packing=side-by-side max-skew=5", "max-skew has no effect"},
      {"s.sink_right " + source + "dlsstereo name=s packing=top-bottom", "packing has no effect"}};
  for (const auto& [element, cause] : cases) {
    EXPECT_THAT(Pipeline(source + element + " ! fakesink").run(),
                AllOf(HasSubstr(cause), is_kind(GST_LIBRARY_ERROR_SETTINGS)));
  }
}

TEST(Properties, ThatTheFirstFrameHasNoUseForDrawAWarning) {
  const auto warning = [](const char* description, bool with_density = false) {
    Harness harness(description, with_density);
    harness.process(shifted_scene().first);
    return harness.warning();
  };
  EXPECT_THAT(warning("spasm preset=fast seed=1"), HasSubstr("seed has no effect"));
  EXPECT_EQ(warning("spasm preset=fast seed=1", true), "");
  EXPECT_THAT(warning("spasm adaptivity=1", true), HasSubstr("adaptivity has no effect"));
  EXPECT_EQ(warning("spasm adaptivity=1"), "");
  EXPECT_THAT(warning("stackfilter depth=12"), HasSubstr("depth has no effect"));
  EXPECT_EQ(warning("stackfilter depth=8"), "");
}

TEST(Properties, ThatDoNotApplyWhilePlayingLeaveTheLastOutputAndAWarning) {
  const MovingScene scene = shifted_scene();
  Harness harness("dlsstereo min-disparity=-4");
  const Bytes picture = harness.process(scene.first, scene.second).bytes();
  harness.set("prior-weight", "5");
  harness.set("min-disparity", "0");
  harness.set("output", "raw");
  EXPECT_EQ(harness.process(scene.first, scene.second).bytes(), picture);
  EXPECT_THAT(harness.warning(), HasSubstr("prior_weight has no effect"));
  harness.set("model", "published");
  EXPECT_THAT(harness.process(scene.first, scene.second).format(), HasSubstr("GRAY16"));
}

TEST(Properties, RecordEnergiesPutsThemInTheStatistics) {
  const MovingScene scene = shifted_scene();
  cellular::StereoMatcher matcher({.record_energies = true});
  Pixels<float> disparity(kSize.width, kSize.height);
  matcher.compute(scene.first.image(), scene.second.image(), {.disparity = disparity.view()});
  Harness harness("dlsstereo record-energies=true");
  harness.process(scene.first, scene.second);
  const std::string energies = finding(harness.element(), "energies");
  EXPECT_EQ(std::ranges::count(energies, ',') + 1, matcher.energies().size());
  EXPECT_THAT(energies, HasSubstr(std::to_string(matcher.energies().back().energy)));
}

// Steps `property` through `values`, a frame each.
void control(const Harness& harness, const char* property, const std::vector<double>& values) {
  const Ref<GstControlSource> source = adopt(gst_interpolation_control_source_new());
  GstClockTime time = 0;
  for (const double value : values) {
    gst_timed_value_control_source_set(GST_TIMED_VALUE_CONTROL_SOURCE(source.get()), time, value);
    time += kFrameTime;
  }
  GstObject* object = GST_OBJECT(harness.element());
  gst_object_add_control_binding(
      object, gst_direct_control_binding_new_absolute(object, property, source.get()));
}

TEST(Properties, FollowAControllerFrameByFrame) {
  const Video frame(shifted_scene().first);
  const std::vector<std::array<std::string, 2>> cases{{"spasm output=raw", "num-superpixels"},
                                                      {"stackfilter filter=median3x3", "planes"}};
  for (const auto& [element, property] : cases) {
    Harness harness(element);
    control(harness, property.c_str(), {7, 2, 5});
    for (const char* value : {"7", "2", "5"}) {
      Harness fixed(element);
      fixed.set(property.c_str(), value);
      EXPECT_EQ(harness.process(frame).bytes(), fixed.process(frame).bytes()) << element;
    }
  }
}

TEST(Properties, ThatClashWhilePlayingLeaveTheLastSettingsAndOneWarning) {
  const MovingScene scene = shifted_scene();
  Harness harness("dlsstereo output=raw");
  const Bytes before = harness.process(scene.first, scene.second).bytes();
  harness.set("min-disparity", "-4");
  for (int i = 0; i < 2; ++i) EXPECT_EQ(harness.process(scene.first, scene.second).bytes(), before);
  EXPECT_THAT(harness.warning(),
              AllOf(HasSubstr("disparity-offset"), is_kind(GST_LIBRARY_ERROR_SETTINGS)));
  EXPECT_EQ(harness.warning(), "");
  harness.set("disparity-offset", "-4");
  EXPECT_EQ(harness.process(scene.first, scene.second).bytes(),
            Harness("dlsstereo output=raw min-disparity=-4 disparity-offset=-4")
                .process(scene.first, scene.second)
                .bytes());
}

TEST(Properties, RawOutputWaitsForSettingsThatHoldTheRange) {
  const MovingScene scene = shifted_scene();
  Harness harness("dlsstereo min-disparity=-4");
  const Bytes picture = harness.process(scene.first, scene.second).bytes();
  harness.set("output", "raw");
  EXPECT_EQ(harness.process(scene.first, scene.second).bytes(), picture);
  EXPECT_THAT(harness.warning(), HasSubstr("disparity-offset"));
  harness.set("disparity-offset", "-4");
  EXPECT_THAT(harness.process(scene.first, scene.second).format(), HasSubstr("GRAY16"));
}

TEST(Properties, AnOutputThatDownstreamDoesNotTakeIsNamed) {
  Harness harness("dlsflow");
  harness.accept_only("video/x-raw");
  harness.process(shifted_scene().first);
  harness.set("output", "raw");
  harness.main.push(shifted_scene().second, kFrameTime);
  EXPECT_THAT(harness.error(), AllOf(HasSubstr("downstream does not take video/x-optical-flow"),
                                     is_kind(GST_CORE_ERROR_NEGOTIATION)));
}

TEST_P(EveryElement, PlaysOnIfItIsMovedToAGpuThatCannotBeUsed) {
  Harness harness(GetParam() + " backend=cpu cuda-device-id=999");
  harness.process(first_);
  harness.set("backend", "cuda");
  EXPECT_EQ(time_of(harness.process(first_)), kFrameTime);
  EXPECT_THAT(harness.warning(), AllOf(HasSubstr("cuda"), is_kind(GST_RESOURCE_ERROR_FAILED)));
  EXPECT_EQ(property_of(harness.element(), "active-backend"), "cpu");
}

TEST(Properties, SwitchBetweenAllOutputsWhilePlaying) {
  const MovingScene scene = shifted_scene();
  for (const std::string element : {"spasm", "dlsstereo", "dlsflow"}) {
    Harness harness(element);
    for (const char* output : {"meta", "raw", "picture", "raw", "meta", "picture", "meta"}) {
      harness.set("output", output);
      EXPECT_EQ(
          harness.process_scene(scene.first, scene.second).bytes(),
          Harness(element + " output=" + output).process_scene(scene.first, scene.second).bytes())
          << element << ' ' << output;
    }
  }
}

TEST_P(EveryElement, CountsItsFramesAndTheirTimeUntilItStartsAgain) {
  Harness harness(GetParam());
  guint64 total = 0;
  guint64 longest = 0;
  for (int i = 0; i < 3; ++i) {
    harness.process(first_);
    total += statistic(harness.element(), "last-time");
    longest = std::max(longest, statistic(harness.element(), "last-time"));
  }
  EXPECT_EQ(statistic(harness.element(), "processed"), 3);
  EXPECT_GT(longest, 0);
  EXPECT_EQ(statistic(harness.element(), "max-time"), longest);
  EXPECT_EQ(statistic(harness.element(), "total-time"), total);
  gst_element_set_state(harness.element(), GST_STATE_READY);
  EXPECT_EQ(statistic(harness.element(), "processed"), 3);
  gst_element_set_state(harness.element(), GST_STATE_PLAYING);
  EXPECT_EQ(statistic(harness.element(), "processed"), 0);
}

TEST_P(EveryElement, LogsEachFrameInADebugCategoryOfItsName) {
  static std::atomic<int> lines;
  lines = 0;
  const GstLogFunction count = [](GstDebugCategory* category, GstDebugLevel level, const gchar*,
                                  const gchar*, gint, GObject*, GstDebugMessage*, gpointer) {
    lines += level == GST_LEVEL_LOG && name() == gst_debug_category_get_name(category);
  };
  Harness harness(GetParam());
  (gst_debug_remove_log_function)(nullptr);  // The default one.
  (gst_debug_add_log_function)(count, nullptr, nullptr);
  gst_debug_set_threshold_for_name(name().c_str(), GST_LEVEL_LOG);
  harness.process(first_);
  gst_debug_unset_threshold_for_name(name().c_str());
  (gst_debug_remove_log_function)(count);
  (gst_debug_add_log_function)(nullptr, nullptr, nullptr);
  EXPECT_EQ(lines, 1);
}

}  // namespace
}  // namespace cellmat::testing
