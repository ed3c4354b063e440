#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <filesystem>

#include "cellular/stack_filter.h"
#include "gst-plugins/support/harness.h"
#include "stack/pictures.h"

namespace cellmat::testing {
namespace {

using cellular::StackFilter;
using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::StartsWith;

Pixels<std::uint16_t> median(const Pixels<std::uint16_t>& input, int reach) {
  Pixels<std::uint16_t> output = input;
  for (int y = 0; y < input.height; ++y) {
    for (int x = 0; x < input.width; ++x) {
      std::vector<std::uint16_t> window;
      for (int dy = -reach; dy <= reach; ++dy) {
        for (int dx = -reach; dx <= reach; ++dx) window.push_back(input.clamped(x + dx, y + dy));
      }
      std::sort(window.begin(), window.end());
      output.at(x, y) = window[window.size() / 2];
    }
  }
  return output;
}

class StackFilterElement : public ::testing::Test {
 protected:
  static std::string error_with(const std::string& location) {
    return Pipeline("videotestsrc num-buffers=1 ! stackfilter name=f location=" + location +
                    " ! fakesink")
        .run();
  }

  const WorkingFolder folder_;
  const Video gray_ = noise_in("GRAY8");
};

TEST_F(StackFilterElement, KeepsTheByteOrderOfSixteenBitPngs) {
  const Video input = noise_in("GRAY16_BE");
  const Video output = Harness("stackfilter filter=median3x3").process(input);
  EXPECT_EQ(output.format(), "GRAY16_BE");
  EXPECT_TRUE(output.component() == median(input.component(), 1));
}

TEST_F(StackFilterElement, FiltersTheChosenComponentsOfEveryFormatAndKeepsTheRest) {
  Harness harness("stackfilter filter=median3x3");
  for (const std::string& format : input_formats()) {
    const Video input = noise_in(format);
    const int components =
        gst_video_format_get_info(gst_video_format_from_string(format.c_str()))->n_components;
    for (const int planes : {7, 1, 2, 4, 0, 15}) {
      harness.set("planes", std::to_string(planes).c_str());
      const Video output = harness.process(input);
      ASSERT_TRUE(gst_caps_is_equal(output.caps(), input.caps()));
      for (int c = 0; c < components; ++c) {
        EXPECT_EQ(output.component(c), median(input.component(c), planes >> c & 1))
            << format << " component " << c << " planes " << planes;
      }
    }
  }
}

TEST_F(StackFilterElement, FiltersEachFieldOfInterlacedVideoOnItsOwn) {
  const auto field_of = [](const Pixels<std::uint16_t>& frame, int first) {
    Pixels<std::uint16_t> field(frame.width, (frame.height - first + 1) / 2);
    for (int y = 0; y < field.height; ++y) {
      std::copy_n(&frame.at(0, 2 * y + first), frame.width, &field.at(0, y));
    }
    return field;
  };
  Harness harness("stackfilter filter=median3x3");
  for (const char* format : {"I420", "UYVY", "P010_10LE", "BGR"}) {
    const Video input = noise_in(format, 1, ",interlace-mode=interleaved");
    const Video output = harness.process(input);
    for (int c = 0; c < 3; ++c) {
      for (const int field : {0, 1}) {
        EXPECT_EQ(field_of(output.component(c), field),
                  median(field_of(input.component(c), field), 1))
            << format;
      }
    }
  }

  const Video mixed = gray_.labelled(",interlace-mode=mixed");
  EXPECT_EQ(harness.process(mixed).component(), median(gray_.component(), 1));
  harness.main.push(mixed, GST_SECOND,
                    static_cast<GstBufferFlags>(GST_VIDEO_BUFFER_FLAG_INTERLACED));
  const Video output = harness.pull();
  EXPECT_EQ(field_of(output.component(), 1), median(field_of(gray_.component(), 1), 1));
  EXPECT_TRUE(GST_BUFFER_FLAG_IS_SET(output.buffer(), GST_VIDEO_BUFFER_FLAG_INTERLACED));
}

TEST_F(StackFilterElement, TellsAGateWhereBlackAndWhiteAre) {
  Harness harness("stackfilter filter=salt-pepper");
  const auto centre_of_speck = [&](const std::string& colorimetry) {
    const Video speck =
        Video(Pixels<std::uint8_t>(8, 8, 1, 128)).as("Y444", ",colorimetry=(string)" + colorimetry);
    gst_buffer_memset(speck.buffer(), 0, 128, 8 * 8);
    gst_buffer_memset(speck.buffer(), 4 * 8 + 4, 235, 1);
    return harness.process(speck).component().at(4, 4);
  };
  EXPECT_EQ(centre_of_speck("bt601"), 128);
  EXPECT_EQ(centre_of_speck("1:4:0:0"), 235);  // Full range, where 235 is not white.
}

TEST_F(StackFilterElement, KnowsWhiteAtEveryDepth) {
  const auto removes = [](const std::string& format, const char* depth, guint16 speck) {
    const Video flat = Video(Pixels<std::uint8_t>(8, 8, 1, 1)).as(format);
    gst_buffer_fill(flat.buffer(), 2 * (4 * 8 + 4), &speck, 2);
    Harness harness(std::string("stackfilter filter=salt-pepper depth=") + depth);
    return harness.process(flat).component().at(4, 4) != speck;
  };
  EXPECT_TRUE(removes("GRAY16_LE", "12", 4095));
  EXPECT_FALSE(removes("GRAY16_LE", "16", 4095));
  EXPECT_TRUE(removes("I420_10LE", "16", 940));
  EXPECT_FALSE(removes("I420_10LE", "8", 939));
  EXPECT_TRUE(removes("P010_10LE", "16", 940 << 6));
  EXPECT_FALSE(removes("P010_10LE", "16", 939 << 6));
}

TEST_F(StackFilterElement, ChoosesItsFilterByDefaultAndReportsWhatItFound) {
  using namespace cellular::testing;
  const Grey clean = photograph({128, 96});
  const auto thermal = [](const Grey& image) {
    Video video = Video(image).as("GRAY16_LE");
    gst_buffer_fill(video.buffer(), 0, rescaled<std::uint16_t>(image, 4, 29300).values.data(),
                    2 * image.values.size());
    return video;
  };
  Harness harness("stackfilter");
  const auto stats = [&] {
    GstStructure* fields = nullptr;
    g_object_get(harness.element(), "stats", &fields, nullptr);
    return std::unique_ptr<GstStructure, void (*)(GstStructure*)>(fields, gst_structure_free);
  };
  const auto number = [&](const char* field) {
    return g_value_get_double(gst_structure_get_value(stats().get(), field));
  };
  EXPECT_TRUE(harness.process(thermal(clean)).component() == thermal(clean).component());
  EXPECT_STREQ(gst_structure_get_string(stats().get(), "choice"), "none");

  const Video output = harness.process(thermal(with_noise(clean, "salt-pepper:0.1")));
  EXPECT_LT(std::ranges::count(output.component().values, 29300), 5);
  EXPECT_STREQ(gst_structure_get_string(stats().get(), "impulses"), "salt-pepper");
  EXPECT_NEAR(number("share"), 0.1, 0.02);
  EXPECT_EQ(number("black"), 29300);
  EXPECT_EQ(number("white"), 30320);
}

TEST_F(StackFilterElement, PrefersAFileToTheBuiltInFilterWhileLocationIsSet) {
  StackFilter::built_in("median5x5").save("wide.stackfilter");
  Harness harness("stackfilter location=wide.stackfilter");
  EXPECT_EQ(harness.process(gray_).component(), median(gray_.component(), 2));
  harness.set("filter", "median3x3");
  g_object_set(harness.element(), "location", nullptr, nullptr);
  EXPECT_EQ(harness.process(gray_).component(), median(gray_.component(), 1));
}

TEST_F(StackFilterElement, ReadsItsFileAgainWhenLocationIsSetAgain) {
  StackFilter::built_in("median5x5").save("my.stackfilter");
  Harness harness("stackfilter location=my.stackfilter");
  StackFilter::built_in("median3x3").save("my.stackfilter");
  EXPECT_EQ(harness.process(gray_).component(), median(gray_.component(), 2));
  harness.set("location", "my.stackfilter");
  EXPECT_EQ(harness.process(gray_).component(), median(gray_.component(), 1));
}

TEST_F(StackFilterElement, KeepsItsFilterAndWarnsOnceWhenANewFileIsBad) {
  Harness harness("stackfilter filter=median3x3");
  harness.set("location", "absent.stackfilter");
  for (int i = 0; i < 2; ++i) {
    EXPECT_EQ(harness.process(gray_).component(), median(gray_.component(), 1));
  }
  EXPECT_THAT(harness.warning(), HasSubstr("absent.stackfilter"));
  EXPECT_EQ(harness.warning(), "");
}

TEST_F(StackFilterElement, NamesAMissingFile) {
  EXPECT_THAT(
      error_with("absent.stackfilter"),
      AllOf(StartsWith("f: "), HasSubstr("absent.stackfilter"), is_kind(GST_RESOURCE_ERROR_READ)));
}

TEST_F(StackFilterElement, NamesADamagedFile) {
  StackFilter::built_in().save("cut.stackfilter");
  std::filesystem::resize_file("cut.stackfilter",
                               std::filesystem::file_size("cut.stackfilter") / 2);
  EXPECT_THAT(error_with("cut.stackfilter"),
              AllOf(StartsWith("f: "), HasSubstr("cut.stackfilter")));
}

}  // namespace
}  // namespace cellmat::testing
