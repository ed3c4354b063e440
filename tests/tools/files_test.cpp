// Files as people have them, and disks as they fail.
#include <unistd.h>

#include "cellular/stack_training.h"
#include "tools/command.h"
#include "tools/png.h"

namespace cellular::testing {
namespace {

using ::testing::HasSubstr, ::testing::Not;

cv::Mat merged(const std::vector<cv::Mat>& channels) {
  cv::Mat image;
  cv::merge(channels, image);
  return image;
}

cv::Mat deep(const cv::Mat& image) {
  cv::Mat wide;
  image.convertTo(wide, CV_16U, 257);
  return wide;
}

class UsersFiles : public Command {
 protected:
  // The bytes of what each subcommand makes of two views, `1` and `2` before the suffix.
  std::vector<std::string> results(const std::string& suffix, bool with_training = true) {
    const std::string first = " '1" + suffix + "'";
    const std::string both = first + " '2" + suffix + "'";
    succeed("stereo" + both + " --preset fast --num-disparities 8 -o d.pfm");
    succeed("flow" + both + " --preset quality -o f.flo");
    succeed("superpixels" + first + " --num-superpixels 30 -o l.png");
    if (with_training) trained("--gate none --symmetry none --noise impulse:0.1" + first);
    return {text("d.pfm"), text("f.flo"), text("l.png"), text("f.stackfilter")};
  }

