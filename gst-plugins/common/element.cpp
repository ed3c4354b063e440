#include "common/element.h"

#include <algorithm>
#include <new>
#include <utility>

#include "cellular/error.h"

namespace cellmat {
namespace {

GQuark element_quark() {
  static const GQuark quark = g_quark_from_static_string("cellmat-element");
  return quark;
}

void require_supported_caps(GstPad* pad, GstCaps* caps) {
  const Ref<GstCaps> supported = adopt(gst_pad_get_pad_template_caps(pad));
  if (gst_caps_can_intersect(caps, supported.get())) return;
  const Ref<GstCaps> deinterlaced = adopt(gst_caps_copy(caps));
  gst_caps_set_simple(deinterlaced.get(), "interlace-mode", G_TYPE_STRING, "progressive", nullptr);
  const bool is_interlaced = gst_caps_can_intersect(deinterlaced.get(), supported.get());
  throw Failure(
      GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT,
      std::string("unsupported format on ") + GST_PAD_NAME(pad) + ": " + text_of(caps) +
          (is_interlaced ? "; put deinterlace before it" : "; put videoconvert before it"));
}

GstClockTime running_time_of(const GstSegment& segment, GstClockTime pts) {
  if (segment.format != GST_FORMAT_TIME) return GST_CLOCK_TIME_NONE;
  return gst_segment_to_running_time(&segment, GST_FORMAT_TIME, pts);
}

GstClockTime stream_time_of(const GstSegment& segment, const GstBuffer* frame) {
  if (segment.format != GST_FORMAT_TIME) return GST_CLOCK_TIME_NONE;
  return gst_segment_to_stream_time(&segment, GST_FORMAT_TIME, GST_BUFFER_PTS(frame));
}

}  // namespace

std::optional<GstClockTimeDiff> signed_running_time(const GstSegment& segment, GstClockTime pts) {
  if (segment.format != GST_FORMAT_TIME || !GST_CLOCK_TIME_IS_VALID(pts)) return {};
  guint64 magnitude = 0;
  const int sign = gst_segment_to_running_time_full(&segment, GST_FORMAT_TIME, pts, &magnitude);
  if (sign == 0) return {};
  return sign * static_cast<GstClockTimeDiff>(magnitude);
}

void Element::attach(GstElement* element, const Declaration& declared, GstDebugCategory* category) {
  element_ = element;
  declared_ = &declared;
  category_ = category;
  settings_ = {G_OBJECT_GET_CLASS(element), declared.capability};
  wanted_.set(settings_);
  settings_.resolve();
  g_object_set_qdata_full(G_OBJECT(element), element_quark(), this,
                          [](gpointer self) { delete static_cast<Element*>(self); });
  source_ = adopt(gst_element_get_static_pad(element, "src")).get();  // The element keeps it.
  set_up_pads();
}

Element& Element::of(gpointer element) {
  return *static_cast<Element*>(g_object_get_qdata(G_OBJECT(element), element_quark()));
}

void Element::set_property(GParamSpec* property, const GValue* value) {
  wanted_.update([&](Settings& wanted) { wanted.set(property, value); });
  if (property->name != std::string_view("output")) return;
  // The caps and the pools on both sides must be chosen again.
  gst_pad_mark_reconfigure(source_);
  const auto reconfigure = [](GstElement* /*element*/, GstPad* sink, gpointer /*data*/) {
    gst_pad_push_event(sink, gst_event_new_reconfigure());
    return gboolean{TRUE};
  };
  gst_element_foreach_sink_pad(element_, reconfigure, nullptr);
}

Output Element::wanted_output() const {
  return declared_->outputs ? wanted_settings().value<Output>("output") : Output::picture;
}

Ref<GstCaps> Element::caps_of(Output output) const {
  if (output == Output::meta) return any_video_caps();
  if (output == Output::confidence) return gray8_caps();
  if (output == Output::depth) return gray16_caps();
  return output == Output::raw ? declared_->raw_caps() : picture_caps();
}

void Element::post(GstMessageType error_or_warning, const Failure& failure) const {
  const auto level = error_or_warning == GST_MESSAGE_ERROR ? GST_LEVEL_ERROR : GST_LEVEL_WARNING;
  GST_CAT_LEVEL_LOG(category_, level, element_, "%s", failure.what());
  gst_element_message_full(element_, error_or_warning, failure.domain, failure.code,
                           g_strdup(failure.what()), nullptr, failure.file, "", failure.line);
}

Failure Element::current_failure() {
  try {
    throw;
  } catch (const Failure& failure) {
    return failure;
  } catch (const cellular::InvalidArgument& error) {
    return {GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT, error.what()};
  } catch (const cellular::FileError& error) {
    return {GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_READ, error.what()};
  } catch (const cellular::BackendError& error) {
    return {GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_FAILED, error.what()};
  } catch (const std::bad_alloc&) {
    return {GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_NO_SPACE_LEFT, "out of memory"};
  } catch (const std::exception& error) {
    return {GST_LIBRARY_ERROR, GST_LIBRARY_ERROR_FAILED, error.what()};
  }
}

void Element::report_unsupported_caps(GstPad* pad) {
  const auto probe = [](GstPad* probed, GstPadProbeInfo* info, gpointer self) {
    static_cast<Element*>(self)->guard([&] {
      GstCaps* caps = caps_in(GST_PAD_PROBE_INFO_EVENT(info));
      if (caps) require_supported_caps(probed, caps);
      return true;
    });
    return GST_PAD_PROBE_OK;
  };
  gst_pad_add_probe(pad, GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, probe, this, nullptr);
}

bool Element::start() noexcept {
  const bool started = guard([this] {
    stats_.set({});
    is_at_work_ = false;
    forget_last_frame();
    try_settings();
    return true;
  });
  if (!started) stop();
  return started;
}

bool Element::stop() noexcept {
  return guard([this] {
    release();
    note_placement({}, cellular::Backend::automatic);
    memory_.release();
    refusal_.set({});
    output_ = Output::picture;
    output_format_.reset();
    return true;
  });
}

void Element::forget_last_frame() {
  qos_.reset();
  follows_last_frame_ = false;
  last_pts_ = GST_CLOCK_TIME_NONE;
}

void Element::apply_settings(const GstSegment& segment, const GstBuffer* frame) {
  const GstClockTime time = stream_time_of(segment, frame);
  if (GST_CLOCK_TIME_IS_VALID(time)) gst_object_sync_values(GST_OBJECT(element_), time);
  try_settings();
}

// Properties are set one at a time, so a running stream may meet a mix that nobody meant.
void Element::try_settings() {
  try {
    Settings wanted = wanted_settings();
    const bool has_changed = wanted.revision() != settings_.revision();
    if (has_changed) wanted.resolve();
    for (const auto& [name, output] : declared_->only_for_output) {
      if (wanted.value<Output>("output") != output) {
        require_default(wanted, name,
                        output == Output::raw ? "output is raw" : "output is picture");
      }
    }
    configure(has_changed ? wanted : settings_);
    if (has_changed) settings_ = std::move(wanted);
    refusal_.set({});
  } catch (const cellular::InvalidArgument& error) {
    keep_last_settings({GST_LIBRARY_ERROR, GST_LIBRARY_ERROR_SETTINGS, error.what()});
  } catch (const cellular::BackendError&) {
    keep_last_settings(current_failure());
  } catch (const cellular::FileError&) {
    keep_last_settings(current_failure());
  }
}

void Element::require_default(const Settings& wanted, const char* name,
                              const std::string& condition) const {
  if (has_processed() || wanted.is_default(name)) return;
  throw Failure(GST_LIBRARY_ERROR, GST_LIBRARY_ERROR_SETTINGS,
                std::string(name) + " has no effect; it applies only if " + condition);
}

void Element::keep_last_settings(const Failure& refusal) {
  if (!has_processed()) throw Failure(refusal);
  const std::string reason = refusal.what();
  if (refusal_.snapshot() == reason) return;
  refusal_.set(reason);
  post(GST_MESSAGE_WARNING, {refusal.domain, refusal.code, "keeping the last settings: " + reason});
}

cellular::Execution Element::with_hooks(cellular::Execution execution, const Gpu& gpu) {
  execution.cuda_stream = gpu.stream_handle();
  execution.cuda_context = gpu.context_handle();
  execution.log = [this](cellular::LogLevel level, const std::string& message) {
    GST_CAT_LEVEL_LOG(category_,
                      level == cellular::LogLevel::warning ? GST_LEVEL_WARNING : GST_LEVEL_INFO,
                      element_, "%s", message.c_str());
  };
  // A flush and a change of state both make the source pad flush before they wait for the streaming
  // thread. It also does while the element starts.
  execution.should_stop = [this] {
    return is_at_work_ && (g_atomic_int_get(&GST_OBJECT_FLAGS(source_)) & GST_PAD_FLAG_FLUSHING);
  };
  return execution;
}

void Element::note_placement(const Placement& placement, cellular::Backend backend) {
  placement_ = placement;
  memory_.work_on(backend == cellular::Backend::cuda ? placement.gpu : Gpu());
  if (active_backend_.exchange(backend) == backend) return;
  GST_CAT_INFO_OBJECT(category_, element_, "active backend: %s",
                      std::string(cellular::name_of(backend)).c_str());
  g_object_notify(G_OBJECT(element_), "active-backend");
}

bool Element::is_break(const GstSegment& segment, const GstBuffer* frame) {
  const GstSegment last_segment = std::exchange(last_segment_, segment);
  const GstClockTime last_pts = std::exchange(last_pts_, GST_BUFFER_PTS(frame));
  if (!GST_CLOCK_TIME_IS_VALID(last_pts)) return GST_BUFFER_IS_DISCONT(frame);
  // A seek with no flush may set no flag, but it moves the stream along the running time.
  if (signed_running_time(segment, last_pts) != signed_running_time(last_segment, last_pts)) {
    return true;
  }
  if (!GST_BUFFER_IS_DISCONT(frame)) return false;

  // videoconvert and its kind mark the frame after those that they drop for being late. Taking that
  // for a break would leave an element that cannot keep up with no two frames in a row.
  const GstClockTime step = std::abs(GST_CLOCK_DIFF(last_pts, GST_BUFFER_PTS(frame)));
  const bool none_is_missing =
      GST_BUFFER_DURATION_IS_VALID(frame) && step < GST_BUFFER_DURATION(frame) * 3 / 2;
  return none_is_missing || !qos_.explains_gap(running_time_of(segment, last_pts),
                                               running_time_of(segment, GST_BUFFER_PTS(frame)));
}

bool Element::drop_if_late(const GstSegment& segment, const GstBuffer* frame) {
  const GstClockTime time = running_time_of(segment, GST_BUFFER_PTS(frame));
  const std::optional<Qos::Lateness> lateness = qos_.lateness(time);
  if (!drops_late_frames || !lateness) {
    qos_.note_frame_taken(time, GST_BUFFER_DURATION(frame));
    return false;
  }
  GST_CAT_DEBUG_OBJECT(category_, element_, "dropping the late frame at %" GST_TIME_FORMAT,
                       GST_TIME_ARGS(GST_BUFFER_PTS(frame)));
  stats_.update([](Stats& stats) { ++stats.dropped; });
  const Stats now = stats_.snapshot();
  GstMessage* message =
      gst_message_new_qos(GST_OBJECT(element_), FALSE, time, stream_time_of(segment, frame),
                          GST_BUFFER_PTS(frame), GST_BUFFER_DURATION(frame));
  constexpr int kFullQuality = 1'000'000;
  gst_message_set_qos_values(message, lateness->jitter, lateness->proportion, kFullQuality);
  gst_message_set_qos_stats(message, GST_FORMAT_BUFFERS, now.processed, now.dropped);
  gst_element_post_message(element_, message);
  return true;
}

GstFlowReturn Element::work_on(GstBuffer* input, const GstVideoInfo& info, GstBuffer* output,
                               const Work& work) {
  if (!std::exchange(follows_last_frame_, true)) restart();
  if (output_ == Output::meta) drop_results_when_cropped(source_);
  const GstClockTime start = gst_util_get_timestamp();
  is_at_work_ = true;
  try {
    // Only an output in the input's own format has a place for both fields.
    const Frame frame(input, info, GST_MAP_READ, &memory_,
                      kept_from_input() == KeptFromInput::format ? Fields::both : Fields::first);
    Target target(output_, output, output_format_.value(), memory_);
    work(frame, target);
  } catch (const cellular::Stopped&) {
    is_at_work_ = false;
    return GST_FLOW_FLUSHING;
  }
  is_at_work_ = false;
  const GstClockTime time = gst_util_get_timestamp() - start;
  GST_CAT_LOG_OBJECT(category_, element_, "the frame at %" GST_TIME_FORMAT " took %.2f ms",
                     GST_TIME_ARGS(GST_BUFFER_PTS(input)), static_cast<double>(time) / GST_MSECOND);
  stats_.update([&](Stats& stats) {
    ++stats.processed;
    stats.total_time += time;
    stats.last_time = time;
    stats.max_time = std::max(stats.max_time, time);
  });
  if (qos_.note_work_time(time)) {
    gst_element_post_message(element_, gst_message_new_latency(GST_OBJECT(element_)));
  }
  return GST_FLOW_OK;
}

void Element::announce_cut(GstClockTime pts) const {
  GstStructure* const fields = gst_structure_new("cellmat-cut", "pts", G_TYPE_UINT64, pts, nullptr);
  gst_element_post_message(element_, gst_message_new_element(GST_OBJECT(element_), fields));
}

void Element::count_unpaired() {
  stats_.update([](Stats& stats) { ++stats.unpaired; });
}

void Element::report(NamedValues findings, std::optional<cellular::Levels> levels,
                     const std::vector<cellular::RoundEnergy>& energies) {
  if (levels) {
    findings.insert(findings.end(),
                    {{"black-level", levels->black}, {"white-level", levels->white}});
  }
  std::vector<gint64> numbers(energies.size());
  std::ranges::transform(energies, numbers.begin(), &cellular::RoundEnergy::energy);
  if (!numbers.empty()) findings.emplace_back("energies", std::move(numbers));
  stats_.update([&](Stats& stats) { stats.findings = std::move(findings); });
}

GstStructure* Element::describe_stats() const {
  const Stats stats = stats_.snapshot();
  GstStructure* const fields = gst_structure_new_empty("application/x-cellmat-stats");
  set_fields(fields, {{"processed", stats.processed},
                      {"dropped", stats.dropped},
                      {"unpaired", stats.unpaired},
                      {"total-time", stats.total_time},
                      {"last-time", stats.last_time},
                      {"max-time", stats.max_time}});
  set_fields(fields, stats.findings);
  return fields;
}

}  // namespace cellmat
