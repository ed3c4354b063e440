// The elements on the simulated GPU, between GStreamer's own cudaupload and cudadownload.
#include "gst-plugins/support/pipeline.h"
#include "simulated/gpu.h"

namespace cellmat::testing {
namespace {

using cellular::testing::simulated_gpu;
using cellular::testing::SimulatedGpu;
using cellular::testing::with_simulated_gpu;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

constexpr int kFrames = 4;
constexpr int kRgbaBytes = 38 * 26 * 4;
constexpr const char* kOnTheGpu = " ! video/x-raw(memory:CUDAMemory)";
constexpr const char* kSink = " ! appsink name=out sync=0 ";

std::string source(const std::string& format, int speed = 2) {
  return "videotestsrc num-buffers=" + std::to_string(kFrames) +
         " horizontal-speed=" + std::to_string(speed) +
         " ! video/x-raw,width=38,height=26,format=" + format;
}

// Feeds the element through `before` on each of its pads.
std::string line(const std::string& element, const std::string& format, const std::string& before,
                 const std::string& after) {
  std::string main = source(format) + before + " ! " + element + " name=e" + after;
  if (element.starts_with("stackfilter") || element.starts_with("dlsflow")) return main;
  const char* const pad = element.starts_with("spasm") ? "sink_density" : "sink_right";
  return main + source(format, 3) + before + " ! e." + pad;
}

std::vector<Bytes> frames_of(const std::string& launch_line) {
  Pipeline pipeline(launch_line);
  EXPECT_TRUE(pipeline.go_to(GST_STATE_PLAYING)) << pipeline.error();
  std::vector<Bytes> frames;
  while (const std::optional<Video> video = pipeline.pull()) frames.push_back(video->bytes());
  EXPECT_EQ(pipeline.error(), "");
  EXPECT_EQ(frames.size(), kFrames) << launch_line;
  return frames;
}

SimulatedGpu::Counts counts_of(const std::string& launch_line) {
  with_simulated_gpu([](SimulatedGpu& gpu) { gpu.counts = {}; });
  EXPECT_EQ(Pipeline(launch_line).run(), "");
  return simulated_gpu().counts;
}

guint running_minor_version() {
  std::array<guint, 4> version{};
  gst_version(&version[0], &version[1], &version[2], &version[3]);
  return version[1];
}

// What NVIDIA's decoder would find, before the element `e`.
bool offers_cuda_memory(const std::string& launch_line) {
  Pipeline pipeline(launch_line);
  EXPECT_TRUE(pipeline.go_to(GST_STATE_PAUSED)) << pipeline.error();
  const Ref<GstElement> element = pipeline.element("e");
  const Ref<GstCaps> caps = adopt(gst_pad_query_caps(GST_PAD(element->sinkpads->data), nullptr));
  return text_of(caps.get()).find("memory:CUDAMemory") != std::string::npos;
}

class CudaMemory : public ::testing::Test {
 protected:
  void TearDown() override {
    EXPECT_EQ(simulated_gpu().objects, 0);
    EXPECT_THAT(simulated_gpu().contexts, ElementsAre());
    cellular::testing::reset_simulated_gpu();
  }
};

class EveryElementOnTheGpu : public CudaMemory, public ::testing::WithParamInterface<std::string> {
 protected:
  static std::string element() {
    const bool has_preset = GetParam() != "stackfilter";
    return GetParam() + (has_preset ? " speed-preset=fast" : "");
  }
  /// The pictures' format, for a sink that would take any.
  static std::string result() { return GetParam() == "stackfilter" ? "" : ",format=RGBA"; }
};

INSTANTIATE_TEST_SUITE_P(, EveryElementOnTheGpu,
                         ::testing::Values("stackfilter", "spasm", "dlsstereo", "dlsflow"),
                         [](const auto& each) { return each.param; });

TEST_P(EveryElementOnTheGpu, GivesWhatTheCpuDoesInEitherMemory) {
  const std::string on_host = " ! video/x-raw" + result() + kSink;
  const std::string on_gpu = kOnTheGpu + result() + " ! cudadownload" + on_host;
  const std::string uploaded = std::string(" ! cudaupload") + kOnTheGpu;
  for (const char* format : {"NV12", "P010_10LE", "RGBA"}) {
    SCOPED_TRACE(format);
    const auto expected = frames_of(line(element() + " backend=cpu", format, "", on_host));
    EXPECT_TRUE(frames_of(line(element(), format, " ! cudaupload", on_gpu)) == expected);
    if (format != std::string("NV12")) continue;
    EXPECT_TRUE(frames_of(line(element(), format, "", on_host)) == expected);
    EXPECT_TRUE(frames_of(line(element() + " backend=cpu", format, uploaded, on_gpu)) == expected);
    if (GetParam() == "stackfilter") continue;
    EXPECT_TRUE(frames_of(line(element(), format, "", on_gpu)) == expected);
    EXPECT_TRUE(frames_of(line(element(), format, " ! cudaupload", on_host)) == expected);
  }
}

// Both runs upload each frame once, and both download what superpixels merge on the host. Stereo
// downloads fewer reports on the GPU.
TEST_P(EveryElementOnTheGpu, TakesNoFrameThroughTheHost) {
  const std::string sink = " ! fakesink ";
  const std::string untried = element() + " backend=cuda";
  const auto on_host = counts_of(line(untried, "RGBA", "", sink));
  const auto on_gpu = counts_of(line(untried, "RGBA", " ! cudaupload", sink));
  EXPECT_EQ(on_gpu.uploaded_bytes, on_host.uploaded_bytes);
  EXPECT_LE(on_gpu.downloaded_bytes, on_host.downloaded_bytes - kFrames * kRgbaBytes);
  EXPECT_EQ(on_host.pageable_copies, 0);
}

TEST_P(EveryElementOnTheGpu, SaysWhyItCannotUseCuda) {
  const auto error = [&](const std::string& properties) {
    return Pipeline(line(element() + " backend=cuda" + properties, "NV12", "", " ! fakesink "))
        .run();
  };
  EXPECT_THAT(error(" cuda-device-id=2"), HasSubstr("there is no CUDA device 2"));
  with_simulated_gpu([](SimulatedGpu& gpu) { gpu.memory_bytes = 1000; });
  EXPECT_THAT(error(""), HasSubstr("out of memory"));
  with_simulated_gpu([](SimulatedGpu& gpu) { gpu.driver_version = 11040; });
  EXPECT_THAT(error(""), HasSubstr("the NVIDIA driver is too old"));
}

TEST_P(EveryElementOnTheGpu, OffersCudaMemoryOnlyIfItWorksThere) {
  const auto offers = [](const std::string& properties) {
    return offers_cuda_memory(line(element() + properties, "NV12", "", " ! fakesink "));
  };
  EXPECT_FALSE(offers(" backend=cpu"));
  EXPECT_FALSE(offers(" cuda-device-id=2"));
  EXPECT_TRUE(offers(""));
  with_simulated_gpu([](SimulatedGpu& gpu) { gpu.loads_kernels = false; });
  EXPECT_FALSE(offers(" cuda-device-id=1"));
}

// The source's caps have the fields that a parser gives a decoder.
TEST_P(EveryElementOnTheGpu, OffersNoCudaMemoryForAStreamThatMayNeedConverting) {
  const auto offers = [](const std::string& stream) {
    return offers_cuda_memory(
        line(element(), "NV12," + stream, " ! deinterlace ! videoconvert", " ! fakesink "));
  };
  EXPECT_TRUE(offers("interlace-mode=progressive,chroma-format=4:2:0,bit-depth-luma=(uint)10"));
  for (const char* stream :
       {"interlace-mode=interleaved", "chroma-format=4:4:4", "bit-depth-luma=(uint)12"}) {
    EXPECT_FALSE(offers(stream)) << stream;
  }
}

TEST_F(CudaMemory, WhatOnlyTheHostCanPrepareGoesThroughIt) {
  for (const auto& [format, element] :
       {std::pair{"NV12", "dlsstereo packing=side-by-side num-disparities=8 output=raw"},
        std::pair{"NV12,interlace-mode=interleaved", "spasm output=raw"}}) {
    const std::string rest = std::string(" ! ") + element + " speed-preset=fast";
    EXPECT_TRUE(frames_of(source(format) + " ! cudaupload" + kOnTheGpu + rest + kSink) ==
                frames_of(source(format) + rest + " backend=cpu" + kSink))
        << element;
  }
}

TEST_F(CudaMemory, AChainSharesOneContext) {
  const auto chain = [](const std::string& backend) {
    const std::string fast = " speed-preset=fast backend=" + backend;
    return " ! stackfilter backend=" + backend + " ! queue ! spasm" + fast + " ! dlsflow" + fast;
  };
  const std::string sink = std::string(" ! video/x-raw,format=RGBA") + kSink;
  const std::string on_gpu = source("NV12") + " ! cudaupload" + chain("cuda") + " ! cudadownload";
  EXPECT_TRUE(frames_of(on_gpu + sink) == frames_of(source("NV12") + chain("cpu") + sink));

  Pipeline pipeline(on_gpu + " ! fakesink");
  ASSERT_EQ(pipeline.run(), "");
  EXPECT_THAT(simulated_gpu().contexts, ElementsAre(0));
}

// cudaupload leaves on the host whatever the element does not take on the GPU.
TEST_F(CudaMemory, EveryFormatComesThroughAtOddAndEvenSizes) {
  for (const char* format :
       {"I420", "YV12", "NV12", "Y42B", "Y444", "YUY2", "UYVY", "I420_10LE", "P010_10LE", "RGB",
        "BGR", "RGBx", "BGRx", "RGBA", "BGRA", "ARGB", "ABGR"}) {
    for (const char* size : {",width=9,height=7", ",width=10,height=6"}) {
      const auto through = [&](const char* middle) {
        return frames_of(std::string("videotestsrc num-buffers=4 ! video/x-raw,format=") + format +
                         size + middle + " ! video/x-raw" + kSink);
      };
      EXPECT_TRUE(through(" ! cudaupload ! stackfilter ! cudadownload") ==
                  through(" ! stackfilter backend=cpu"))
          << format << size;
    }
  }
  EXPECT_THROW(Pipeline(source("NV12") + " ! dlsflow" + kOnTheGpu + ",format=xRGB ! fakesink"),
               std::runtime_error);
}

TEST_F(CudaMemory, FramesThatTheHostWroteArriveBeforeTheirBuffersAreReused) {
  const std::string first =
      source("RGBA") + " ! cudaupload" + kOnTheGpu + " ! stackfilter backend=cpu";
  EXPECT_TRUE(
      frames_of(first +
                " ! stackfilter ! queue min-threshold-buffers=4 ! cudadownload ! video/x-raw" +
                kSink) ==
      frames_of(source("RGBA") + " ! stackfilter backend=cpu ! stackfilter backend=cpu" + kSink));
}

TEST_F(CudaMemory, ElementsThatShareAStreamDoNotWaitForEachOther) {
  const auto waits = [](int filters, int frames) {
    std::string launch_line = "videotestsrc num-buffers=" + std::to_string(frames) +
                              " ! video/x-raw,width=38,height=26,format=RGBA ! cudaupload";
    for (int i = 0; i < filters; ++i) launch_line += " ! stackfilter filter=median3x3 backend=cuda";
    return counts_of(launch_line + " ! cudadownload ! video/x-raw ! fakesink").waits;
  };
  const auto waits_for_a_frame = [&](int filters) { return waits(filters, 5) - waits(filters, 4); };
  EXPECT_EQ(waits_for_a_frame(3) - waits_for_a_frame(1), running_minor_version() >= 24 ? 0 : 2);
}

TEST_F(CudaMemory, RawOutputAndMetasComeFromFramesOnTheGpu) {
  for (const std::string element : {"spasm output=raw", "dlsstereo output=raw num-disparities=8"}) {
    EXPECT_TRUE(frames_of(line(element, "NV12", " ! cudaupload", kSink)) ==
                frames_of(line(element + " backend=cpu", "NV12", "", kSink)))
        << element;
  }
  const auto counts =
      counts_of(source("RGBA") + " ! cudaupload ! dlsflow output=meta backend=cuda" + kOnTheGpu +
                " ! fakesink");
  // The flow, its confidence, and whether each pair is a cut.
  EXPECT_EQ(counts.downloaded_bytes,
            kFrames * 38 * 26 * (2 * sizeof(float) + 1) + (kFrames - 1) * 16);
}

TEST_F(CudaMemory, FramesOfAnotherGpuStillWorkAndAreWarnedOf) {
  const std::string launch_line = source("RGBA") + " ! cudaupload cuda-device-id=1 ! stackfilter" +
                                  " ! cudadownload ! video/x-raw" + kSink;
  EXPECT_TRUE(frames_of(launch_line) ==
              frames_of(source("RGBA") + " ! stackfilter backend=cpu" + kSink));
  Pipeline pipeline(launch_line);
  pipeline.go_to(GST_STATE_PAUSED);
  const Ref<GstBus> bus = adopt(gst_element_get_bus(pipeline.get()));
  EXPECT_THAT(next_complaint(bus.get(), GST_MESSAGE_WARNING, kPatience),
              HasSubstr("in another CUDA context"));
}

TEST_F(CudaMemory, TheBackendChangesWhileFramesFlow) {
  Pipeline pipeline(source("RGBA") + " ! cudaupload ! stackfilter name=e" + kOnTheGpu +
                    " ! cudadownload ! video/x-raw" + kSink + "max-buffers=1");
  pipeline.go_to(GST_STATE_PLAYING);
  std::vector<Bytes> frames;
  for (const char* backend : {"cpu", "cuda", "cpu", "auto"}) {
    gst_util_set_object_arg(G_OBJECT(pipeline.element("e").get()), "backend", backend);
    frames.push_back(pipeline.pull().value().bytes());
  }
  EXPECT_TRUE(frames == frames_of(source("RGBA") + " ! stackfilter backend=cpu" + kSink));
}

TEST_F(CudaMemory, WithNoDriverAnOutputOnTheGpuIsAnErrorThatSaysSo) {
  with_simulated_gpu([](SimulatedGpu& gpu) { gpu.driver_version = 0; });
  EXPECT_THAT(Pipeline(source("NV12") + " ! dlsflow" + kOnTheGpu + " ! fakesink").run(),
              HasSubstr("downstream wants CUDA memory, but no NVIDIA driver is installed"));
}

}  // namespace
}  // namespace cellmat::testing
