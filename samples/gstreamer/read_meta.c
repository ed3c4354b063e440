/* Prints the mean motion in each frame of a video, from the flow that dlsflow attaches to it.
 *
 *   cc read_meta.c $(pkg-config --cflags --libs gstreamer-cellmat-1.0) -o read_meta
 *   ./read_meta VIDEO
 */
#include <gst/cellmat/meta.h>

static void print_motion(GstElement* sink G_GNUC_UNUSED, GstBuffer* frame) {
  CellmatResult flow;
  if (!cellmat_result_map(&flow, frame, CELLMAT_FLOW_META)) return;
  double u = 0;
  double v = 0;
  for (int y = 0; y < flow.height; ++y) {
    for (int x = 0; x < flow.width; ++x) {
      const gfloat* vector = cellmat_flow_at(&flow, x, y);
      u += vector[0];
      v += vector[1];
    }
  }
  const double pixels = (double)flow.width * flow.height;
  g_print("%.2f s: %.1f %.1f\n", (double)GST_BUFFER_PTS(frame) / GST_SECOND, u / pixels,
          v / pixels);
  cellmat_result_unmap(&flow);
}

static int fail(GError* error) {
  g_printerr("read_meta: %s\n", error->message);
  g_error_free(error);
  return 1;
}

int main(int argc, char** argv) {
  gst_init(&argc, &argv);
  if (argc != 2) {
    g_printerr("usage: read_meta VIDEO\n");
    return 2;
  }
  GError* error = NULL;
  GstElement* pipeline = gst_parse_launch_full(
      "filesrc name=file ! decodebin ! videoconvert ! dlsflow output=meta ! "
      "fakesink name=sink signal-handoffs=true",
      NULL, GST_PARSE_FLAG_FATAL_ERRORS, &error);
  if (!pipeline) return fail(error);
  gst_child_proxy_set(GST_CHILD_PROXY(pipeline), "file::location", argv[1], NULL);
  g_autoptr(GstElement) sink = gst_bin_get_by_name(GST_BIN(pipeline), "sink");
  g_signal_connect(sink, "handoff", G_CALLBACK(print_motion), NULL);

  gst_element_set_state(pipeline, GST_STATE_PLAYING);
  g_autoptr(GstBus) bus = gst_element_get_bus(pipeline);
  g_autoptr(GstMessage) end =
      gst_bus_timed_pop_filtered(bus, GST_CLOCK_TIME_NONE, GST_MESSAGE_EOS | GST_MESSAGE_ERROR);
  if (GST_MESSAGE_TYPE(end) == GST_MESSAGE_ERROR) gst_message_parse_error(end, &error, NULL);
  gst_element_set_state(pipeline, GST_STATE_NULL);
  gst_object_unref(pipeline);
  return error ? fail(error) : 0;
}
