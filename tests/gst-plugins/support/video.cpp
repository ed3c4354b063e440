#include "gst-plugins/support/video.h"

#include <gst/cellmat/meta.h>

#include <stdexcept>
#include <utility>

namespace cellmat::testing {
namespace {

Ref<GstCaps> caps_of(const std::string& format, cellular::Size size, const std::string& fields) {
  const std::string text = "video/x-raw, framerate=25/1, format=" + format +
                           ", width=" + std::to_string(size.width) +
                           ", height=" + std::to_string(size.height) + fields;
  return adopt(gst_caps_from_string(text.c_str()));
}

GstVideoInfo info_of(const GstCaps* caps) {
  GstVideoInfo info;
  if (!gst_video_info_from_caps(&info, caps)) throw std::runtime_error("not video");
  return info;
}

GstBuffer* filled_buffer(gsize size) {
  GstBuffer* buffer = gst_buffer_new_allocate(nullptr, size, nullptr);
  gst_buffer_memset(buffer, 0, 0xA5, size);
  return buffer;
}

struct Mapped : GstVideoFrame {
  Mapped(const Video& video, GstMapFlags access) : GstVideoFrame{} {
    const GstVideoInfo layout = info_of(video.caps());
    if (!gst_video_frame_map(this, &layout, video.buffer(), access)) {
      throw std::runtime_error("cannot map");
    }
  }
  Mapped(const Mapped&) = delete;
  ~Mapped() { gst_video_frame_unmap(this); }

