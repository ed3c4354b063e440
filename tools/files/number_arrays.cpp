#include "files/number_arrays.h"

#include <IexBaseExc.h>
#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfInputFile.h>
#include <ImfOutputFile.h>
#include <ImfStdIO.h>
#include <ImfVersion.h>
#include <tiffio.h>

#include <bit>
#include <charconv>
#include <filesystem>
#include <map>
#include <opencv2/imgproc.hpp>

#include "report/messages.h"

namespace cellmat {
namespace {

using cellular::InvalidArgument;
static_assert(std::endian::native == std::endian::little);

void reverse_bytes(cv::Mat& values) {
  const size_t size = values.elemSize1();
  for (uchar* value = values.data; value != values.dataend; value += size)
    std::reverse(value, value + size);
}

// Null for a pipe, which cannot be read a second time.
std::unique_ptr<TIFF, void (*)(TIFF*)> open_tiff(const std::string& path) {
  return {std::filesystem::is_regular_file(path) ? TIFFOpen(path.c_str(), "r") : nullptr,
          TIFFClose};
}

template <class T = uint16_t>
int field_of(TIFF* tiff, ttag_t tag) {
  T value = 0;
  TIFFGetFieldDefaulted(tiff, tag, &value);
  return static_cast<int>(std::min<uint32_t>(value, INT_MAX));
}

// From values of fewer than 16 bits, which fill the start of `piece` with no gaps within a row.
void unpack(cv::Mat& piece, int bits) {
  const std::vector<uchar> packed(piece.datastart, piece.dataend);
  const int count = piece.cols * piece.channels();
  for (int y = 0; y < piece.rows; ++y) {
    const uchar* const row = &packed[static_cast<size_t>(y) * ((count * bits + 7) / 8)];
    for (int i = 0; i < count; ++i) {
      int value = 0;
      for (int bit = i * bits; bit < (i + 1) * bits; ++bit)
        value = 2 * value + (row[bit / 8] >> (7 - bit % 8) & 1);
      piece.ptr<uint16_t>(y)[i] = value << (16 - bits);
    }
  }
}

// All the strips or tiles of one plane.
cv::Mat read_plane(TIFF* tiff, cv::Size size, int type, int plane) {
  const bool is_tiled = TIFFIsTiled(tiff) != 0;
  const cv::Size step(is_tiled ? field_of<uint32_t>(tiff, TIFFTAG_TILEWIDTH) : size.width,
                      is_tiled
                          ? field_of<uint32_t>(tiff, TIFFTAG_TILELENGTH)
                          : std::min(field_of<uint32_t>(tiff, TIFFTAG_ROWSPERSTRIP), size.height));
  require_within_limits(step.width, step.height);
  cv::Mat pixels(size, type);
  cv::Mat piece(step, type);
  const int bits = field_of(tiff, TIFFTAG_BITSPERSAMPLE);
  for (cv::Point at; at.y < size.height; at.y += step.height) {
    for (at.x = 0; at.x < size.width; at.x += step.width) {
      const auto read = is_tiled ? TIFFReadEncodedTile : TIFFReadEncodedStrip;
      const uint32_t index = is_tiled ? TIFFComputeTile(tiff, at.x, at.y, 0, plane)
                                      : TIFFComputeStrip(tiff, at.y, plane);
      if (read(tiff, index, piece.data, piece.dataend - piece.data) < 0)
        throw InvalidArgument("it is cut short or damaged");
      if (bits % 8 != 0) unpack(piece, bits);
      const cv::Rect place = cv::Rect(at, step) & cv::Rect({}, size);
      piece(place - at).copyTo(pixels(place));
    }
  }
  if (pixels.depth() != CV_8U && pixels.depth() != CV_16U) pixels.convertTo(pixels, CV_32F);
  return pixels;
}

}  // namespace

Frame parse_netpbm(std::string_view& bytes) {
  const char kind = bytes.at(1);
  const bool is_float = kind == 'f' || kind == 'F';
  const bool is_text = kind == '2' || kind == '3';
  bytes.remove_prefix(2);
  const auto next_number = [&] {
    while (!bytes.empty() && (bytes[0] == '#' || std::isspace(static_cast<uchar>(bytes[0])) != 0))
      bytes.remove_prefix(bytes[0] == '#' ? std::min(bytes.find('\n'), bytes.size()) : 1);
    double value = 0;
    const auto [end, error] = std::from_chars(bytes.begin(), bytes.end(), value);
    if (error != std::errc() || !(std::abs(value) < INT_MAX))
      throw InvalidArgument("it is cut short or damaged");
    bytes = {end, bytes.end()};
    return value;
  };
  const cv::Size size{static_cast<int>(next_number()), static_cast<int>(next_number())};
  const double scale = next_number();
  if (size.empty() || bytes.empty() || (!is_float && (scale < 1 || scale > UINT16_MAX)))
    throw InvalidArgument("its header is damaged");
  require_within_limits(size.width, size.height);
  const int depth = is_float ? CV_32F : scale > UINT8_MAX ? CV_16U : CV_8U;
  const int channels = kind == '3' || kind == '6' || kind == 'F' ? 3 : 1;
  const size_t count = size_t{1} * size.area() * channels * (is_text ? 1 : CV_ELEM_SIZE1(depth));
  bytes.remove_prefix(bytes.size() == count + 2 && bytes.starts_with("\r\n") ? 2 : 1);
  if (bytes.size() < count) {
    throw InvalidArgument(cv::format(
        "it claims %dx%d pixels but has only %zu bytes of them, so it is cut short or damaged",
        size.width, size.height, bytes.size()));
  }

  cv::Mat pixels(size, CV_MAKETYPE(is_text ? CV_32F : depth, channels));
  if (is_text) {
    std::generate_n(pixels.ptr<float>(), count, next_number);
    pixels.convertTo(pixels, depth);
  } else {
    bytes.remove_prefix(bytes.copy(pixels.ptr<char>(), count));
    if (scale > 0) reverse_bytes(pixels);
  }
  if (is_float) cv::flip(pixels, pixels, 0);
  const double white = depth == CV_8U ? UINT8_MAX : UINT16_MAX;
  if (is_float || scale == white) return {pixels};
  return {.pixels = pixels * (white / scale), .maximum = static_cast<int>(scale)};
}

std::string encode_netpbm(const cv::Mat& pixels, int maximum) {
  const bool is_float = pixels.depth() == CV_32F;
  cv::Mat stored = pixels.clone();
  is_float ? cv::flip(stored, stored, 0) : reverse_bytes(stored);
  if (maximum == 0) maximum = pixels.depth() == CV_8U ? UINT8_MAX : UINT16_MAX;
  return cv::format("P%c\n%d %d\n%d\n",
                    std::string_view(is_float ? "fF" : "56")[pixels.channels() / 3], pixels.cols,
                    pixels.rows, is_float ? -1 : maximum)
      .append(stored.datastart, stored.dataend);
}

Frame read_exr(const std::string& path) try {
  Imf::InputFile file(path.c_str());
  const Imath::Box2i area = file.header().dataWindow();
  const Imf::ChannelList& all = file.header().channels();
  // A file with no colour has Y, or a measurement such as Z.
  std::vector<std::string> names{"R", "G", "B"};
  if (all.findChannel("R") == nullptr) {
    names.clear();
    for (auto each = all.begin(); each != all.end(); ++each) names.emplace_back(each.name());
    std::erase(names, "A");
    if (names.size() != 1) throw InvalidArgument("it has neither R, G and B nor a single channel");
  }
  if (all.findChannel("A") != nullptr) names.emplace_back("A");
  bool has_more = Imf::isMultiPart(file.version());
  for (auto each = all.begin(); each != all.end(); ++each)
    has_more = has_more || std::ranges::count(names, each.name()) == 0;
  if (has_more) warn("'" + path + "' has further parts or channels, which are left out");
  const cv::Size size(area.size().x + 1, area.size().y + 1);
  require_within_limits(size.width, size.height);
  cv::Mat pixels(size, CV_32FC(static_cast<int>(names.size())));
  Imf::FrameBuffer slices;
  for (size_t c = 0; c < names.size(); ++c) {
    slices.insert(names[c], Imf::Slice::Make(Imf::FLOAT, pixels.ptr<float>() + c, area,
                                             pixels.elemSize(), pixels.step));
  }
  file.setFrameBuffer(slices);
  file.readPixels(area.min.y, area.max.y);
  return {pixels};
} catch (const Iex::BaseExc& error) {
  throw InvalidArgument(std::string("it is cut short or damaged (") + error.what() + ")");
}

std::string encode_exr(const cv::Mat& pixels) {
  Imf::Header header(pixels.cols, pixels.rows);
  header.compression() = Imf::NO_COMPRESSION;
  Imf::FrameBuffer slices;
  for (int c = 0; c < pixels.channels(); ++c) {
    const std::string name(1, pixels.channels() == 1 ? 'Y' : "RGBA"[c]);
    header.channels().insert(name, Imf::Channel(Imf::FLOAT));
    slices.insert(name, Imf::Slice::Make(Imf::FLOAT, pixels.ptr<float>() + c, header.dataWindow(),
                                         pixels.elemSize(), pixels.step));
  }
  Imf::StdOSStream bytes;
  {  // The table of rows is written when the file closes.
    Imf::OutputFile file(bytes, header);
    file.setFrameBuffer(slices);
    file.writePixels(pixels.rows);
  }
  return bytes.str();
}

int tiff_pages(const std::string& path) {
  const auto tiff = open_tiff(path);
  return tiff ? std::max<int>(TIFFNumberOfDirectories(tiff.get()), 1) : 1;
}

std::optional<TiffArray> read_tiff_array(const std::string& path, int page) {
  const auto file = open_tiff(path);
  TIFF* const tiff = file.get();
  if (!file || TIFFSetDirectory(tiff, page) == 0) return std::nullopt;
  static const std::map<std::pair<int, int>, int> kDepths{
      {{SAMPLEFORMAT_UINT, 8}, CV_8U},     {{SAMPLEFORMAT_UINT, 10}, CV_16U},
      {{SAMPLEFORMAT_UINT, 12}, CV_16U},   {{SAMPLEFORMAT_UINT, 14}, CV_16U},
      {{SAMPLEFORMAT_UINT, 16}, CV_16U},   {{SAMPLEFORMAT_INT, 16}, CV_16S},
      {{SAMPLEFORMAT_IEEEFP, 16}, CV_16F}, {{SAMPLEFORMAT_IEEEFP, 32}, CV_32F},
      {{SAMPLEFORMAT_IEEEFP, 64}, CV_64F}};
  const auto depth =
      kDepths.find({field_of(tiff, TIFFTAG_SAMPLEFORMAT), field_of(tiff, TIFFTAG_BITSPERSAMPLE)});
  const int samples = field_of(tiff, TIFFTAG_SAMPLESPERPIXEL);
  const int planes = field_of(tiff, TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE ? samples : 1;
  const int meaning = field_of(tiff, TIFFTAG_PHOTOMETRIC);
  const cv::Size size(field_of<uint32_t>(tiff, TIFFTAG_IMAGEWIDTH),
                      field_of<uint32_t>(tiff, TIFFTAG_IMAGELENGTH));
  require_within_limits(size.width, size.height);
  TiffArray array{{}, field_of(tiff, TIFFTAG_ORIENTATION)};
  if (meaning == PHOTOMETRIC_YCBCR && field_of(tiff, TIFFTAG_COMPRESSION) != COMPRESSION_JPEG) {
    cv::Mat rgba(size, CV_8UC4);
    if (TIFFReadRGBAImageOriented(tiff, size.width, size.height, rgba.ptr<uint32_t>(),
                                  array.orientation, 1) == 0)
      throw InvalidArgument("it is cut short or damaged");
    cv::cvtColor(rgba, array.frame.pixels, cv::COLOR_RGBA2RGB);
    return array;
  }
  uint16_t extras = 0;
  const uint16_t* kinds = nullptr;
  TIFFGetField(tiff, TIFFTAG_EXTRASAMPLES, &extras, &kinds);
  if (depth == kDepths.end() || samples > 4 || (extras > 0 && kinds[0] == EXTRASAMPLE_ASSOCALPHA) ||
      (meaning != PHOTOMETRIC_MINISBLACK && meaning != PHOTOMETRIC_RGB) ||
      (planes == 1 && depth->second != CV_16F && depth->second != CV_64F &&
       depth->first.second % 8 == 0)) {
    return std::nullopt;
  }

  std::vector<cv::Mat> channels(planes);
  for (int plane = 0; plane < planes; ++plane)
    channels[plane] = read_plane(tiff, size, CV_MAKETYPE(depth->second, samples / planes), plane);
  cv::merge(channels, array.frame.pixels);
  uint32_t count = 0;
  const char* profile = nullptr;
  if (TIFFGetField(tiff, TIFFTAG_ICCPROFILE, &count, &profile) != 0)
    array.frame.profile.assign(profile, count);
  return array;
}

}  // namespace cellmat
