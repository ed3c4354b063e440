// Past a limit, the command refuses before it spends memory or time.
#include "tools/command.h"
#include "tools/png.h"

namespace cellular::testing {
namespace {

class Limits : public Command {
 protected:
  // With 300 MB of data, of which loading the libraries takes a third, and 20 s of the processor.
  void expect_refusal(const std::string& arguments, const std::string& cause) {
    const Outcome outcome =
        shell("ulimit -d 300000; ulimit -t 20; OPENBLAS_NUM_THREADS=1 cellmat " + arguments +
              " --backend cpu --threads 1");
    EXPECT_EQ(outcome.status, 1) << arguments;
    EXPECT_THAT(outcome.err, ::testing::HasSubstr(cause)) << arguments;
  }

  void put_sparse(const std::string& name, const std::string& start, uintmax_t bytes) {
    put_text(name, start);
    std::filesystem::resize_file(folder_ / name, bytes);
  }
};

TEST_F(Limits, ASmallFileThatClaimsAHugeSizeAllocatesNothing) {
  put_text("wide.png", png_of(scene(1).row(0), {40000, 20000}, PngColour::grey));
  put_text("vast.png", png_of(scene(1).row(0), {900000, 900000}, PngColour::grey));
  put_text("large.ppm", "P6 16000 16000 65535\nabc");
  put_text("large.pfm", "Pf\n16000 16000\n-1\nabc");
  put("large.jpg", cv::Mat::zeros(8, 8, CV_8UC3));
  std::string jpeg = text("large.jpg");
  put_text("large.jpg", jpeg.replace(jpeg.find("\xFF\xC0") + 5, 4, "\x3E\x80\x3E\x80"));
  put_text("large.flo", "PIEH\xFF\xFF\xFF\x7F\xFF\xFF\xFF\x7F");
  put_text("many.tsp", "DIMENSION: 4000000000\n");

  expect_refusal("denoise -o a.png wide.png", "it is 40000x20000; the limits are 32767 a side");
  expect_refusal("denoise -o a.png vast.png", "the limits are");
  expect_refusal("superpixels -o a.png large.ppm", "it claims 16000x16000 pixels");
  expect_refusal("superpixels -o a.png large.jpg", "it claims 16000x16000 pixels");
  expect_refusal("mesh -o a.ply large.pfm", "it claims 16000x16000 pixels");
  expect_refusal("flow -o a.flo clean/1.png clean/2.png --initial large.flo", "it claims");
  expect_refusal("tour -o a many.tsp",
                 "line 1: that makes 4000000000 cities; the limit is 2000000");
}

TEST_F(Limits, AHugeFileIsNotRead) {
  constexpr uintmax_t kBytes = 5'000'000'000;
  put_sparse("huge", "", kBytes);
  put_sparse("huge.flo", "PIEH", kBytes);
  put_sparse("huge.stackfilter", "\x89STACK\r\n", kBytes);
  for (const char* arguments : {"denoise -o a.png clean/1.png --filter huge.stackfilter",
                                "tour -o a huge", "train -o a --pair clean noisy --window huge",
                                "flow -o a.flo clean/1.png clean/2.png --truth huge.flo"}) {
    expect_refusal(arguments, "it has 5000000000 bytes; the limit is");
  }
  expect_refusal("denoise -o a.png huge", "not an image or a video");
  expect_refusal("train -o a huge", "is not a stack observation file");
  expect_refusal("train -o a --pair clean noisy --window /dev/zero", "goes on past the limit");
}

TEST_F(Limits, AnOptionPastItsLimitIsRefused) {
  expect_refusal("stereo -o a.pfm clean/1.png clean/2.png --num-disparities 1025", "to 1024");
  expect_refusal(
      "stereo -o a.pfm clean/1.png clean/2.png --min-disparity 2000 --num-disparities 64", "2047");
  expect_refusal("superpixels -o a.png clean/1.png --num-superpixels 30001", "to 30000");
}

}  // namespace
}  // namespace cellular::testing
