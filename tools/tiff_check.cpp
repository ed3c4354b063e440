#include "tiff_check.h"

#include <tiffio.h>

#include <memory>
#include <opencv2/imgproc.hpp>
#include <sstream>
#include <tiffio.hxx>

#include "cellular/error.h"

namespace cellmat {
namespace {

using cellular::InvalidArgument;

int field_of(TIFF* tiff, ttag_t tag) {
  uint16_t value = 0;
  TIFFGetFieldDefaulted(tiff, tag, &value);
  return value;
}

// OpenCV multiplies the colours by such an alpha.
bool has_separate_transparency(TIFF* tiff, const cv::Mat& decoded) {
  uint16_t count = 0;
  uint16_t* kinds = nullptr;
  TIFFGetFieldDefaulted(tiff, TIFFTAG_EXTRASAMPLES, &count, &kinds);
  if (decoded.type() != CV_8UC4 || count == 0 || kinds[0] != EXTRASAMPLE_UNASSALPHA) return false;
  cv::Mat alpha;
  cv::extractChannel(decoded, alpha, 3);
  return cv::countNonZero(alpha < UINT8_MAX) > 0;
}

const char* misread_kind(TIFF* tiff, const cv::Mat& decoded) {
  const int samples = field_of(tiff, TIFFTAG_SAMPLESPERPIXEL);
  if (samples == 2) return "grey with alpha";
  if (has_separate_transparency(tiff, decoded)) return "8-bit colour with transparency";
  if (field_of(tiff, TIFFTAG_BITSPERSAMPLE) <= 8) return nullptr;
  if (field_of(tiff, TIFFTAG_PHOTOMETRIC) == PHOTOMETRIC_MINISWHITE)
    return "deep grey with white at 0";
  const bool has_planes =
      samples > 1 && field_of(tiff, TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE;
  return has_planes ? "deep colour in separate planes" : nullptr;
}

bool is_whole(TIFF* tiff) {
  const bool is_tiled = TIFFIsTiled(tiff) != 0;
  const auto read = is_tiled ? TIFFReadEncodedTile : TIFFReadEncodedStrip;
  std::vector<char> piece(is_tiled ? TIFFTileSize(tiff) : TIFFStripSize(tiff));
  const uint32_t pieces = is_tiled ? TIFFNumberOfTiles(tiff) : TIFFNumberOfStrips(tiff);
  for (uint32_t i = 0; i < pieces; ++i) {
    if (read(tiff, i, piece.data(), std::ssize(piece)) < 0) return false;
  }
  return true;
}

}  // namespace

void check_tiff(std::string_view bytes, cv::Mat& decoded) {
  if (!bytes.starts_with("II") && !bytes.starts_with("MM")) return;
  std::istringstream stream{std::string(bytes)};
  const std::unique_ptr<TIFF, void (*)(TIFF*)> tiff(TIFFStreamOpen("", &stream), TIFFClose);
  if (!tiff || !is_whole(tiff.get()))
    throw InvalidArgument("it is a TIFF that is cut short or damaged");
  if (const char* kind = misread_kind(tiff.get(), decoded)) {
    throw InvalidArgument(
        cv::format("it is a TIFF of %s, which OpenCV misreads; save it as PNG", kind));
  }
  if (decoded.channels() == 4 &&
      field_of(tiff.get(), TIFFTAG_PHOTOMETRIC) == PHOTOMETRIC_SEPARATED) {
    cv::cvtColor(decoded, decoded, cv::COLOR_BGRA2BGR);
  }
}

}  // namespace cellmat
