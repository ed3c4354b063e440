#include "files/image_files.h"

#include <fcntl.h>

#include <cstring>
#include <filesystem>
#include <map>
#include <opencv2/imgproc.hpp>
#include <set>
#include <vips/vips8>

#include "files/ffmpeg.h"
#include "files/number_arrays.h"
#include "files/old_vips.h"
#include "report/messages.h"

namespace cellmat {
namespace {

using cellular::InvalidArgument;
using vips::VImage;

// Its other loaders draw documents, or take any text for a table. Radiance's would read any file to
// the end of its first line, however far that is.
const std::set<std::string> kLoaders{"gif", "heif", "jp2k", "jpeg", "jxl", "png", "tiff", "webp"};

struct Format {
  std::string depths;    // Of 8, 16 and 32 bits: b, w and f.
  std::string channels;  // Grey becomes colour where only that is listed.
  std::string encoder;   // Options for libvips, FFmpeg's name, "exr", or none for Netpbm's.

  bool is_heif() const { return encoder.starts_with(".avif") || encoder.starts_with(".heic"); }
};
const Format kJpeg{"b", "13", ".jpg[Q=95]"};
const Format kTiff{"bwf", "1234", ".tif[compression=deflate,predictor=none]"};
const std::map<std::string, Format> kFormats{
    {".png", {"bw", "1234", ".png[compression=1,filter=sub]"}},
    {".jpg", kJpeg},
    {".jpeg", kJpeg},
    {".jpe", kJpeg},
    {".tif", kTiff},
    {".tiff", kTiff},
    {".webp", {"b", "34", ".webp[lossless,effort=1]"}},
    {".avif", {"bw", "34", ".avif[Q=95,effort=2,compression=av1]"}},
    {".heic", {"bw", "34", ".heic[Q=95]"}},
    {".gif", {"b", "34", ".gif[dither=0]"}},
    {".jp2", {"bw", "1234", ".jp2[lossless]"}},
    {".hdr", {"f", "3", ".hdr"}},
    {".exr", {"f", "134", "exr"}},
    {".bmp", {"b", "134", "bmp"}},
    {".dib", {"b", "134", "bmp"}},
    {".tga", {"b", "134", "targa"}},
    {".sr", {"b", "13", "sunrast"}},
    {".ras", {"b", "13", "sunrast"}},
    {".pam", {"bw", "1234", "pam"}},
    {".pgm", {"bw", "1", ""}},
    {".ppm", {"bw", "3", ""}},
    {".pnm", {"bw", "13", ""}},
    {".pfm", {"f", "13", ""}},
    {".pbm", {"", "", ""}}};

void start_vips() {
  [[maybe_unused]] static const bool is_started = [] {
    // It warns of what does not matter, such as a tag that it does not know.
    g_log_set_handler(
        "VIPS", G_LOG_LEVEL_MASK, [](auto...) {}, nullptr);
    if (VIPS_INIT("cellmat") != 0) throw InvalidArgument("libvips does not start");
    vips_cache_set_max(0);
    vips_concurrency_set(1);  // With several threads, it can lose the error of a cut file.
    return true;
  }();
}

InvalidArgument failure(const std::string& what) {
  const std::string causes = vips_error_buffer();
  vips_error_clear();
  return InvalidArgument(what + " (" + causes.substr(0, causes.find('\n')) + ")");
}

VImage open(std::string_view bytes, int page) {
  return VImage::new_from_buffer(
      bytes.data(), bytes.size(), page > 0 ? cv::format("page=%d", page).c_str() : "",
      VImage::option()->set("access", VIPS_ACCESS_SEQUENTIAL)->set("fail_on", VIPS_FAIL_ON_ERROR));
}

// It shares their memory.
VImage view_of(const cv::Mat& pixels) {
  constexpr std::array kBands{VIPS_FORMAT_UCHAR, VIPS_FORMAT_USHORT, VIPS_FORMAT_FLOAT};
  return VImage::new_from_memory(pixels.data, pixels.total() * pixels.elemSize(), pixels.cols,
                                 pixels.rows, pixels.channels(), kBands[pixels.elemSize1() / 2]);
}

// Grey or RGB, either perhaps with alpha.
VImage in_plain_colours(VImage image) {
  if (image.coding() == VIPS_CODING_RAD) return image.rad2float();
  const VipsInterpretation space = image.interpretation();
  if (space == VIPS_INTERPRETATION_LAB || space == VIPS_INTERPRETATION_LABQ ||
      space == VIPS_INTERPRETATION_LABS)
    return image.colourspace(VIPS_INTERPRETATION_sRGB);
  if (space != VIPS_INTERPRETATION_CMYK) return image;
  if (image.get_typeof(VIPS_META_ICC_NAME) != 0)
    return image.icc_transform("srgb", VImage::option()->set("embedded", true));
  const VImage light = image.invert();
  const VImage colours = light.extract_band(0, VImage::option()->set("n", 3)) * light[3] /
                         (image.format() == VIPS_FORMAT_UCHAR ? UINT8_MAX : UINT16_MAX);
  return (colours + 0.5).cast(image.format());
}

Frame decode(VImage image) {
  image = in_plain_colours(image);
  const int depth = image.format() == VIPS_FORMAT_UCHAR    ? CV_8U
                    : image.format() == VIPS_FORMAT_USHORT ? CV_16U
                                                           : CV_32F;
  Frame frame{cv::Mat(image.height(), image.width(), CV_MAKETYPE(depth, image.bands()))};
  if (image.xres() > 1) frame.pixels_per_mm = image.xres();
  const VImage memory = view_of(frame.pixels);
  image.cast(memory.format()).write(memory);
  if (std::strstr(vips_error_buffer(), "premature end") != nullptr) throw vips::VError();
  if (size_t count = 0; image.get_typeof(VIPS_META_ICC_NAME) != 0) {
    const auto* const profile =
        static_cast<const char*>(image.get_blob(VIPS_META_ICC_NAME, &count));
    frame.profile.assign(profile, count);
  }
  return frame;
}

// Either way between RGB and BGR.
cv::Mat swapped(const cv::Mat& pixels) {
  if (pixels.channels() < 3) return pixels;
  cv::Mat result;
  cv::cvtColor(pixels, result, pixels.channels() == 3 ? cv::COLOR_RGB2BGR : cv::COLOR_RGBA2BGRA);
  return result;
}

// From RGB as it is stored, with EXIF's orientation.
Frame upright(Frame frame, int orientation) {
  cv::Mat& pixels = frame.pixels;
  if (pixels.channels() > 4)
    throw InvalidArgument(cv::format("it has %d channels; the limit is 4", pixels.channels()));
  if (orientation > 4) pixels = pixels.t();
  if (orientation % 4 == 2 || orientation % 4 == 3) cv::flip(pixels, pixels, 1);
  if (orientation > 0 && orientation % 4 % 3 == 0) cv::flip(pixels, pixels, 0);
  pixels = swapped(pixels);
  return frame;
}

const Format& format_for(const std::string& path, int type) {
  const auto found = kFormats.find(extension_of(path));
  if (found == kFormats.end()) throw InvalidArgument("its extension names no image format");
  const Format& format = found->second;
  const int channels = CV_MAT_CN(type);
  const auto holds = [&](int count) {
    return format.channels.find('0' + count) != std::string::npos;
  };
  const char depth = "bw f"[CV_ELEM_SIZE1(type) - 1];
  if (kIsOldVips && depth == 'w' && format.is_heif())
    throw InvalidArgument("libvips before 8.13 cannot write it with more than 8 bits; try .png");
  if (format.depths.find(depth) != std::string::npos && (holds(channels) || holds(channels + 2)))
    return format;
  throw InvalidArgument(cv::format("its format cannot hold %d bits with %d channel(s); try %s",
                                   8 * CV_ELEM_SIZE1(type), channels,
                                   depth == 'f' ? ".tiff" : ".png"));
}

}  // namespace

ImageFile::ImageFile(const std::string& path) : path_(path) {
  start_vips();
  const int file = ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (file < 0) throw InvalidArgument(std::generic_category().message(errno));
  source_.reset(vips_source_new_from_descriptor(file), g_object_unref);
  close(file);
  for (const std::string& format : kLoaders) {
    if (vips_foreign_is_a_source((format + "load_source").c_str(), source_.get())) format_ = format;
  }
  const auto* const start = reinterpret_cast<const char*>(vips_source_sniff(source_.get(), 4));
  const std::string_view magic(start, start != nullptr ? 4 : 0);
  if (magic.starts_with('P') && std::strchr("2356fF", magic[1]) != nullptr &&
      std::isspace(magic[2]) != 0)
    format_ = "netpbm";
  if (magic == "#?RA") format_ = "rad";
  if (magic == "v/1\x01" && std::filesystem::is_regular_file(path)) format_ = "exr";
  vips_error_clear();
}

// A photograph may have further JPEGs behind it, such as a preview or a depth map.
bool ImageFile::may_be_video() const {
  return format_ == "gif" || format_ == "png" || (format_ == "jpeg" && !has_image_extension(path_));
}

bool ImageFile::holds_only_pixels() const try {
  if (format_ != "png" && format_ != "jpeg" && format_ != "webp")
    return format_.empty() || format_ == "netpbm";
  const VImage image = open(bytes(), 0);
  // MPF lists the further pictures in a JPEG. libvips 8.12 overlooks a PNG's eXIf.
  return image.get_typeof(VIPS_META_EXIF_NAME) == 0 && image.get_typeof(VIPS_META_XMP_NAME) == 0 &&
         image.get_typeof(VIPS_META_IPTC_NAME) == 0 &&
         bytes().find(std::string("MPF") + '\0') == std::string::npos &&
         bytes().find("eXIf") == std::string::npos;
} catch (const vips::VError&) {
  return false;
}

int ImageFile::count_pages() try {
  if (format_ == "netpbm") {
    for (std::string_view rest = bytes(); rest.starts_with('P'); parse_netpbm(rest))
      netpbm_pages_.push_back(rest);
    return std::ssize(netpbm_pages_);
  }
  if (format_ == "tiff") return tiff_pages(path_);
  // FFmpeg 6.1 finds only one frame in a GIF that has no delays.
  return format_ == "webp" || format_ == "heif" || format_ == "gif"
             ? vips_image_get_n_pages(open(bytes(), 0).get_image())
             : 1;
} catch (const vips::VError&) {
  return 1;  // Reading it will say what is wrong.
}

Frame ImageFile::read(int page) const try {
  if (format_ == "netpbm") {
    std::string_view rest = netpbm_pages_.at(page);
    return upright(parse_netpbm(rest), 1);
  }
  if (format_ == "exr") return upright(read_exr(path_), 1);
  if (auto array = format_ == "tiff" ? read_tiff_array(path_, page) : std::nullopt)
    return upright(std::move(array->frame), array->orientation);

  if (kIsOldVips && format_ == "heif" && page == 0 && bits_of_heif(bytes()) > 8)
    warn("'" + path_ + "' is read with only 8 bits, because libvips is older than 8.13");

  // Cameras often leave out a JPEG's end marker. If more is missing, libjpeg will complain of that.
  const std::string jpeg = format_ == "jpeg" ? std::string(bytes()) + "\xFF\xD9" : "";
  const VImage image = open(jpeg.empty() ? bytes() : jpeg, page);
  require_within_limits(image.width(), image.height());
  // These formats cannot pack so many pixels into a byte: a PNG holds half as many.
  if ((format_ == "png" || format_ == "jpeg") &&
      VIPS_IMAGE_N_PELS(image.get_image()) > std::max<size_t>(bytes().size() << 14, 1 << 22)) {
    throw InvalidArgument(cv::format("it claims %dx%d pixels but has only %zu bytes", image.width(),
                                     image.height(), bytes().size()));
  }
  Frame frame = decode(image);
  if (kIsOldVips && format_ == "jp2k") frame.pixels *= 1 << spare_bits_of_jp2(bytes());
  return upright(std::move(frame), kIsOldVips && (format_ == "png" || format_ == "webp")
                                       ? orientation_in(bytes(), format_ == "png" ? "eXIf" : "EXIF")
                                       : vips_image_get_orientation(image.get_image()));
} catch (const vips::VError&) {
  throw failure("it is cut short or damaged, or of a kind that is not supported");
}

std::string_view ImageFile::bytes() const {
  size_t count = 0;
  const void* const start = vips_source_map(source_.get(), &count);
  if (start == nullptr) throw failure("it cannot be mapped");
  return {static_cast<const char*>(start), count};
}

bool has_image_extension(const std::string& path) { return kFormats.contains(extension_of(path)); }

void require_image_format(const std::string& path, int type) { format_for(path, type); }

std::string encode_image(const std::string& path, const Frame& image) try {
  start_vips();
  cv::Mat pixels = image.pixels;
  const Format& format = format_for(path, pixels.type());
  const bool needs_colour = format.channels.find('0' + pixels.channels()) == std::string::npos;
  if (format.encoder.empty()) pixels = image.numbers();
  if (needs_colour) {
    std::vector<cv::Mat> channels;
    cv::split(pixels, channels);
    channels.insert(channels.begin(), 2, cv::Mat(channels[0]));
    cv::merge(channels, pixels);
  }
  if (format.encoder.empty()) return encode_netpbm(swapped(pixels), image.maximum);
  if (format.encoder == "exr") return encode_exr(swapped(pixels));
  if (!format.encoder.starts_with('.')) return encode_still(format.encoder, pixels);

  pixels = swapped(pixels);
  VImage memory = view_of(pixels);
  constexpr std::array kSpaces{VIPS_INTERPRETATION_B_W, VIPS_INTERPRETATION_sRGB,
                               VIPS_INTERPRETATION_GREY16, VIPS_INTERPRETATION_RGB16};
  memory.get_image()->Type = kSpaces[(pixels.depth() == CV_16U ? 2 : 0) + pixels.channels() / 3];
  memory.get_image()->Xres = memory.get_image()->Yres = image.pixels_per_mm;
  const bool has_profile = !image.profile.empty() && !needs_colour;
  if (has_profile) {
    memory.set(VIPS_META_ICC_NAME, nullptr, const_cast<char*>(image.profile.data()),
               image.profile.size());
  }
  void* start = nullptr;
  size_t count = 0;
  vips::VOption* const options = VImage::option()->set("strip", !has_profile);
  if (format.is_heif()) options->set("bitdepth", pixels.depth() == CV_8U ? 8 : 12);
  memory.write_to_buffer(format.encoder.c_str(), &start, &count, options);
  const std::unique_ptr<void, decltype(&g_free)> owner(start, g_free);
  return {static_cast<const char*>(start), count};
} catch (const vips::VError&) {
  if (std::strstr(vips_error_buffer(), "Unsupported compression") != nullptr)
    throw failure("libheif's encoder plugin for its format is not installed");
  throw failure(cv::format("its format cannot hold these %dx%d pixels; try .png", image.pixels.cols,
                           image.pixels.rows));
}

}  // namespace cellmat
