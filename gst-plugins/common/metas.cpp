#include "common/metas.h"

#include <gst/base/gstbasetransform.h>
#include <gst/cellmat/meta.h>
#include <gst/video/video.h>

#include <string_view>

#include "common/neighbours.h"

namespace cellmat {
namespace {

constexpr const char* kResults[] = {CELLMAT_LABELS_META,     CELLMAT_DISPARITY_META,
                                    CELLMAT_FLOW_META,       CELLMAT_DEPTH_META,
                                    CELLMAT_CONFIDENCE_META, CELLMAT_FLOW_CONFIDENCE_META};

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

bool tag_holds(std::string_view tag, KeptFromInput kept) {
  if (tag == GST_META_TAG_VIDEO_STR) return true;
  if (tag == GST_META_TAG_VIDEO_SIZE_STR || tag == GST_META_TAG_VIDEO_ORIENTATION_STR) {
    return kept >= KeptFromInput::size;
  }
  return tag == GST_META_TAG_VIDEO_COLORSPACE_STR && kept == KeptFromInput::format;
}

}  // namespace

void register_metas() {
  const gchar* tags[] = {GST_META_TAG_VIDEO_STR, GST_META_TAG_VIDEO_SIZE_STR,
                         GST_META_TAG_VIDEO_ORIENTATION_STR, nullptr};
  for (const char* name : kResults) {
    gst_meta_register_custom(name, tags, transform_result, nullptr, nullptr);
  }
}

GstStructure* replace_meta(GstBuffer* frame, const char* name) {
  GstCustomMeta* meta = gst_buffer_get_custom_meta(frame, name);
  GstStructure* fields =
      gst_custom_meta_get_structure(meta ? meta : gst_buffer_add_custom_meta(frame, name));
  gst_structure_remove_all_fields(fields);
  return fields;
}

void set_fields(GstStructure* fields, const NamedValues& values) {
  for (const auto& [name, value] : values) {
    const GType types[] = {G_TYPE_INT, G_TYPE_UINT64, G_TYPE_DOUBLE, G_TYPE_STRING,
                           GST_TYPE_BUFFER};
    const auto set = [&, field = name, index = value.index()]<class T>(const T& held) {
      if constexpr (std::is_scalar_v<T>) {
        gst_structure_set(fields, field, types[index], held, nullptr);
      } else {
        GValue array = G_VALUE_INIT;
        gst_value_array_init(&array, held.size());
        for (const gint64 number : held) {
          GValue item = G_VALUE_INIT;
          g_value_set_int64(g_value_init(&item, G_TYPE_INT64), number);
          gst_value_array_append_and_take_value(&array, &item);
        }
        gst_structure_take_value(fields, field, &array);
      }
    };
    std::visit(set, value);
  }
}

void drop_results_when_cropped(GstPad* source) {
  walk_from(source, [](GstPad* sink) {
    const Ref<GstElement> element = adopt(gst_pad_get_parent_element(sink));
    if (!element || !belongs_to(sink, "videocrop")) return true;
    GstPad* cropped = GST_BASE_TRANSFORM_SRC_PAD(element.get());
    const bool is_new = g_object_replace_data(G_OBJECT(cropped), "cellmat-watched", nullptr,
                                              cropped, nullptr, nullptr);
    if (is_new) {
      gst_pad_add_probe(cropped, GST_PAD_PROBE_TYPE_BUFFER, drop_results, nullptr, nullptr);
    }
    return true;
  });
}

bool carries_over(const GstMeta* meta, KeptFromInput kept) {
  for (const gchar* const* tag = gst_meta_api_type_get_tags(meta->info->api); tag && *tag; ++tag) {
    if (!tag_holds(*tag, kept)) return false;
  }
  return meta->info->transform_func != nullptr;
}

void copy_metas(GstBuffer* input, GstBuffer* output, KeptFromInput kept) {
  gpointer state = nullptr;
  while (GstMeta* meta = gst_buffer_iterate_meta(input, &state)) {
    if (!carries_over(meta, kept)) continue;
    GstMetaTransformCopy whole{FALSE, 0, static_cast<gsize>(-1)};
    meta->info->transform_func(output, meta, input, _gst_meta_transform_copy, &whole);
  }
}

}  // namespace cellmat
