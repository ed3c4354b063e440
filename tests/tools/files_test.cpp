// Files as people have them, and disks as they fail.
#include <tiffio.h>
#include <unistd.h>

#include <opencv2/videoio.hpp>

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

TEST_F(UsersFiles, AJpegIsTurnedAsViewersShowIt) {
  put("a.jpg", scene(1));
  using std::string_literals::operator""s;
  // One entry: the orientation is 6.
  const std::string exif =
      "\xFF\xE1\0\x22"
      "Exif\0\0MM\0\x2A\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0"s;
  put_text("turned.jpg", text("a.jpg").insert(2, exif));
  succeed("denoise --filter median3x3 turned.jpg -o out.PNG");
  cv::Mat expected;
  cv::rotate(median_of(image("a.jpg"), 3), expected, cv::ROTATE_90_CLOCKWISE);
  EXPECT_EQ(cv::norm(image("out.PNG"), expected), 0);
}

TEST_F(UsersFiles, AFileThatIsCutShortIsRefused) {
  cv::imwrite(folder_ / "progressive.jpg", scene(1), {cv::IMWRITE_JPEG_PROGRESSIVE, 1});
  for (const std::string name : {"a.jpg", "progressive.jpg", "a.png", "a.tif", "a.pgm", "a.bmp"}) {
    if (name.starts_with("a.")) put(name, scene(1));
    succeed("denoise -o out.png " + name);
    put_text(name, text(name).substr(0, text(name).size() * 2 / 3));
    expect_failure("denoise -o out.png " + name, "damaged");
  }
}

struct TiffKind {
  int bits;
  int samples;
  int photometric;
  int planes = PLANARCONFIG_CONTIG;
};

// Every byte of its pixels is `value`. Its directory comes after them.
void write_tiff(const std::string& path, const TiffKind& kind, char value) {
  constexpr int kSide = 32;
  TIFF* const tiff = TIFFOpen(path.c_str(), "w");
  for (const auto& [tag, number] : {std::pair{TIFFTAG_IMAGEWIDTH, kSide},
                                    {TIFFTAG_IMAGELENGTH, kSide},
                                    {TIFFTAG_ROWSPERSTRIP, kSide},
                                    {TIFFTAG_BITSPERSAMPLE, kind.bits},
                                    {TIFFTAG_SAMPLESPERPIXEL, kind.samples},
                                    {TIFFTAG_PHOTOMETRIC, kind.photometric},
                                    {TIFFTAG_PLANARCONFIG, kind.planes},
                                    {TIFFTAG_COMPRESSION, COMPRESSION_LZW}}) {
    TIFFSetField(tiff, tag, number);
  }
  const uint16_t alpha = EXTRASAMPLE_UNASSALPHA;
  if (kind.samples % 2 == 0) TIFFSetField(tiff, TIFFTAG_EXTRASAMPLES, 1, &alpha);
  for (uint32_t i = 0; i < TIFFNumberOfStrips(tiff); ++i) {
    std::string strip(TIFFStripSize(tiff), value);
    TIFFWriteEncodedStrip(tiff, i, strip.data(), std::ssize(strip));
  }
  TIFFClose(tiff);
}

TEST_F(UsersFiles, ATiffThatOpenCvWouldMisreadIsRefusedByName) {
  for (const auto& [kind, cause] : std::vector<std::pair<TiffKind, const char*>>{
           {{8, 4, PHOTOMETRIC_RGB}, "with transparency"},
           {{16, 2, PHOTOMETRIC_MINISBLACK}, "grey with alpha"},
           {{16, 1, PHOTOMETRIC_MINISWHITE}, "white at 0"},
           {{16, 3, PHOTOMETRIC_RGB, PLANARCONFIG_SEPARATE}, "separate planes"}}) {
    write_tiff(folder_ / "a.tif", kind, 99);
    expect_failure("denoise a.tif -o out.png", cause);
  }
  write_tiff(folder_ / "a.tif", {8, 4, PHOTOMETRIC_RGB}, -1);
  succeed("denoise a.tif -o out.png");
  put_text("a.tif", text("a.tif").replace(20, 8, 8, -1));
  expect_failure("denoise a.tif -o out.png", "damaged");
}

TEST_F(UsersFiles, NothingIsLostWithoutAWord) {
  cv::VideoWriter video(folder_ / "a.avi", cv::VideoWriter::fourcc('M', 'J', 'P', 'G'), 25,
                        scene(1).size(), false);
  for (int frame = 0; frame < 12; ++frame) video << scene(frame);
  video.release();
  expect_failure("train --noise impulse:0.1 a.avi -o ./a.avi", "it would be lost");
  put_text("a.avi", text("a.avi").substr(0, text("a.avi").size() / 2));
  EXPECT_THAT(run("superpixels a.avi -o empty/%d.png").err, HasSubstr("claims 12 frames"));

  expect_failure("denoise clean/1.png -o a.pbm", "cannot hold 8 bits");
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

TEST_F(UsersFiles, AnOutputMayBeTheInput) {
  put_text("cities", "0 0\n5 1\n2 9\n7 7\n");
  trained("--pair clean noisy");
  for (const auto& [input, command] : std::vector<std::pair<std::string, std::string>>{
           {"clean/1.png", "stereo clean/1.png clean/2.png"},
           {"clean/1.png", "flow clean/1.png clean/2.png"},
           {"clean/1.png", "superpixels clean/1.png"},
           {"cities", "tour cities"},
           {"f.stackfilter", "train --pair clean noisy --after f.stackfilter"}}) {
    put("clean/1.png", scene(1));
    if (command.starts_with("train")) std::filesystem::remove(folder_ / "other.png");
    succeed(command + " -o other.png");
    succeed(std::string(command).append(" -o ").append(input));
    EXPECT_TRUE(text(input) == text("other.png")) << command;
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
  put_text("empty/f", "old");
  // With no capabilities, root too is held to a folder's permissions.
  const std::string as_user = geteuid() == 0 ? "setpriv --bounding-set=-all " : "";
  const Outcome outcome = shell("chmod a-w empty; " + as_user +
                                "cellmat train --pair clean noisy -o empty/f; chmod u+w empty");
  EXPECT_EQ(outcome.err, "cellmat: cannot write 'empty/f': Permission denied\n");
  EXPECT_EQ(text("empty/f"), "old");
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
