#include "common/metas.h"

#include <gst/base/gstbasetransform.h>
#include <gst/cellmat/meta.h>
#include <gst/video/video.h>

#include <string_view>

#include "common/frames.h"
#include "common/neighbours.h"

namespace cellmat {
namespace {

constexpr const char* kResults[] = {CELLMAT_LABELS_META, CELLMAT_DISPARITY_META, CELLMAT_FLOW_META};

// A result describes pixels, so it follows them only as long as they stay where they are.
bool keeps_pixels_in_place(GQuark transform, gconstpointer how) {
  if (GST_META_TRANSFORM_IS_COPY(transform)) {
    return !static_cast<const GstMetaTransformCopy*>(how)->region;
  }
  if (!GST_VIDEO_META_TRANSFORM_IS_SCALE(transform)) return false;
  const auto& scale = *static_cast<const GstVideoMetaTransform*>(how);
  return scale.in_info->width == scale.out_info->width &&
         scale.in_info->height == scale.out_info->height;
}

GstStructure* replace_meta(GstBuffer* frame, const char* name) {
  GstCustomMeta* meta = gst_buffer_get_custom_meta(frame, name);
  GstStructure* fields =
      gst_custom_meta_get_structure(meta ? meta : gst_buffer_add_custom_meta(frame, name));
  gst_structure_remove_all_fields(fields);
  return fields;
}

void copy_fields(const GstStructure* from, GstStructure* to) {
  for (int i = 0; i < gst_structure_n_fields(from); ++i) {
    const char* field = gst_structure_nth_field_name(from, i);
    gst_structure_set_value(to, field, gst_structure_get_value(from, field));
  }
}

gboolean transform_result(GstBuffer* to, GstCustomMeta* meta, GstBuffer* /*from*/, GQuark transform,
                          gpointer how, gpointer /*user_data*/) {
  if (!keeps_pixels_in_place(transform, how)) return FALSE;
  const GstStructure* fields = gst_custom_meta_get_structure(meta);
  copy_fields(fields, replace_meta(to, gst_structure_get_name(fields)));
  return TRUE;
}

GstPadProbeReturn drop_results(GstPad* cropped, GstPadProbeInfo* info, gpointer /*data*/) {
  if (gst_base_transform_is_passthrough(GST_BASE_TRANSFORM(GST_PAD_PARENT(cropped)))) {
    return GST_PAD_PROBE_OK;
  }
  for (const char* name : kResults) {
    if (!gst_buffer_get_custom_meta(GST_PAD_PROBE_INFO_BUFFER(info), name)) continue;
    GstBuffer* frame = gst_buffer_make_writable(GST_PAD_PROBE_INFO_BUFFER(info));
    gst_buffer_remove_meta(frame, &gst_buffer_get_custom_meta(frame, name)->meta);
    GST_PAD_PROBE_INFO_DATA(info) = frame;
  }
  return GST_PAD_PROBE_OK;
}

bool tag_holds(std::string_view tag, Likeness likeness) {
  if (tag == GST_META_TAG_VIDEO_STR) return true;
  if (tag == GST_META_TAG_VIDEO_SIZE_STR || tag == GST_META_TAG_VIDEO_ORIENTATION_STR) {
    return likeness >= Likeness::size;
  }
  return tag == GST_META_TAG_VIDEO_COLORSPACE_STR && likeness == Likeness::format;
}

}  // namespace

void register_metas() {
  const gchar* tags[] = {GST_META_TAG_VIDEO_STR, GST_META_TAG_VIDEO_SIZE_STR,
                         GST_META_TAG_VIDEO_ORIENTATION_STR, nullptr};
  for (const char* name : kResults) {
    gst_meta_register_custom(name, tags, transform_result, nullptr, nullptr);
  }
}

void detail::attach_meta(const MetaLayout& layout, BytePool& pool, GstBuffer* frame, int width,
                         int height, const std::function<void(void*, GstStructure*)>& fill) {
  const int stride = width * layout.pixel_bytes;
  const Ref<GstBuffer> data = pool.acquire(static_cast<gsize>(stride) * height);
  GstStructure* fields = replace_meta(frame, layout.name);
  fill(WritableBytes(data.get()).data(), fields);
  gst_structure_set(fields, "data", GST_TYPE_BUFFER, data.get(), "width", G_TYPE_INT, width,
                    "height", G_TYPE_INT, height, "stride", G_TYPE_INT, stride, "type",
                    G_TYPE_STRING, layout.type, "channels", G_TYPE_INT, layout.channels, "pts",
                    G_TYPE_UINT64, GST_BUFFER_PTS(frame), nullptr);
}

void drop_results_when_cropped(GstPad* source) {
  walk_from(source, [](GstPad* sink) {
    const Ref<GstElement> element = adopt(gst_pad_get_parent_element(sink));
    if (!element || !belongs_to(sink, "videocrop")) return true;
    GstPad* cropped = GST_BASE_TRANSFORM_SRC_PAD(element.get());
    const bool is_new = g_object_replace_data(G_OBJECT(cropped), "cellmat-watched", nullptr,
                                              cropped, nullptr, nullptr);
    if (is_new)
      gst_pad_add_probe(cropped, GST_PAD_PROBE_TYPE_BUFFER, drop_results, nullptr, nullptr);
    return true;
  });
}

bool carries_over(const GstMeta* meta, Likeness likeness) {
  for (const gchar* const* tag = gst_meta_api_type_get_tags(meta->info->api); tag && *tag; ++tag) {
    if (!tag_holds(*tag, likeness)) return false;
  }
  return meta->info->transform_func != nullptr;
}

void copy_metas(GstBuffer* input, GstBuffer* output, Likeness likeness) {
  gpointer state = nullptr;
  while (GstMeta* meta = gst_buffer_iterate_meta(input, &state)) {
    if (!carries_over(meta, likeness)) continue;
    GstMetaTransformCopy whole{FALSE, 0, static_cast<gsize>(-1)};
    meta->info->transform_func(output, meta, input, _gst_meta_transform_copy, &whole);
  }
}

}  // namespace cellmat
