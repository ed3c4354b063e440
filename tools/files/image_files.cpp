#include "files/image_files.h"

#include <fcntl.h>
#include <vips/vips.h>

#include <cstring>
#include <filesystem>
#include <map>
#include <opencv2/imgproc.hpp>
#include <set>

#include "files/ffmpeg.h"
#include "files/number_arrays.h"

namespace cellmat {
namespace {

using cellular::InvalidArgument;
using Image = std::unique_ptr<VipsImage, decltype(&g_object_unref)>;

// Its other loaders draw documents, or take any text for a table.
const std::set<std::string> kLoaders{"gif", "heif", "jp2k", "jpeg", "jxl",
                                     "png", "ppm",  "rad",  "tiff", "webp"};

struct Format {
  std::string depths;    // Of 8, 16 and 32 bits: b, w and f.
  std::string channels;  // Grey becomes colour where only that is listed.
  std::string encoder;   // Options for libvips, FFmpeg's name, or neither for Netpbm's.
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
    {".avif", {"b", "34", ".avif[Q=95,effort=2,compression=av1,bitdepth=8]"}},
    {".heic", {"b", "34", ".heic[Q=95,bitdepth=8]"}},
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

[[noreturn]] void fail(const std::string& what) {
  const std::string causes = vips_error_buffer();
  vips_error_clear();
  throw InvalidArgument(what + " (" + causes.substr(0, causes.find('\n')) + ")");
}

template <class Operation, class... Arguments>
Image made_by(Operation operation, const Image& input, Arguments... arguments) {
  VipsImage* output = nullptr;
  if (operation(input.get(), &output, arguments..., nullptr) != 0) fail("it cannot be converted");
  return {output, g_object_unref};
}

Image open(VipsSource* source, int page) {
  const std::string options = page > 0 ? cv::format("page=%d", page) : "";
  Image image(vips_image_new_from_source(source, options.c_str(), "access", VIPS_ACCESS_SEQUENTIAL,
                                         "fail_on", VIPS_FAIL_ON_ERROR, nullptr),
              g_object_unref);
  if (!image) fail("it is damaged, or of a kind that is not supported");
  return image;
}

std::string profile_of(const Image& image) {
  const void* bytes = nullptr;
  size_t count = 0;
  if (vips_image_get_typeof(image.get(), VIPS_META_ICC_NAME) != 0)
    vips_image_get_blob(image.get(), VIPS_META_ICC_NAME, &bytes, &count);
  return {static_cast<const char*>(bytes), count};
}

cv::Mat pixels_of(Image image) {
  if (image->BandFmt != VIPS_FORMAT_UCHAR && image->BandFmt != VIPS_FORMAT_USHORT)
    image = made_by(vips_cast, image, VIPS_FORMAT_FLOAT);
  const auto bytes = VIPS_IMAGE_SIZEOF_ELEMENT(image);
  cv::Mat pixels(image->Ysize, image->Xsize,
                 CV_MAKETYPE(bytes == 1   ? CV_8U
                             : bytes == 2 ? CV_16U
                                          : CV_32F,
                             image->Bands));
  const Image memory(
      vips_image_new_from_memory(pixels.data, pixels.total() * pixels.elemSize(), pixels.cols,
                                 pixels.rows, image->Bands, image->BandFmt),
      g_object_unref);
  if (vips_image_write(image.get(), memory.get()) != 0 ||
      std::strstr(vips_error_buffer(), "premature end") != nullptr)
    fail("it is cut short or damaged");
  return pixels;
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
  if (const char* const loader = vips_foreign_find_load_source(source_.get())) {
    const std::string name = vips_nickname_find(g_type_from_name(loader));
    if (const std::string format = name.substr(0, name.find("load")); kLoaders.contains(format))
      format_ = format;
  }
  const auto* const start = reinterpret_cast<const char*>(vips_source_sniff(source_.get(), 4));
  const std::string_view magic(start, start != nullptr ? 4 : 0);
  if (magic.starts_with("P1") || magic.starts_with("P4")) format_.clear();  // A PBM is FFmpeg's.
  if (magic == "v/1\x01" && std::filesystem::is_regular_file(path)) format_ = "exr";
  vips_error_clear();
}

// A photograph may have further JPEGs behind it, such as a preview or a depth map.
bool ImageFile::may_be_video() const {
  return format_ == "gif" || format_ == "png" || (format_ == "jpeg" && !has_image_extension(path_));
}

int ImageFile::pages() const {
  if (format_ == "tiff") return tiff_pages(path_);
  return format_ == "webp" || format_ == "heif"
             ? vips_image_get_n_pages(open(source_.get(), 0).get())
             : 1;
}

Frame ImageFile::read(int page) const {
  if (format_ == "ppm") return upright(parse_netpbm(bytes()), 1);
  if (format_ == "exr") return upright(read_exr(path_), 1);
  if (auto array = format_ == "tiff" ? read_tiff_array(path_, page) : std::nullopt)
    return upright(std::move(array->frame), array->orientation);

  // Cameras often leave out a JPEG's end marker. If more is missing, libjpeg will complain of that.
  const std::string jpeg = format_ == "jpeg" ? std::string(bytes()) + "\xFF\xD9" : "";
  const std::shared_ptr<VipsSource> source =
      jpeg.empty() ? source_
                   : std::shared_ptr<VipsSource>(
                         vips_source_new_from_memory(jpeg.data(), jpeg.size()), g_object_unref);
  Image image = open(source.get(), page);
  require_within_limits(image->Xsize, image->Ysize);
  // These formats cannot pack so many pixels into a byte: a PNG holds half as many.
  if ((format_ == "png" || format_ == "jpeg") &&
      VIPS_IMAGE_N_PELS(image) > std::max<size_t>(bytes().size() << 14, 1 << 22)) {
    throw InvalidArgument(cv::format("it claims %dx%d pixels but has only %zu bytes", image->Xsize,
                                     image->Ysize, bytes().size()));
  }
  Frame frame{.profile = profile_of(image)};
  const int orientation = vips_image_get_orientation(image.get());

  const bool has_inks = image->Type == VIPS_INTERPRETATION_CMYK;
  if (image->Coding == VIPS_CODING_RAD) image = made_by(vips_rad2float, image);
  if (has_inks && !frame.profile.empty()) {
    image = made_by(vips_icc_transform, image, "srgb", "embedded", TRUE);
    frame.profile.clear();
  } else if (image->Type == VIPS_INTERPRETATION_LAB || image->Type == VIPS_INTERPRETATION_LABQ ||
             image->Type == VIPS_INTERPRETATION_LABS) {
    image = made_by(vips_colourspace, image, VIPS_INTERPRETATION_sRGB);
  }
  const bool has_plain_inks = image->Type == VIPS_INTERPRETATION_CMYK;
  cv::Mat& pixels = frame.pixels = pixels_of(std::move(image));
  const double white = pixels.depth() == CV_8U ? UINT8_MAX : UINT16_MAX;
  if (has_plain_inks) {
    std::vector<cv::Mat> inks;
    cv::split(pixels, inks);
    for (int c = 0; c < 3; ++c) inks[c] = (white - inks[c]).mul(white - inks[3], 1 / white);
    inks.erase(inks.begin() + 3);
    cv::merge(inks, pixels);
  }
  return upright(std::move(frame), orientation);
}

std::string_view ImageFile::bytes() const {
  size_t count = 0;
  const void* const start = vips_source_map(source_.get(), &count);
  if (start == nullptr) fail("it cannot be mapped");
  return {static_cast<const char*>(start), count};
}

bool has_image_extension(const std::string& path) { return kFormats.contains(extension_of(path)); }

void require_image_format(const std::string& path, int type) { format_for(path, type); }

std::string encode_image(const std::string& path, const Frame& image) {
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
  if (!format.encoder.starts_with('.')) return encode_still(format.encoder, pixels);

  pixels = swapped(pixels);
  const bool is_deep = pixels.depth() == CV_16U;
  const Image memory(vips_image_new_from_memory(pixels.data, pixels.total() * pixels.elemSize(),
                                                pixels.cols, pixels.rows, pixels.channels(),
                                                pixels.depth() == CV_8U ? VIPS_FORMAT_UCHAR
                                                : is_deep               ? VIPS_FORMAT_USHORT
                                                                        : VIPS_FORMAT_FLOAT),
                     g_object_unref);
  memory->Type = pixels.channels() < 3
                     ? (is_deep ? VIPS_INTERPRETATION_GREY16 : VIPS_INTERPRETATION_B_W)
                     : (is_deep ? VIPS_INTERPRETATION_RGB16 : VIPS_INTERPRETATION_sRGB);
  if (!image.profile.empty() && !needs_colour)
    vips_image_set_blob_copy(memory.get(), VIPS_META_ICC_NAME, image.profile.data(),
                             image.profile.size());
  void* start = nullptr;
  size_t count = 0;
  if (vips_image_write_to_buffer(memory.get(), format.encoder.c_str(), &start, &count, "strip",
                                 image.profile.empty() ? TRUE : FALSE, nullptr) != 0) {
    fail(cv::format("its format cannot hold these %dx%d pixels; try .png", pixels.cols,
                    pixels.rows));
  }
  const std::unique_ptr<void, decltype(&g_free)> owner(start, g_free);
  return {static_cast<const char*>(start), count};
}

}  // namespace cellmat
