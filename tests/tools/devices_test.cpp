#include "tools/command.h"

namespace cellular::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::MatchesRegex;

using DevicesCommand = Command;

TEST_F(DevicesCommand, WithNoGpuSaysWhyAutoTakesTheCpu) {
  EXPECT_THAT(succeed("devices"),
              MatchesRegex("cpu: [a-z0-9]+, [0-9]+ thread\\(s\\)\nauto: cpu, because .+\n"));
  EXPECT_EQ(Json::parse(succeed("devices --json"))["auto"], "cpu");
  EXPECT_THAT(run("denoise noisy/1.png -o d.png --verbose").err,
              HasSubstr("cellmat: backend auto uses the CPU: "));
}

TEST_F(DevicesCommand, AVariableChoosesASlowerInstructionSet) {
  EXPECT_THAT(shell("CELLMAT_SIMD=plain cellmat devices").out, HasSubstr("cpu: plain, "));
  const Outcome outcome = shell("CELLMAT_SIMD=mmx cellmat devices");
  EXPECT_NE(outcome.status, 0);
  EXPECT_THAT(outcome.err, MatchesRegex(".*CELLMAT_SIMD is 'mmx';.* one of plain.*"));
}

TEST_F(DevicesCommand, WithNoGpuThereIsNothingToCheck) {
  const Outcome outcome = shell("CUDA_VISIBLE_DEVICES= cellmat devices --check");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("backend cuda is not available: "));
}

class CommandOnSimulatedGpu : public Command {
 protected:
  void SetUp() override {
    if (!std::filesystem::exists(in_build("tests/simulated/libcuda.so.1")))
      GTEST_SKIP() << "built without CUDA";
  }

  Outcome simulate(const std::string& arguments, int driver_version = 99000,
                   const std::string& broken_kernel = "") {
    return shell("SIMULATED_BROKEN_KERNEL=" + broken_kernel +
                 " SIMULATED_DRIVER_VERSION=" + std::to_string(driver_version) +
                 " LD_LIBRARY_PATH='" + in_build("tests/simulated") + "' cellmat " + arguments);
  }
};

TEST_F(CommandOnSimulatedGpu, DevicesListsEach) {
  EXPECT_THAT(simulate("devices").out,
              HasSubstr("\ncuda 1: Simulated GPU 1, sm_120, 2 multiprocessors, 512 MiB\n"
                        "auto: cuda 0\n"));
  const Json found = Json::parse(simulate("devices --json").out);
  EXPECT_EQ(found["cuda"].size(), 2);
  EXPECT_EQ(found["auto"], "cuda");
}

TEST_F(CommandOnSimulatedGpu, DevicesChecksAndTimesEveryCapabilityAndNamesTheOneThatIsWrong) {
  const Outcome sound = simulate("devices --check --size 24x16 --cuda-device-id 1 --json");
  EXPECT_EQ(sound.status, 0);
  const Json checks = Json::parse(sound.out)["checks"];
  EXPECT_EQ(checks.size(), Json::parse(succeed("devices --json"))["capabilities"].size());
  for (const Json& check : checks) {
    EXPECT_EQ(check["fault"], "");
    EXPECT_TRUE(check["cpu_ms"] > 0 && check["gpu_ms"] > 0) << check;
  }

  const Outcome broken = simulate("devices --check --size 16x16", 99000, "WriteLabels");
  EXPECT_EQ(broken.status, 1);
  EXPECT_THAT(broken.out,
              ::testing::ContainsRegex("\nsuperpixels [ .0-9]+ FAILED: its result differs"));
  EXPECT_THAT(broken.out, ::testing::ContainsRegex("\nstereo [ .0-9]+ the same bits\n"));
  EXPECT_EQ(broken.err, "cellmat: the GPU failed the check of superpixels\n");
}

TEST_F(CommandOnSimulatedGpu, DevicesNamesTheCapabilityThatFailsItsTrial) {
  const std::string cause = "GPU 0 failed a trial of stereo: its result differs from the CPU's";
  const std::string text = simulate("devices", 99000, "DeliverDisparities").out;
  EXPECT_THAT(text, HasSubstr("\nauto for stereo: cpu, because " + cause + "\n"));
  EXPECT_THAT(text, HasSubstr("\nauto for flow: cuda 0\n"));
  const Json found = Json::parse(simulate("devices --json", 99000, "DeliverDisparities").out);
  EXPECT_EQ(found["auto"], "mixed");
  EXPECT_EQ(found["capabilities"]["stereo"], Json({{"auto", "cpu"}, {"obstacle", cause}}));
  EXPECT_EQ(found["capabilities"]["tour"], Json({{"auto", "cuda"}, {"obstacle", ""}}));
}

TEST_F(CommandOnSimulatedGpu, AutoSpeaksUpOnlyIfThereIsADriver) {
  const std::string denoise = "denoise noisy/1.png -o d.png";
  EXPECT_EQ(simulate(denoise, 0).err, "");
  const Outcome outcome = simulate(denoise, 11040);
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.err, HasSubstr("auto uses the CPU: the NVIDIA driver is too old"));
  EXPECT_THAT(simulate(denoise + " --backend cuda --cuda-device-id 5").err,
              HasSubstr("there is no CUDA device 5"));
}

TEST_F(CommandOnSimulatedGpu, TrainsTheFilterThatTheCpuDoes) {
  const std::string material = "--pair clean/1.png noisy/1.png --gate none --solver iterative";
  const Outcome outcome = simulate("train " + material + " --backend cuda -o gpu.stackfilter");
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_TRUE(text("gpu.stackfilter") == trained(material + " --backend cpu"));
}

}  // namespace
}  // namespace cellular::testing
