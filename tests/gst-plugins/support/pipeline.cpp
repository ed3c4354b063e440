#include "gst-plugins/support/pipeline.h"

#include <gtest/gtest.h>

#include <stdexcept>

namespace cellmat::testing {
namespace {

class GStreamer : public ::testing::Environment {
  void SetUp() override {
    g_setenv("GST_TRACERS", "leaks", FALSE);
    gst_init(nullptr, nullptr);
    g_unsetenv("GST_TRACERS");  // Not for the programs that a test starts.
    if (const char* file = g_getenv("PLUGIN_FILE")) {
      gst_object_unref(gst_plugin_load_file(file, nullptr));
    }
    // After the scan, so that another project's plugin cannot fail these tests.
    g_log_set_always_fatal(static_cast<GLogLevelFlags>(G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING));
  }

  // The tracer warns of any object that a test has left alive. GST_DEBUG=GST_TRACER:7 lists them.
  void TearDown() override { gst_deinit(); }
};

[[maybe_unused]] const auto* const kGStreamer = ::testing::AddGlobalTestEnvironment(new GStreamer);

std::string complaint_in(GstMessage* message) {
  GError* error = nullptr;
  const bool is_error = GST_MESSAGE_TYPE(message) == GST_MESSAGE_ERROR;
  (is_error ? gst_message_parse_error : gst_message_parse_warning)(message, &error, nullptr);
  const Ref<GError> owned = adopt(error);
  return std::string(GST_MESSAGE_SRC_NAME(message)) + ": " + error->message +
         kind_text(error->domain, error->code);
}

}  // namespace

std::string kind_text(GQuark domain, int code) {
  return std::string(" [") + g_quark_to_string(domain) + " " + std::to_string(code) + "]";
}

std::string next_complaint(GstBus* bus, GstMessageType type, GstClockTime timeout) {
  const Ref<GstMessage> message = adopt(gst_bus_timed_pop_filtered(bus, timeout, type));
  return message ? complaint_in(message.get()) : "";
}

std::string property_of(GstElement* element, const char* name) {
  GValue value = G_VALUE_INIT;
  g_object_get_property(G_OBJECT(element), name, &value);
  std::string text = adopt(gst_value_serialize(&value)).get();
  g_value_unset(&value);
  return text;
}

std::string finding(GstElement* element, const char* name) {
  GstStructure* stats = nullptr;
  g_object_get(element, "stats", &stats, nullptr);
  std::string value = field_of(stats, name);
  gst_structure_free(stats);
  return value;
}

guint64 statistic(GstElement* element, const char* name) {
  return std::stoull(finding(element, name));
}

Pipeline::Pipeline(const std::string& launch_line) {
  GError* error = nullptr;
  GstElement* pipeline =
      gst_parse_launch_full(launch_line.c_str(), nullptr, GST_PARSE_FLAG_FATAL_ERRORS, &error);
  if (error) throw std::runtime_error(adopt(error)->message);
  pipeline_.reset(GST_ELEMENT(gst_object_ref_sink(pipeline)));
  bus_.reset(gst_element_get_bus(pipeline));
}

Pipeline::~Pipeline() { gst_element_set_state(get(), GST_STATE_NULL); }

bool Pipeline::go_to(GstState state) {
  gst_element_set_state(get(), state);
  return gst_element_get_state(get(), nullptr, nullptr, kPatience) == GST_STATE_CHANGE_SUCCESS;
}

bool Pipeline::seek(GstClockTime position, GstSeekFlags flags, GstClockTime stop) {
  return gst_element_seek(get(), 1, GST_FORMAT_TIME, flags, GST_SEEK_TYPE_SET, position,
                          GST_CLOCK_TIME_IS_VALID(stop) ? GST_SEEK_TYPE_SET : GST_SEEK_TYPE_NONE,
                          stop);
}

std::string Pipeline::run() {
  gst_element_set_state(get(), GST_STATE_PLAYING);
  const Ref<GstMessage> message = adopt(gst_bus_timed_pop_filtered(
      bus_.get(), kPatience, static_cast<GstMessageType>(GST_MESSAGE_EOS | GST_MESSAGE_ERROR)));
  if (!message) return "the pipeline hangs";
  return GST_MESSAGE_TYPE(message.get()) == GST_MESSAGE_EOS ? "" : complaint_in(message.get());
}

bool Pipeline::wait_for(GstMessageType type) {
  return adopt(gst_bus_timed_pop_filtered(bus_.get(), kPatience, type)) != nullptr;
}

std::optional<Video> Pipeline::pull() {
  const Ref<GstElement> sink = element("out");
  GstSample* pulled = nullptr;
  g_signal_emit_by_name(sink.get(), "try-pull-sample", kPatience, &pulled);
  if (const Ref<GstSample> sample = adopt(pulled)) {
    return Video(adopt(gst_caps_ref(gst_sample_get_caps(pulled))),
                 adopt(gst_buffer_ref(gst_sample_get_buffer(pulled))));
  }
  gboolean has_ended = FALSE;
  g_object_get(sink.get(), "eos", &has_ended, nullptr);
  if (has_ended) return {};
  throw std::runtime_error("no frame came. " + next_complaint(bus_.get(), GST_MESSAGE_ERROR, 0));
}

std::vector<Video> Pipeline::pull_all() {
  gst_element_set_state(get(), GST_STATE_PLAYING);
  std::vector<Video> frames;
  while (std::optional<Video> frame = pull()) frames.push_back(std::move(*frame));
  return frames;
}

}  // namespace cellmat::testing

// GLib and GStreamer keep a little for the life of the process. The tracer watches their objects.
extern "C" const char* __lsan_default_suppressions() { return "leak:g_malloc\n"; }