  // Planes and components have the same sizes in every format here.
  int rows(guint plane) const { return GST_VIDEO_FRAME_COMP_HEIGHT(this, plane); }
  int row_bytes(guint plane) const {
    const bool has_pairs = GST_VIDEO_INFO_IS_YUV(&info) && GST_VIDEO_INFO_N_PLANES(&info) == 1;
    const int component = has_pairs ? 1 : plane;
    return GST_VIDEO_FRAME_COMP_WIDTH(this, component) *
           GST_VIDEO_FRAME_COMP_PSTRIDE(this, component);
  }
  guint8* row(guint plane, int y) const {
    return static_cast<guint8*>(data[plane]) + y * info.stride[plane];
  }
};

Video blank(Ref<GstCaps> caps) {
  const gsize size = info_of(caps.get()).size;
  return {std::move(caps), adopt(filled_buffer(size))};
}

template <class T, class Read>
Pixels<T> read_meta(GstBuffer* frame, const char* name, int channels, const Read& read) {
  CellmatResult result;
  if (!cellmat_result_map(&result, frame, name))
    throw std::runtime_error(std::string("no ") + name);
  Pixels<T> values(result.width, result.height, channels);
  for (int y = 0; y < result.height; ++y) {
    for (int x = 0; x < result.width; ++x) read(&result, x, y, &values.at(x, y));
  }
  cellmat_result_unmap(&result);
  return values;
}

}  // namespace

const std::vector<std::string>& input_formats() {
  static const std::vector<std::string> formats{
      "GRAY8", "GRAY16_LE", "I420",      "YV12",      "NV12",      "Y42B",
      "Y444",  "RGB",       "BGR",       "RGBx",      "BGRx",      "xRGB",
      "xBGR",  "RGBA",      "BGRA",      "ARGB",      "ABGR",      "YUY2",
      "UYVY",  "P010_10LE", "I420_10LE", "GRAY16_BE", "RGBA64_LE", "BGRA64_LE"};
  return formats;
}

MovingScene shifted_scene(int shift, cellular::Size size, std::uint32_t seed) {
  const auto u = static_cast<float>(-shift);
  return cellular::testing::moving_scene(size, {u, 0}, {2 * u, 0}, seed);
}

Video::Video(Ref<GstCaps> caps, Ref<GstBuffer> buffer)
    : caps_(std::move(caps)), buffer_(std::move(buffer)) {}

Video::Video(const Pixels<std::uint8_t>& pixels)
    : Video(blank(
          caps_of(pixels.channels == 1 ? "GRAY8" : "RGB", {pixels.width, pixels.height}, ""))) {
  const Mapped frame(*this, GST_MAP_WRITE);
  for (int y = 0; y < pixels.height; ++y) {
    std::copy_n(&pixels.at(0, y), pixels.pitch(), frame.row(0, y));
  }
}

Video Video::as(const std::string& format, const std::string& fields) const {
  Video result = blank(caps_of(format, size(), fields));
  const Mapped from(*this, GST_MAP_READ);
  Mapped to(result, GST_MAP_WRITE);
  to.info.fps_n = from.info.fps_n;
  to.info.fps_d = from.info.fps_d;
  GstVideoConverter* converter = gst_video_converter_new(
      &from.info, &to.info,
      gst_structure_new("options", GST_VIDEO_CONVERTER_OPT_DITHER_METHOD,
                        GST_TYPE_VIDEO_DITHER_METHOD, GST_VIDEO_DITHER_NONE, nullptr));
  gst_video_converter_frame(converter, &from, &to);
  gst_video_converter_free(converter);
  return result;
}

Video Video::labelled(const std::string& fields) const {
  return {caps_of(format(), size(), fields), adopt(gst_buffer_ref(buffer()))};
}

Video Video::scattered() const {
  const Mapped from(*this, GST_MAP_READ);
  GstVideoInfo layout = from.info;
  GstBuffer* buffer = gst_buffer_new();
  for (guint plane = 0; plane < GST_VIDEO_INFO_N_PLANES(&layout); ++plane) {
    constexpr int kLead = 6;
    layout.stride[plane] += 10 + 4 * plane;
    layout.offset[plane] = gst_buffer_get_size(buffer) + kLead;
    buffer =
        gst_buffer_append(buffer, filled_buffer(kLead + layout.stride[plane] * from.rows(plane)));
  }
  gst_buffer_add_video_meta_full(buffer, GST_VIDEO_FRAME_FLAG_NONE, GST_VIDEO_INFO_FORMAT(&layout),
                                 layout.width, layout.height, GST_VIDEO_INFO_N_PLANES(&layout),
                                 layout.offset, layout.stride);
  Video result(adopt(gst_caps_ref(caps())), adopt(buffer));
  const Mapped to(result, GST_MAP_WRITE);
  for (guint plane = 0; plane < GST_VIDEO_INFO_N_PLANES(&layout); ++plane) {
    for (int y = 0; y < from.rows(plane); ++y) {
      std::copy_n(from.row(plane, y), from.info.stride[plane], to.row(plane, y));
    }
  }
  return result;
}

std::string Video::format() const {
  const char* format = gst_structure_get_string(gst_caps_get_structure(caps(), 0), "format");
  return format ? format : "";
}

cellular::Size Video::size() const {
  cellular::Size size{};
  gst_structure_get(gst_caps_get_structure(caps(), 0), "width", G_TYPE_INT, &size.width, "height",
                    G_TYPE_INT, &size.height, nullptr);
  return size;
}

Bytes Video::bytes() const {
  Bytes bytes;
  if (format().empty()) {
    bytes.resize(gst_buffer_get_size(buffer()));
    gst_buffer_extract(buffer(), 0, bytes.data(), bytes.size());
    return bytes;
  }
  const Mapped frame(*this, GST_MAP_READ);
  for (guint plane = 0; plane < GST_VIDEO_FRAME_N_PLANES(&frame); ++plane) {
    for (int y = 0; y < frame.rows(plane); ++y) {
      bytes.insert(bytes.end(), frame.row(plane, y), frame.row(plane, y) + frame.row_bytes(plane));
    }
  }
  for (const char* name : {CELLMAT_LABELS_META, CELLMAT_DISPARITY_META, CELLMAT_FLOW_META}) {
    CellmatResult result;
    if (!cellmat_result_map(&result, buffer(), name)) continue;
    bytes.insert(bytes.end(), result.data, result.data + result.height * result.stride);
    cellmat_result_unmap(&result);
  }
  return bytes;
}

Pixels<std::uint16_t> Video::component(int index) const {
  const Mapped frame(*this, GST_MAP_READ);
  const bool wide = GST_VIDEO_FRAME_COMP_DEPTH(&frame, index) > 8;
  // GStreamer 1.22 puts P010's V one byte after its U.
  const guint misplaced = wide ? GST_VIDEO_FRAME_COMP_POFFSET(&frame, index) % 2 : 0;
  const bool little = GST_VIDEO_FORMAT_INFO_IS_LE(frame.info.finfo);
  Pixels<std::uint16_t> values(GST_VIDEO_FRAME_COMP_WIDTH(&frame, index),
                               GST_VIDEO_FRAME_COMP_HEIGHT(&frame, index));
  for (int y = 0; y < values.height; ++y) {
    for (int x = 0; x < values.width; ++x) {
      const guint8* at = GST_VIDEO_FRAME_COMP_DATA(&frame, index) + misplaced +
                         y * GST_VIDEO_FRAME_COMP_STRIDE(&frame, index) +
                         x * GST_VIDEO_FRAME_COMP_PSTRIDE(&frame, index);
      values.at(x, y) = wide ? at[little ? 1 : 0] << 8 | at[little ? 0 : 1] : at[0];
    }
  }
  return values;
}

Pixels<std::uint8_t> Video::rgb() const {
  Pixels<std::uint8_t> pixels(size().width, size().height, 3);
  pixels.values = as("RGB").bytes();
  return pixels;
}

Pixels<cellular::FlowVector> Video::flow() const {
  Pixels<cellular::FlowVector> flow(size().width, size().height);
  const gsize expected = flow.pitch() * flow.height;
  if (gst_buffer_get_size(buffer()) != expected) throw std::runtime_error("not unpadded flow");
  gst_buffer_extract(buffer(), 0, flow.values.data(), expected);
  return flow;
}

const GstStructure* Video::meta(const char* name) const {
  GstCustomMeta* found = gst_buffer_get_custom_meta(buffer(), name);
  return found ? gst_custom_meta_get_structure(found) : nullptr;
}

Pixels<std::int32_t> Video::meta_labels() const {
  return read_meta<std::int32_t>(
      buffer(), CELLMAT_LABELS_META, 1,
      [](auto* result, int x, int y, auto* to) { *to = cellmat_label_at(result, x, y); });
}

Pixels<float> Video::meta_disparity() const {
  return read_meta<float>(
      buffer(), CELLMAT_DISPARITY_META, 1,
      [](auto* result, int x, int y, auto* to) { *to = cellmat_disparity_at(result, x, y); });
}

Pixels<std::uint8_t> Video::meta_confidence() const {
  return read_meta<std::uint8_t>(
      buffer(), CELLMAT_CONFIDENCE_META, 1,
      [](auto* result, int x, int y, auto* to) { *to = cellmat_confidence_at(result, x, y); });
}

Pixels<float> Video::meta_depth() const {
  return read_meta<float>(
      buffer(), CELLMAT_DEPTH_META, 1,
      [](auto* result, int x, int y, auto* to) { *to = cellmat_depth_at(result, x, y); });
}

Pixels<float> Video::meta_flow() const {
  return read_meta<float>(buffer(), CELLMAT_FLOW_META, 2, [](auto* result, int x, int y, auto* to) {
    std::copy_n(cellmat_flow_at(result, x, y), 2, to);
  });
}

std::string field_of(const GstStructure* fields, const char* name) {
  const GValue* value = fields ? gst_structure_get_value(fields, name) : nullptr;
  return value ? adopt(gst_value_serialize(value)).get() : "(absent)";
}

Video noise_in(const std::string& format, std::uint32_t seed, const std::string& fields) {
  Video video = blank(caps_of(format, kSize, fields));
  const auto size = static_cast<int>(gst_buffer_get_size(video.buffer()));
  gst_buffer_fill(video.buffer(), 0,
                  cellular::testing::noise<std::uint8_t>({size, 1}, 1, seed).values.data(), size);
  return video;
}

}  // namespace cellmat::testing
