#include "tools/command.h"

#include <csignal>
#include <set>

#include "cellular/named_options.h"
#include "files/outputs.h"

namespace cellular::testing {
namespace {

using ::testing::ContainsRegex, ::testing::HasSubstr, ::testing::MatchesRegex;

TEST_F(Command, TrainsAFilterThatBeatsTheMediansOnAnotherImage) {
  const Outcome outcome = run("train --noise impulse:0.1 clean/1.png -o my.stackfilter");
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.err, HasSubstr("solving"));
  EXPECT_THAT(outcome.out,
              ContainsRegex("held-out.*noisy.*median3x3.*median5x5.*trained +[0-9.]+ +[0-9.]+ dB"));
  succeed("denoise --filter my.stackfilter noisy/2.png -o result.png");
  for (const int side : {3, 5}) {
    EXPECT_GT(cv::PSNR(image("result.png"), scene(2)),
              cv::PSNR(median_of(image("noisy/2.png"), side), scene(2)));
  }
}

TEST_F(Command, EveryTrainingOptionChangesTheOutput) {
  const std::vector<std::string> variants{"",
                                          "--loss mae",
                                          "--gate none",
                                          "--gate 70",
                                          "--symmetry none",
                                          "--stages 2",
                                          "--seed 5",
                                          "--window 3x3",
                                          "--solver iterative",
                                          "--after median3x3",
                                          "--noise salt-pepper:0.3"};
  std::set<std::string> outputs;
  for (const std::string& variant : variants) {
    const std::string window = variant.starts_with("--window") ? "" : "--window diamond13 ";
    trained(window + variant + " --noise impulse:0.2 clean/1.png");
    succeed("denoise --filter f.stackfilter noisy/2.png -o result.png");
    EXPECT_TRUE(outputs.insert(text("result.png")).second) << variant;
  }
}

TEST_F(Command, InspectShowsHowAFilterWasMade) {
  put("colour.png", random_image(CV_8UC4, 1));
  trained("--noise impulse:0.1 colour.png --window diamond13 --gate 12.5 --loss mae --seed 3");
  const std::string shown = succeed("inspect f.stackfilter");
  for (const char* line : {"window: diamond13\n  . . x . .\n", "gate: 12.5", "loss: mae\n",
                           "pixels: 34560\n", "noise: impulse:0.1\n", "seed: 3\n"}) {
    EXPECT_THAT(shown, HasSubstr(line));
  }
  EXPECT_THAT(succeed("inspect salt-pepper"), HasSubstr("gate: extremes"));
  EXPECT_THAT(succeed("--version"), MatchesRegex("cellmat [0-9.]+\n"));
}

TEST_F(Command, ReportsTheProofOfEachSolver) {
  const std::string train = "train --pair clean noisy --window diamond13 -o f.stackfilter";
  EXPECT_THAT(succeed(train), HasSubstr("It is optimal"));
  EXPECT_THAT(succeed(train + " --solver iterative"),
              ContainsRegex("within 0.[0-9]+% of the optimum"));
  EXPECT_THAT(succeed(train + " --solver iterative --iterations 1 --tolerance 0"),
              HasSubstr("More --iterations"));

  const Json stage = Json::parse(succeed(train + " --json"))["stages"].at(0);
  EXPECT_EQ(stage["gain"], stage["bound"]);
  const Json file = Json::parse(succeed("inspect --json f.stackfilter"));
  EXPECT_EQ(file["bytes"], text("f.stackfilter").size());
  EXPECT_EQ(file["stages"].at(0)["gate"], stage["gate"]);
}

TEST_F(Command, ScoresWhatItDenoisesAsOpenCvDoes) {
  const Json scores =
      Json::parse(succeed("denoise noisy/1.png --truth clean/1.png --json -o a.png"));
  EXPECT_NEAR(scores["noisy"]["psnr"], cv::PSNR(image("noisy/1.png"), scene(1)), 1e-6);
  EXPECT_NEAR(scores["denoised"]["psnr"], cv::PSNR(image("a.png"), scene(1)), 1e-6);
}

TEST_F(Command, ScoresColourWhicheverImageHasAlpha) {
  const cv::Mat noisy = random_image(CV_8UC3, 1);
  const cv::Mat clean = median_of(noisy, 3);
  for (const auto& [name, colours] : {std::pair{"noisy", noisy}, {"clean", clean}}) {
    cv::Mat with_alpha;
    cv::merge(std::vector{colours, scene(1)}, with_alpha);
    put(cv::format("%s3.png", name), colours);
    put(cv::format("%s4.png", name), with_alpha);
  }
  for (const std::string pair :
       {"noisy3.png --truth clean4.png", "noisy4.png --truth clean3.png"}) {
    const Json scores = Json::parse(succeed("denoise " + pair + " --json -o a.png"));
    EXPECT_NEAR(scores["noisy"]["psnr"], cv::PSNR(noisy, clean), 1e-6) << pair;
  }
}

TEST_F(Command, ScoresGreyWhicheverImageHasAlpha) {
  const cv::Mat noisy = random_image(CV_8UC1, 1);
  const cv::Mat clean = median_of(noisy, 3);
  for (const auto& [name, grey] : {std::pair{"noisy", noisy}, {"clean", clean}}) {
    cv::Mat with_alpha;
    cv::merge(std::vector{grey, grey, grey, scene(1)}, with_alpha);
    put(cv::format("%s1.png", name), grey);
    put(cv::format("%s4.png", name), with_alpha);
  }
  for (const std::string pair :
       {"noisy1.png --truth clean4.png", "noisy4.png --truth clean1.png"}) {
    const Json scores = Json::parse(succeed("denoise " + pair + " --json -o a.png"));
    EXPECT_NEAR(scores["noisy"]["psnr"], cv::PSNR(noisy, clean), 1e-6) << pair;
  }
  put("colour.png", random_image(CV_8UC3, 1));
  expect_failure("denoise noisy1.png --truth colour.png -o a.png", "only one is grey");
}

TEST_F(Command, LeavesTheOutputAsItWasWhenInterrupted) {
  put_text("f.stackfilter", "old");
  shell(":");
  const auto entries = folder_.entries();
  // It would iterate for hours. The signal is sent once it has begun.
  const Outcome outcome = shell(
      "env --default-signal=INT cellmat train --pair clean noisy --window round21 --gate none "
      "--solver iterative --tolerance 0 --iterations 1000000 -o f.stackfilter &\n"
      "timeout 100 sh -c 'until grep -q solving err; do sleep 0.05; done'; kill -INT $!; wait $!");
  EXPECT_EQ(outcome.status, 128 + SIGINT) << outcome.err;
  EXPECT_EQ(text("f.stackfilter"), "old");
  EXPECT_EQ(folder_.entries(), entries);
}

TEST(SaveWhole, HoldsAnInterruptUntilTheFileIsSaved) {
  const auto interrupted_save = [] {
    std::signal(SIGINT, SIG_DFL);
    cellmat::handle_interrupts();
    cellmat::save_whole("f", [] {
      std::raise(SIGINT);
      std::cerr << "saved";
    });
  };
  EXPECT_EXIT(interrupted_save(), ::testing::KilledBySignal(SIGINT), "saved");
}

TEST_F(Command, MediansEqualOpenCvsAndAlphaIsKept) {
  for (const int type : {CV_8UC1, CV_8UC3, CV_16UC1, CV_16UC4}) {
    const int side = CV_MAT_CN(type) == 1 ? 5 : 3;
    const cv::Mat input = random_image(type, 1);
    put("a.png", input);
    succeed(cv::format("denoise a.png -o a.png --filter median%dx%d --backend cpu", side, side));
    cv::Mat expected = median_of(input, side);
    if (input.channels() == 4) cv::mixChannels(input, expected, {3, 3});
    EXPECT_EQ(cv::norm(image("a.png"), expected), 0) << cv::typeToString(type);
  }
}

TEST_F(Command, DepthTellsTheGateWhereWhiteIs) {
  cv::Mat deep(9, 9, CV_16UC1, 500);
  deep.at<uint16_t>(4, 4) = 1023;
  put("deep.png", deep);
  succeed("denoise --filter salt-pepper --depth 10 deep.png -o result.png");
  EXPECT_EQ(image("result.png").at<uint16_t>(4, 4), 500);
  succeed("denoise --filter salt-pepper --depth 16 deep.png -o result.png");
  EXPECT_EQ(image("result.png").at<uint16_t>(4, 4), 1023);
  expect_failure("denoise --depth 9 deep.png -o result.png", "value 1023, but --depth is 9");
}

TEST_F(Command, DenoiseFindsTheLevelsAndTheImpulsesAndNamesItsChoice) {
  for (const std::string kind : {"clean", "noisy"}) {
    cv::Mat thermal;
    image(kind + "/1.png").convertTo(thermal, CV_16U, 4, 29300);
    put(kind + ".png", thermal);
  }
  const Json deep =
      Json::parse(succeed("denoise noisy.png -o a.png --filter auto --truth clean.png --json"));
  const Json bytes =
      Json::parse(succeed("denoise noisy/1.png -o b.png --filter auto --truth clean/1.png --json"));
  const Json& found = deep["findings"];
  EXPECT_EQ(found["black"], 29300);
  EXPECT_EQ(found["impulses"], "random");
  EXPECT_NEAR(found["share"].get<double>(), 0.1, 0.03);
  EXPECT_NEAR(deep["denoised"]["psnr"].get<double>(), bytes["denoised"]["psnr"].get<double>(),
              0.01);
  EXPECT_THAT(succeed("inspect auto"), HasSubstr(found["choice"].get<std::string>()));
}

TEST_F(Command, DenoisesFloatsAndKeepsTheirBits) {
  for (const int channels : {1, 3}) {
    const auto floats = [&](const std::string& name) {
      cv::Mat result;
      cv::merge(std::vector(channels, image(name)), result);
      result.convertTo(result, CV_32F, 0.125);
      return result;
    };
    cv::imwrite(folder_ / "noisy.tiff", floats("noisy/1.png"), {cv::IMWRITE_TIFF_COMPRESSION, 1});
    succeed("denoise noisy.tiff -o a.tiff --filter median3x3");
    succeed("denoise noisy/1.png -o b.png --filter median3x3");
    EXPECT_EQ(cv::norm(image("a.tiff"), floats("b.png"), cv::NORM_INF), 0) << channels;
  }
}

TEST_F(Command, HasAFlagForEachOptionAndShowsTheExpertsOnlyWhenAsked) {
  using enum Capability;
  for (const auto& [command, capability] :
       std::map<std::string, Capability>{{"stereo", stereo},
                                         {"flow", flow},
                                         {"superpixels", superpixels},
                                         {"mesh", mesh},
                                         {"tour", tour},
                                         {"denoise", denoising},
                                         {"train", training}}) {
    const std::string everyday = succeed(command + " --help");
    const std::string all = succeed(command + " --help-all");
    for (OptionInfo info : NamedOptions(capability).list()) {
      std::ranges::replace(info.name, '_', '-');
      const auto lists_it = ContainsRegex("\n  --" + info.name + "[ ,]");
      EXPECT_THAT(all, lists_it);
      EXPECT_EQ(::testing::Value(everyday, lists_it), !info.is_expert) << info.name;
    }
  }
}

TEST_F(Command, RefusesAFlagThatWouldHaveNoEffect) {
  succeed("observe --pair clean noisy --gate none -o a.obs");
  const std::string stereo = "stereo clean/1.png clean/2.png -o d.pfm ";
  for (const std::string& arguments : std::vector<std::string>{
           stereo + "--model published --window 7", stereo + "--preset fast --seed 1",
           stereo + "--cell-side 9", stereo + "--disparity-scale 16", stereo + "--temporal",
           stereo + "--fps 10", stereo + "--cx 3", stereo + "--backend cpu --cuda-device-id 1",
           "superpixels clean/1.png -o l.png --preset fast --seed 1",
           "train a.obs -o f --tolerance 0.1", "train a.obs -o f --depth 10",
           "train --pair clean noisy -o f --seed 1", "denoise clean/1.png -o a.png --depth 10",
           "mesh clean/1.png -o m.ply --batch-last-rate 0.5"}) {
    expect_failure(arguments, "has no effect");
  }
}

TEST_F(Command, TakesAListInOneFlagOrInSeveral) {
  const std::string stereo = "stereo clean/1.png clean/2.png --num-disparities 8 --operators ";
  succeed(stereo + "propagation,local-move -o a.pfm");
  succeed(stereo + "propagation --operators local-move -o b.pfm");
  EXPECT_TRUE(text("a.pfm") == text("b.pfm"));
  succeed("mesh clean/1.png --online 1,0.1,8,1,0 -o a.obj");
  succeed("mesh clean/1.png --online-rounds 0 -o b.obj");
  EXPECT_TRUE(text("a.obj") == text("b.obj"));
}

TEST_F(Command, FailsInOneLineAndLeavesTheOutputAsItWas) {
  put("small.png", cv::Mat::zeros(3, 4, CV_8UC1));
  put("deep.png", random_image(CV_16UC1, 1));
  put("float.tiff", cv::Mat::zeros(3, 4, CV_32FC1));
  put_text("cut.png", text("clean/1.png").substr(0, 200));
  put_text("nothing.png", "");
  put_text("long.txt", std::string(20000, 'a'));
  put_text("cut.stackfilter", trained("--pair clean noisy").substr(0, 50));
  put("noisy/3.png", scene(3));
  put_text("old.png", "old");
  put_text("old.stackfilter", "old");
  const auto entries = folder_.entries();

  const std::string train = "train -o old.stackfilter ";
  const std::string noisy_train = train + "--noise impulse:0.1 ";
  const std::string denoise = "denoise -o old.png ";
  for (const auto& [arguments, cause] : std::vector<std::pair<std::string, std::string>>{
           {"", "subcommand"},
           {"trian", "trian"},
           {train, "--pair"},
           {train + "clean", "--noise"},
           {train + "clean/1.png", "not a stack observation file"},
           {noisy_train + "long.txt", "not an image or a video"},
           {noisy_train + "clean --window absent.txt", "'absent.txt': No such file"},
           {"train --noise impulse:0.1 -o clean/1.png clean/2.png", "is an image"},
           {noisy_train + "clean/1.png --window ball7", "needs video"},
           {noisy_train + "clean --window clean/notes.txt",
            "'clean/notes.txt': the window's drawing has 'n'"},
           {noisy_train + "clean --solver fast", "--solver"},
           {denoise + "small.png --truth deep.png", "differ in their size"},
           {train + "--noise impulse:3 clean", "impulse noise is 3"},
           {train + "--pair clean/1.png small.png", "'small.png': the noisy image is 4x3"},
           {train + "--pair clean/1.png deep.png", "differ in their depth"},
           {train + "--pair clean noisy", "'noisy/3.png' has no namesake"},
           {noisy_train + "empty", "no images"},
           {noisy_train + "clean deep.png", "'deep.png'"},
           {noisy_train + "clean --window 7x7", "window is '7x7'"},
           {noisy_train + "clean --loss l1", "--loss"},
           {noisy_train + "clean --gate wide", "gate is 'wide'"},
           {noisy_train + "clean --stages 0", "stages is 0"},
           {"train --noise impulse:0.1 clean -o absent/f", "'absent/f'"},
           {denoise + "absent.png", "'absent.png': No such file"},
           {denoise + "cut.png", "'cut.png'"},
           {denoise + "nothing.png", "'nothing.png'"},
           {denoise + "float.tiff", "cannot hold 32 bits"},
           {denoise + "small.png --filter cut.stackfilter", "'cut.stackfilter' is a damaged"},
           {denoise + "small.png --filter absent.stackfilter", "No such file"},
           {denoise + "small.png --filter meddian", "median3x3"},
           {denoise + "small.png --backend cuda", "cuda is not available"},
           {denoise + "small.png --threads -1", "threads is -1"},
           {"denoise deep.png -o deep.jpg", "cannot hold 16 bits"},
           {"denoise small.png -o result.xyz", "no image format"},
           {"inspect small.png", "not a stack filter file"},
       }) {
    expect_failure(arguments, cause);
  }
  EXPECT_EQ(text("old.png") + text("old.stackfilter"), "oldold");
  EXPECT_EQ(folder_.entries(), entries);
}

}  // namespace
}  // namespace cellular::testing
