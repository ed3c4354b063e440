/* Reads the results that cellmat's elements attach to video with output=meta. It is C, and needs
 * no library but GStreamer.
 *
 *   CellmatResult flow;
 *   if (cellmat_result_map(&flow, buffer, CELLMAT_FLOW_META)) {
 *     const gfloat* uv = cellmat_flow_at(&flow, x, y);
 *     cellmat_result_unmap(&flow);
 *   }
 */
#ifndef GST_CELLMAT_META_H
#define GST_CELLMAT_META_H

#include <gst/gst.h>

/* The names of the GstCustomMetas. Each has the fields "type", "channels" and its frame's "pts". */

/* int32 labels, which are below "count". "ages" is an array with a gint64 for each: the frames for
 * which it has stood for the same thing, or 0 if it is used anew. */
#define CELLMAT_LABELS_META "CellmatLabelsMeta"
/* float32 pixels, in the range of "min-disparity" and "num-disparities", or "invalid". */
#define CELLMAT_DISPARITY_META "CellmatDisparityMeta"
/* uint8: 255 times the chance that the disparity is right. */
#define CELLMAT_CONFIDENCE_META "CellmatConfidenceMeta"
/* float32 metres along the optical axis, or NaN. Pixel (x, y) at depth z is the point
 * ((x - "cx") * z / "focal", (y - "cy") * z / "focal", z). With a calibration, all of stereo's
 * results are on the rectified left view's grid, and not on the frame's. */
#define CELLMAT_DEPTH_META "CellmatDepthMeta"
/* float32 pixels, rightwards and then downwards, in a "direction". "reference-pts" is the other
 * frame's time, and "cut" is 1 if that frame shows another scene. */
#define CELLMAT_FLOW_META "CellmatFlowMeta"
/* uint8: 255 times the chance that the flow is right. */
#define CELLMAT_FLOW_CONFIDENCE_META "CellmatFlowConfidenceMeta"

typedef struct CellmatResult {
  const guint8* data;
  gint width;
  gint height;
  gint stride; /* Bytes from one row to the next. */
  /* All of the meta's fields, such as "count", "invalid" and "reference-pts". The frame owns
   * them. */
  const GstStructure* fields;

  /* Private. */
  GstBuffer* buffer;
  GstMapInfo map;
} CellmatResult;

/* Returns FALSE if `frame` has no meta called `name`. Otherwise `data` is valid until
 * cellmat_result_unmap, even if the frame is freed first. */
static inline gboolean cellmat_result_map(CellmatResult* result, GstBuffer* frame,
                                          const gchar* name) {
  GstCustomMeta* meta = gst_buffer_get_custom_meta(frame, name);
  if (!meta) return FALSE;
  result->fields = gst_custom_meta_get_structure(meta);
  if (!gst_structure_get(result->fields, "width", G_TYPE_INT, &result->width, "height", G_TYPE_INT,
                         &result->height, "stride", G_TYPE_INT, &result->stride, "data",
                         GST_TYPE_BUFFER, &result->buffer, NULL)) {
    return FALSE;
  }
  if (!gst_buffer_map(result->buffer, &result->map, GST_MAP_READ)) {
    gst_buffer_unref(result->buffer);
    return FALSE;
  }
  result->data = result->map.data;
  return TRUE;
}

static inline void cellmat_result_unmap(CellmatResult* result) {
  gst_buffer_unmap(result->buffer, &result->map);
  gst_buffer_unref(result->buffer);
}

static inline gconstpointer cellmat_result_row(const CellmatResult* result, gint y) {
  return result->data + (gsize)y * (gsize)result->stride;
}

/* From 0 to "count" - 1. */
static inline gint32 cellmat_label_at(const CellmatResult* labels, gint x, gint y) {
  return ((const gint32*)cellmat_result_row(labels, y))[x];
}

/* In pixels, or "invalid". Left (x, y) matches right (x - d, y). */
static inline gfloat cellmat_disparity_at(const CellmatResult* disparity, gint x, gint y) {
  return ((const gfloat*)cellmat_result_row(disparity, y))[x];
}

/* From 0 to 255. */
static inline guint8 cellmat_confidence_at(const CellmatResult* confidence, gint x, gint y) {
  return ((const guint8*)cellmat_result_row(confidence, y))[x];
}

/* In metres, or NaN. */
static inline gfloat cellmat_depth_at(const CellmatResult* depth, gint x, gint y) {
  return ((const gfloat*)cellmat_result_row(depth, y))[x];
}

/* u (to the right) and then v (down), in pixels. */
static inline const gfloat* cellmat_flow_at(const CellmatResult* flow, gint x, gint y) {
  return (const gfloat*)cellmat_result_row(flow, y) + 2 * (gsize)x;
}

#endif
