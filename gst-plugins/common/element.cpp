#include "common/element.h"

#include <new>

#include "cellular/error.h"
#include "common/ref.h"

namespace cellmat {
namespace {

GQuark element_quark() {
  static const GQuark quark = g_quark_from_static_string("cellmat-element");
  return quark;
}

void post(GstElement* element, GstMessageType type, const Failure& failure) {
  gst_element_message_full(element, type, failure.domain, failure.code, g_strdup(failure.what()),
                           nullptr, __FILE__, GST_FUNCTION, __LINE__);
}

void require_supported_caps(GstPad* pad, GstEvent* caps_event) {
  GstCaps* caps = nullptr;
  gst_event_parse_caps(caps_event, &caps);
  if (gst_caps_is_subset(caps, adopt(gst_pad_get_pad_template_caps(pad)).get())) return;
  throw Failure(GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT,
                std::string("unsupported format on ") + GST_PAD_NAME(pad) + ": " + text_of(caps) +
                    "; put videoconvert before it");
}

}  // namespace

void Element::attach(GstElement* element, GstDebugCategory* category) {
  element_ = element;
  category_ = category;
  g_object_set_qdata_full(G_OBJECT(element), element_quark(), this,
                          [](gpointer self) { delete static_cast<Element*>(self); });
  set_up_pads();
}

Element* Element::attached_to(gpointer element) {
  return static_cast<Element*>(g_object_get_qdata(G_OBJECT(element), element_quark()));
}

void Element::set_active_backend(cellular::Backend backend) {
  if (active_backend_.exchange(backend) == backend) return;
  GST_CAT_INFO_OBJECT(category_, element_, "active backend: %s",
                      std::string(cellular::name_of(backend)).c_str());
  g_object_notify(G_OBJECT(element_), "active-backend");
}

void Element::post_error(const Failure& failure) const {
  GST_CAT_ERROR_OBJECT(category_, element_, "%s", failure.what());
  post(element_, GST_MESSAGE_ERROR, failure);
}

void Element::post_warning(const Failure& failure) const {
  GST_CAT_WARNING_OBJECT(category_, element_, "%s", failure.what());
  post(element_, GST_MESSAGE_WARNING, failure);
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

void Element::apply_settings() {
  try {
    configure();
  } catch (const cellular::InvalidArgument& error) {
    throw Failure(GST_LIBRARY_ERROR, GST_LIBRARY_ERROR_SETTINGS, error.what());
  }
}

bool Element::start() noexcept {
  const bool started = guard(false, [this] {
    apply_settings();
    return true;
  });
  if (!started) stop();
  return started;
}

bool Element::stop() noexcept {
  return guard(false, [this] {
    release();
    set_active_backend(cellular::Backend::automatic);
    return true;
  });
}

void Element::report_unsupported_caps(GstPad* pad) {
  const auto probe = [](GstPad* probed, GstPadProbeInfo* info, gpointer self) {
    GstEvent* event = GST_PAD_PROBE_INFO_EVENT(info);
    if (GST_EVENT_TYPE(event) != GST_EVENT_CAPS) return GST_PAD_PROBE_OK;
    return static_cast<Element*>(self)->guard(GST_PAD_PROBE_OK, [&] {
      require_supported_caps(probed, event);
      return GST_PAD_PROBE_OK;
    });
  };
  gst_pad_add_probe(pad, GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, probe, this, nullptr);
}

}  // namespace cellmat
