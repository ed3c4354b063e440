// The plugin's entry point, which makes a GObject type of each registered class.
#include <gst/base/gstaggregator.h>

#include <algorithm>

#include "common/declaration.h"
#include "common/element.h"

namespace cellmat {
namespace {

// GObject wants each property to have an identifier. Those of the settings follow these.
enum : guint { kActiveBackend = 1, kStats, kQos, kFirstSetting };

void set_property(GObject* object, guint id, const GValue* value, GParamSpec* property) {
  Element& self = Element::of(object);
  if (id != kQos) return self.set_property(property, value);
  self.drops_late_frames = g_value_get_boolean(value);
}

void get_property(GObject* object, guint id, GValue* value, GParamSpec* property) {
  const Element& self = Element::of(object);
  switch (id) {
    case kActiveBackend: return g_value_set_enum(value, static_cast<int>(self.active_backend()));
    case kStats: return g_value_take_boxed(value, self.describe_stats());
    case kQos: return g_value_set_boolean(value, self.drops_late_frames);
    default: self.wanted_settings().get(property, value);
  }
}

void install_properties(GObjectClass* klass, const Declaration& declared) {
  klass->set_property = set_property;
  klass->get_property = get_property;
  guint id = kFirstSetting;
  const auto install = [&](GParamSpec* each) {
    g_object_class_install_property(klass, id++, each);
  };
  std::ranges::for_each(declared.properties, install);
  std::ranges::for_each(option_properties(declared.capability, declared.options_in_caps), install);
  if (declared.outputs) {
    std::vector<Choice> kinds{
        {Output::picture, "picture", "Ordinary video, to look at"},
        {Output::raw, "raw", "The numbers"},
        {Output::meta, "meta", "The input, untouched, with the numbers attached as a custom meta"}};
    kinds.insert(kinds.end(), declared.more_outputs.begin(), declared.more_outputs.end());
    const std::string owner = declared.more_outputs.empty() ? "GstCellmat" : declared.type_name;
    install(enum_property("output", declared.outputs, owner + "Output", kinds));
  }
  id = kActiveBackend;
  install(g_param_spec_enum("active-backend", nullptr,
                            "The backend in use, or auto while the element is stopped",
                            g_object_class_find_property(klass, "backend")->value_type,
                            static_cast<int>(cellular::Backend::automatic), G_PARAM_READABLE));
  install(g_param_spec_boxed("stats", nullptr,
                             "Since the start: the frames processed, dropped for being late, and "
                             "unpaired; and the total, last and longest time spent on one, in "
                             "nanoseconds",
                             GST_TYPE_STRUCTURE, G_PARAM_READABLE));
  // It hides GstBaseTransform's, so that all elements drop and count alike.
  install(g_param_spec_boolean("qos", nullptr, "Drop the frames that would reach the sink too late",
                               TRUE, kMutablePlaying));
}

void add_pad_templates(GstElementClass* klass, const Declaration& declared) {
  const auto add = [&](const char* name, GstPadDirection direction, GstPadPresence presence,
                       const Ref<GstCaps>& caps) {
    GST_MINI_OBJECT_FLAG_SET(caps.get(), GST_MINI_OBJECT_FLAG_MAY_BE_LEAKED);
    const GType type = GST_IS_AGGREGATOR_CLASS(klass) ? GST_TYPE_AGGREGATOR_PAD : GST_TYPE_PAD;
    gst_element_class_add_pad_template(
        klass, gst_pad_template_new_with_gtype(name, direction, presence, caps.get(), type));
  };
  add(declared.main_pad, GST_PAD_SINK, GST_PAD_ALWAYS, input_caps());
  if (declared.side_pad) add(declared.side_pad, GST_PAD_SINK, GST_PAD_REQUEST, input_caps());
  add("src", GST_PAD_SRC, GST_PAD_ALWAYS,
      adopt(gst_caps_merge(any_video_caps().release(), declared.raw_caps().release())));
}

// One for each type, and never destroyed: pipelines may outlive static destructors.
struct TypeData {
  ElementClass functions;
  Declaration declared = functions.declare();
  GstDebugCategory* category = nullptr;
};

GQuark type_data_quark() { return g_quark_from_static_string("cellmat-type"); }

TypeData& data_of(gpointer klass) {
  return *static_cast<TypeData*>(g_type_get_qdata(G_TYPE_FROM_CLASS(klass), type_data_quark()));
}

void class_init(gpointer klass, gpointer /*data*/) {
  auto& [functions, declared, category] = data_of(klass);
  GST_DEBUG_CATEGORY_INIT(category, declared.name, 0, declared.long_name);
  gst_element_class_set_static_metadata(GST_ELEMENT_CLASS(klass), declared.long_name,
                                        declared.classification, declared.description,
                                        "The cellmat project");
  add_pad_templates(GST_ELEMENT_CLASS(klass), declared);
  install_properties(G_OBJECT_CLASS(klass), declared);
  functions.override_virtual_functions(klass);
}

// While this runs, the instance's class is the one that it is for, and `klass` may be a subclass.
void instance_init(GTypeInstance* instance, gpointer /*klass*/) {
  const auto& [functions, declared, category] = data_of(instance->g_class);
  functions.make()->attach(GST_ELEMENT(instance), declared, category);
}

gboolean register_elements(GstPlugin* plugin) {
  register_metas();
  return std::ranges::all_of(element_classes(), [&](const ElementClass& functions) {
    auto* const data = new TypeData{functions};
    GTypeQuery parent;
    g_type_query(functions.parent_type(), &parent);
    const GType type =
        g_type_register_static_simple(parent.type, data->declared.type_name, parent.class_size,
                                      class_init, parent.instance_size, instance_init, {});
    g_type_set_qdata(type, type_data_quark(), data);
    return gst_element_register(plugin, data->declared.name, GST_RANK_NONE, type);
  });
}

}  // namespace
}  // namespace cellmat

#define PACKAGE "cellmat"  // Read by the macro below.
GST_PLUGIN_DEFINE(GST_VERSION_MAJOR, GST_VERSION_MINOR, cellmat,
                  "Trained stack filters, superpixels, stereo and optical flow",
                  cellmat::register_elements, CELLMAT_VERSION, "MIT/X11", PACKAGE,
                  "Unknown package origin")
