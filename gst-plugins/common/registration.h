// Makes a GObject type of a class that derives from Transform or Aggregator. The class has:
//
//   static constexpr Manual kManual;
//   static std::vector<PadTemplate> pad_templates();
//   static void add_properties(Properties<Settings>&);
//   Locked<Settings> settings;
#pragma once

#include <gst/gst.h>

#include <string>
#include <utility>

#include "common/element.h"
#include "common/ref.h"
#include "common/settings.h"

namespace cellmat {

struct Manual {
  const char* name;  ///< Of the element and of its debug category.
  const char* type_name;
  const char* long_name;
  const char* classification;
  const char* description;
};

struct PadTemplate {
  const char* name;
  GstPadDirection direction;
  GstPadPresence presence;
  std::string caps;
};

template <class Class>
class Registration {
 public:
  static bool add_to(GstPlugin* plugin) {
    GTypeQuery parent;
    g_type_query(Class::parent_type(), &parent);
    const GType type = g_type_register_static_simple(
        parent.type, Class::kManual.type_name, parent.class_size, class_init, parent.instance_size,
        instance_init, GTypeFlags{});
    return gst_element_register(plugin, Class::kManual.name, GST_RANK_NONE, type);
  }

 private:
  using Settings = decltype(std::declval<Class>().settings.snapshot());

  // The identifiers of the properties. Those of the settings follow in the order of the table.
  enum : guint { kActiveBackend = 1, kStats, kQos, kFirstSetting };

  static void class_init(gpointer klass, gpointer /*data*/) {
    const Manual& manual = Class::kManual;
    GST_DEBUG_CATEGORY_INIT(category_, manual.name, 0, manual.long_name);
    GstElementClass* element_class = GST_ELEMENT_CLASS(klass);
    gst_element_class_set_static_metadata(element_class, manual.long_name, manual.classification,
                                          manual.description, "The cellmat project");
    for (const PadTemplate& pad : Class::pad_templates()) {
      const Ref<GstCaps> caps = adopt(gst_caps_from_string(pad.caps.c_str()));
      GST_MINI_OBJECT_FLAG_SET(caps.get(), GST_MINI_OBJECT_FLAG_MAY_BE_LEAKED);
      gst_element_class_add_pad_template(
          element_class, gst_pad_template_new_with_gtype(pad.name, pad.direction, pad.presence,
                                                         caps.get(), Class::pad_type()));
    }
    install_properties(G_OBJECT_CLASS(klass));
    Class::override_virtual_functions(klass);
  }

  static void install_properties(GObjectClass* klass) {
    klass->set_property = set_property;
    klass->get_property = get_property;
    constexpr auto kReadOnly = static_cast<GParamFlags>(G_PARAM_READABLE | G_PARAM_STATIC_STRINGS);
    g_object_class_install_property(
        klass, kActiveBackend,
        g_param_spec_enum("active-backend", "Active backend",
                          "The backend in use, or auto while the element is stopped",
                          backend_type(), static_cast<int>(cellular::Backend::automatic),
                          kReadOnly));
    g_object_class_install_property(
        klass, kStats,
        g_param_spec_boxed("stats", "Statistics",
                           "Since the start: the frames processed, dropped for being late, and "
                           "unpaired; and the total, last and longest time spent on one, in "
                           "nanoseconds",
                           GST_TYPE_STRUCTURE, kReadOnly));
    // It hides GstBaseTransform's, so that the four elements drop and count alike.
    g_object_class_install_property(
        klass, kQos,
        g_param_spec_boolean("qos", "Quality of service",
                             "Drop the frames that would reach the sink too late", TRUE,
                             Properties<Settings>::kFlags));
    Class::add_properties(properties());
    guint id = kFirstSetting;
    for (const auto& property : properties().all()) {
      g_object_class_install_property(klass, id++, property.spec);
    }
  }

  static void instance_init(GTypeInstance* instance, gpointer /*klass*/) {
    (new Class)->attach(GST_ELEMENT(instance), category_);
  }

  static void set_property(GObject* object, guint id, const GValue* value, GParamSpec* spec) {
    auto& self = Element::of<Class>(object);
    if (id == kQos) {
      self.drops_late_frames = g_value_get_boolean(value);
      return;
    }
    self.settings.update(
        [&](Settings& settings) { properties().all()[id - kFirstSetting].set(settings, value); });
    if (spec->value_type == output_type()) self.renegotiate();
  }

  static void get_property(GObject* object, guint id, GValue* value, GParamSpec* /*spec*/) {
    auto& self = Element::of<Class>(object);
    switch (id) {
      case kActiveBackend: return g_value_set_enum(value, static_cast<int>(self.active_backend()));
      case kStats: return g_value_take_boxed(value, self.stats().describe());
      case kQos: return g_value_set_boolean(value, self.drops_late_frames);
      default: {
        Settings settings = self.settings.snapshot();
        properties().all()[id - kFirstSetting].get(settings, value);
      }
    }
  }

  // Never destroyed, like the class: pipelines may outlive static destructors.
  static Properties<Settings>& properties() {
    static auto* const table = new Properties<Settings>;
    return *table;
  }

  static inline GstDebugCategory* category_ = nullptr;
};

}  // namespace cellmat
