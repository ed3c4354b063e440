#include "common/caps.h"

#include "cellular/flow.h"
#include "common/gpu.h"

namespace cellmat {
namespace {

using cellular::PixelFormat;

constexpr const char* kFlowMediaType = "video/x-optical-flow";

// GStreamer 1.22 has no grey, deep RGB, xRGB or xBGR there, and copies some formats wrongly at odd
// sizes.
enum class InCuda { never, at_even_sizes, always };

struct Format {
  GstVideoFormat gstreamer;
  PixelFormat core;
  InCuda in_cuda = InCuda::always;
};

static_assert(G_BYTE_ORDER == G_LITTLE_ENDIAN, "The core reads 16 bits in the machine's order");

// In order of preference. The core draws pictures in the 8-bit RGB ones.
constexpr Format kFormats[] = {
    {GST_VIDEO_FORMAT_I420, PixelFormat::yuv420, InCuda::at_even_sizes},
    {GST_VIDEO_FORMAT_YV12, PixelFormat::yuv420, InCuda::at_even_sizes},
    {GST_VIDEO_FORMAT_NV12, PixelFormat::nv12},
    {GST_VIDEO_FORMAT_Y42B, PixelFormat::yuv422},
    {GST_VIDEO_FORMAT_Y444, PixelFormat::yuv444},
    {GST_VIDEO_FORMAT_BGRx, PixelFormat::bgrx},
    {GST_VIDEO_FORMAT_RGBx, PixelFormat::rgbx},
    {GST_VIDEO_FORMAT_xRGB, PixelFormat::xrgb, InCuda::never},
    {GST_VIDEO_FORMAT_xBGR, PixelFormat::xbgr, InCuda::never},
    {GST_VIDEO_FORMAT_BGRA, PixelFormat::bgrx},
    {GST_VIDEO_FORMAT_RGBA, PixelFormat::rgbx},
    {GST_VIDEO_FORMAT_ARGB, PixelFormat::xrgb},
    {GST_VIDEO_FORMAT_ABGR, PixelFormat::xbgr},
    {GST_VIDEO_FORMAT_RGB, PixelFormat::rgb},
    {GST_VIDEO_FORMAT_BGR, PixelFormat::bgr},
    {GST_VIDEO_FORMAT_GRAY8, PixelFormat::gray8, InCuda::never},
    {GST_VIDEO_FORMAT_GRAY16_LE, PixelFormat::gray16, InCuda::never},
    {GST_VIDEO_FORMAT_GRAY16_BE, PixelFormat::gray16_be, InCuda::never},
    {GST_VIDEO_FORMAT_YUY2, PixelFormat::yuyv, InCuda::at_even_sizes},
    {GST_VIDEO_FORMAT_UYVY, PixelFormat::uyvy, InCuda::at_even_sizes},
    {GST_VIDEO_FORMAT_P010_10LE, PixelFormat::p010},
    {GST_VIDEO_FORMAT_I420_10LE, PixelFormat::yuv420_10, InCuda::at_even_sizes},
    {GST_VIDEO_FORMAT_RGBA64_LE, PixelFormat::rgbx16, InCuda::never},
    {GST_VIDEO_FORMAT_BGRA64_LE, PixelFormat::bgrx16, InCuda::never}};

std::string any_geometry(int step = 1) {
  const std::string side = "(int)[" + std::to_string(step) + ", " +
                           std::to_string(cellular::kMaxImageSide / step * step) + ", " +
                           std::to_string(step) + "]";
  return ", width=" + side + ", height=" + side + ", framerate=" GST_VIDEO_FPS_RANGE;
}

enum class Use { any, picture };

// With commas between.
std::string format_names(Use use, std::optional<InCuda> only = {}) {
  std::string names;
  for (const Format& each : kFormats) {
    const GstVideoFormatInfo* info = gst_video_format_get_info(each.gstreamer);
    const bool is_picture = GST_VIDEO_FORMAT_INFO_IS_RGB(info) && info->bits == 8;
    if ((use == Use::picture && !is_picture) || (only && each.in_cuda != only)) continue;
    names += std::string(names.empty() ? "" : ",") + info->name;
  }
  return names;
}

std::string with_formats(const std::string& names, int step = 1) {
  return ", format=(string){" + names + "}" + any_geometry(step);
}

Ref<GstCaps> caps_from(const std::string& text) {
  return adopt(gst_caps_from_string(text.c_str()));
}

// In both kinds of memory.
Ref<GstCaps> video_caps(Use use, const std::string& more = "") {
  std::string caps = "video/x-raw" + with_formats(format_names(use)) + more;
  for (const InCuda kind : {InCuda::always, InCuda::at_even_sizes}) {
    const std::string names = format_names(use, kind);
    if (!has_cuda_memory() || names.empty()) continue;
    caps.append("; video/x-raw(").append(kCudaMemory).append(")");
    caps.append(with_formats(names, kind == InCuda::always ? 1 : 2)).append(more);
  }
  return caps_from(caps);
}

bool is_in_cuda_memory(const GstCapsFeatures* features) {
  return !gst_caps_features_is_any(features) && gst_caps_features_contains(features, kCudaMemory);
}

[[noreturn]] void reject(const GstCaps* caps) {
  throw Failure(GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT,
                "incomplete or oversized caps: " + text_of(caps));
}

}  // namespace

PixelFormat pixel_format_of(GstVideoFormat format) {
  for (const Format& each : kFormats) {
    if (each.gstreamer == format) return each.core;
  }
  throw Failure(GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT,
                std::string("unsupported format ") + gst_video_format_to_string(format));
}

Ref<GstCaps> any_video_caps() { return video_caps(Use::any); }
Ref<GstCaps> input_caps() {
  return video_caps(Use::any, ", interlace-mode={progressive, interleaved, mixed}");
}
// A compositor that has seen `interlace-mode` on one pad refuses caps without it on another.
Ref<GstCaps> picture_caps() { return video_caps(Use::picture, ", interlace-mode=progressive"); }
Ref<GstCaps> gray8_caps() { return caps_from("video/x-raw" + with_formats("GRAY8")); }
Ref<GstCaps> gray16_caps() {
  return caps_from("video/x-raw" + with_formats("GRAY16_LE,GRAY16_BE"));
}
Ref<GstCaps> flow_caps() { return caps_from(kFlowMediaType + any_geometry()); }

Ref<GstCaps> with_geometry_of(const GstCaps* source, Ref<GstCaps> formats) {
  if (gst_caps_is_any(source)) return formats;
  const char* media_type = gst_structure_get_name(gst_caps_get_structure(formats.get(), 0));
  Ref<GstCaps> geometries = adopt(gst_caps_new_empty());
  for (guint i = 0; i < gst_caps_get_size(source); ++i) {
    GstStructure* geometry = gst_structure_new_empty(media_type);
    for (const char* field : {"width", "height", "framerate", "pixel-aspect-ratio"}) {
      const GValue* value = gst_structure_get_value(gst_caps_get_structure(source, i), field);
      if (value) gst_structure_set_value(geometry, field, value);
    }
    geometries.reset(
        gst_caps_merge_structure_full(geometries.release(), geometry, gst_caps_features_new_any()));
  }
  return filtered(std::move(geometries), formats.get());
}

GstCaps* caps_in(GstEvent* event) {
  GstCaps* caps = nullptr;
  if (GST_EVENT_TYPE(event) == GST_EVENT_CAPS) gst_event_parse_caps(event, &caps);
  return caps;
}

Ref<GstCaps> filtered(Ref<GstCaps> caps, GstCaps* filter) {
  if (!filter) return caps;
  return adopt(gst_caps_intersect_full(filter, caps.get(), GST_CAPS_INTERSECT_FIRST));
}

Failure refusal_of(const GstCaps* offered) {
  return {GST_CORE_ERROR, GST_CORE_ERROR_NEGOTIATION,
          "downstream does not take " + text_of(offered)};
}

bool is_in_cuda_memory(const GstCaps* caps) {
  return is_in_cuda_memory(gst_caps_get_features(caps, 0));
}

Ref<GstCaps> part_in_memory(const GstCaps* caps, bool in_cuda_memory) {
  Ref<GstCaps> part = adopt(gst_caps_new_empty());
  for (guint i = 0; i < gst_caps_get_size(caps); ++i) {
    if (is_in_cuda_memory(gst_caps_get_features(caps, i)) == in_cuda_memory) {
      gst_caps_append(part.get(), gst_caps_copy_nth(caps, i));
    }
  }
  return part;
}

Ref<GstCaps> preferring_memory_of(const GstCaps* input, Ref<GstCaps> choices) {
  Ref<GstCaps> alike = part_in_memory(choices.get(), is_in_cuda_memory(input));
  return gst_caps_is_empty(alike.get()) ? std::move(choices) : std::move(alike);
}

BufferFormat BufferFormat::of(const GstCaps* caps) {
  const GstStructure* fields = gst_caps_get_structure(caps, 0);
  if (!gst_structure_has_name(fields, kFlowMediaType)) {
    const GstVideoInfo info = video_info_of(caps);
    return {info.size, info};
  }
  int width = 0;
  int height = 0;
  gst_structure_get(fields, "width", G_TYPE_INT, &width, "height", G_TYPE_INT, &height, nullptr);
  const std::size_t size = sizeof(cellular::FlowVector) * width * height;
  if (size == 0 || size > G_MAXUINT) reject(caps);  // A pool's limit.
  return {size, {}};
}

GstVideoInfo video_info_of(const GstCaps* caps) {
  GstVideoInfo info;
  if (!gst_video_info_from_caps(&info, caps)) reject(caps);
  return info;
}

}  // namespace cellmat