  // Saves a scene and its shifted copy through save(name, image).
  template <class Save>
  void put_views(const cv::Mat& wide, const std::string& suffix, const Save& save) {
    save("1" + suffix, wide(cv::Rect(0, 0, 60, 40)).clone());
    save("2" + suffix, wide(cv::Rect(3, 0, 60, 40)).clone());
  }
  void put_views(const cv::Mat& wide, const std::string& suffix) {
    put_views(wide, suffix, [&](const std::string& name, const cv::Mat& view) { put(name, view); });
  }
};

TEST_F(UsersFiles, GreyInAnyFormGivesThePlainFilesResult) {
  put_views(scene(1), ".png");
  const auto expected = results(".png");

  put_views(scene(1), "-palette.png", [&](const std::string& name, const cv::Mat& view) {
    std::string reversed;
    for (int index = 0; index < 256; ++index) reversed.append(3, static_cast<char>(255 - index));
    put_text(name, png_of(255 - view, view.size(), PngColour::palette, reversed));
  });
  put_views(merged({scene(1), scene(2)}), "-alpha.png",
            [&](const std::string& name, const cv::Mat& view) {
              put_text(name, png_of(view, view.size(), PngColour::grey_and_alpha));
            });
  put_views(scene(1), " été 100%d %s.TIF");
  for (const char* suffix : {"-palette.png", "-alpha.png", " été 100%d %s.TIF"}) {
    EXPECT_TRUE(results(suffix) == expected) << suffix;
  }
  put_views(deep(scene(1)), "-deep.png");
  EXPECT_TRUE(results("-deep.png", false) == expected);
}

TEST_F(UsersFiles, ColourInAnyFormGivesThePlainFilesResult) {
  const cv::Mat colour = merged({scene(1), scene(2), scene(3)});
  put_views(colour, ".png");
  const auto expected = results(".png");
  put_views(merged({colour, scene(4)}), "-alpha.PNG");
  EXPECT_TRUE(results("-alpha.PNG") == expected);
  put_views(deep(colour), "-deep.tiff");
  EXPECT_TRUE(results("-deep.tiff", false) == expected);

  put_views(colour, ".JPG");
  for (const std::string view : {"1", "2"}) put(view + ".png", image(view + ".JPG"));
  EXPECT_TRUE(results(".JPG") == results(".png"));
}

TEST_F(UsersFiles, NothingIsLostWithoutAWord) {
  expect_failure("denoise clean/1.png -o a.pbm", "cannot hold 8 bits");
  expect_failure("denoise clean/1.png -o a.png --depth 8 --high-bits", "--high-bits has no effect");
  put("truth.png", random_image(CV_16UC3, 1));
  expect_failure("superpixels clean/1.png -o l.png --truth truth.png", "16-bit colour");
  put_text("cities", "0 0\n5 1\n");
  put_text("log", "old\n");
  shell("cellmat tour cities -o /dev/stdout >>log; ln -s later link; cellmat tour cities -o link");
  EXPECT_THAT(text("log"), ::testing::StartsWith("old\n" + text("later") + "cities"));
}

TEST_F(UsersFiles, APercentSignIsANumbersPlaceOnlyForFrames) {
  succeed("superpixels clean/1.png -o 100%done.png");
  std::filesystem::create_directory(folder_ / "5%d");
  succeed("superpixels clean -o 5%d/%02d.png");
  EXPECT_EQ(cv::norm(image("5%d/00.png"), image("100%done.png")), 0);
  EXPECT_EQ(image("5%d/01.png").size(), scene(2).size());
}

TEST_F(UsersFiles, AnOutputMayReplaceTheInputThatItImproves) {
  trained("--pair clean noisy");
  succeed("flow clean/1.png clean/2.png -o f.flo");
  for (const auto& [input, command] : std::vector<std::pair<std::string, std::string>>{
           {"f.stackfilter", "train --pair clean noisy --after f.stackfilter"},
           {"f.flo", "flow clean/1.png clean/2.png --initial f.flo"},
           {"noisy/1.png", "denoise noisy/1.png"}}) {
    const std::string other = "other" + input.substr(input.find('.'));
    succeed(std::string(command).append(" -o ").append(other));
    succeed(std::string(command).append(" -o ").append(input));
    EXPECT_TRUE(text(input) == text(other)) << command;
  }
}

// The limit on a file's size stands for a full disk: the labels fit, and the picture does not.
TEST_F(UsersFiles, AFullDiskLeavesEveryOutputAsItWas) {
  put_text("l.png", "old labels");
  put_text("p.bmp", "old picture");
  shell(":");
  const auto entries = folder_.entries();
  const std::string command = "cellmat superpixels clean/1.png --num-superpixels 4 -o l.png";
  EXPECT_THAT(shell("ulimit -f 20; " + command + " --picture p.bmp").err,
              HasSubstr("cannot write 'p.bmp': File too large"));
  EXPECT_THAT(shell(command + " --regions /dev/full").err, HasSubstr("No space left"));
  EXPECT_EQ(text("l.png"), "old labels");
  EXPECT_EQ(text("p.bmp"), "old picture");
  EXPECT_EQ(folder_.entries(), entries);
  EXPECT_EQ(shell("ulimit -f 20; " + command).status, 0);
}

TEST_F(UsersFiles, AnUnwritableFolderIsNamedBeforeTheWork) {
  put_text("empty/f", "");
  // With no capabilities, root too is held to a folder's permissions.
  const std::string as_user = geteuid() == 0 ? "setpriv --bounding-set=-all " : "";
  const Outcome outcome = shell("chmod a-w empty; " + as_user +
                                "cellmat train --pair clean noisy -o empty/f; chmod u+w empty");
  EXPECT_EQ(outcome.err, "cellmat: cannot write 'empty/f': Permission denied\n");
  EXPECT_EQ(text("empty/f"), "");
}

TEST_F(UsersFiles, TheirTextIsPrintedAsText) {
  const std::string hostile = "a\x1B[2J\xC2\x9B\"%n\xFF";
  StackTrainer trainer(StackWindow::named("3x3"), {.notes = {{"note", hostile + "\nb"}}});
  const cv::Mat1b clean = scene(1);
  const View<const uint8_t> view{clean.data, clean.cols, clean.rows, clean.cols};
  trainer.add(view, view);
  trainer.train().save(folder_ / "f");
  EXPECT_THAT(succeed("inspect f"), HasSubstr("note: a [2J  \"%n\xFF b\n"));
  EXPECT_THAT(succeed("inspect f --json"), HasSubstr(R"("a\u001b[2J\u009b\"%n\ufffd\nb")"));

  put_text("bad.csv", "1,2\n3," + hostile);
  expect_failure("tour bad.csv -o t", "'a [2J  \"%n");
  put_text("a.tsp", "NAME: " + hostile + "\nEDGE_WEIGHT_TYPE: ATT\nNODE_COORD_SECTION\n1 2 3");
  EXPECT_EQ(Json::parse(succeed("tour a.tsp -o t --json"))["name"], "a\x1B[2J\xC2\x9B\"%n\uFFFD");
  EXPECT_THAT(text("t"), Not(HasSubstr("\x1B")));
}

}  // namespace
}  // namespace cellular::testing
