#include "common/properties.h"

#include <algorithm>

#include "cellular/error.h"

namespace cellmat {
namespace {

using cellular::OptionInfo;
using cellular::OptionValue;

constexpr auto kControllable =
    static_cast<GParamFlags>(int{kMutablePlaying} | GST_PARAM_CONTROLLABLE);

// These options also go by the names that other GStreamer elements use for them.
const std::map<std::string_view, const char*> kCustomaryNames{
    {"preset", "speed-preset"}, {"threads", "n-threads"}, {"filtered_channels", "planes"}};

// Under this key, the property of an option holds its descriptor.
constexpr const char* kDescriptor = "cellmat-option";

const OptionInfo* option_of(GParamSpec* property) {
  return static_cast<OptionInfo*>(
      g_param_spec_get_qdata(property, g_quark_from_static_string(kDescriptor)));
}

std::string camel_case(std::string name) {
  for (std::size_t i = 0; i < name.size(); ++i) {
    if (i == 0 || name[i - 1] == '_') name[i] = g_ascii_toupper(name[i]);
  }
  std::erase(name, '_');
  return name;
}

GParamSpec* property_for(const OptionInfo& option, const std::string& name, bool is_customary) {
  std::string blurb = option.help;
  if (option.is_effort) blurb += " Until it is set, it follows the preset.";
  if (!option.condition.empty()) blurb += " It applies only if " + option.condition + ".";
  if (is_customary) blurb += " It is the option " + option.name + " by another name.";

  if (const auto* on = std::get_if<bool>(&option.default_value)) {
    return g_param_spec_boolean(name.c_str(), nullptr, blurb.c_str(), *on, kMutablePlaying);
  }
  if (const auto* real = std::get_if<double>(&option.default_value)) {
    return g_param_spec_float(name.c_str(), nullptr, blurb.c_str(), option.least, option.most,
                              *real, kControllable);
  }
  if (const auto* whole = std::get_if<std::int64_t>(&option.default_value)) {
    if (!is_customary) return integer_property(name, blurb, option.least, option.most, *whole);
    return g_param_spec_uint(name.c_str(), nullptr, blurb.c_str(), option.least, option.most,
                             *whole, kControllable);
  }
  const auto& text = std::get<std::string>(option.default_value);
  if (option.choices.empty()) {
    return g_param_spec_string(name.c_str(), nullptr, blurb.c_str(), text.c_str(), kMutablePlaying);
  }
  std::vector<Choice> choices;
  choices.reserve(option.choices.size());
  for (const std::string& nick : option.choices) choices.emplace_back(choices.size(), nick, nick);
  return enum_property(name, blurb, "GstCellmat" + camel_case(option.name), choices,
                       std::ranges::find(option.choices, text) - option.choices.begin());
}

// A GValue that frees what it holds.
struct Value : GValue {
  explicit Value(GType type) : GValue{} { g_value_init(this, type); }
  Value(const Value&) = delete;
  ~Value() { g_value_unset(this); }
};

gint64 integer_of(const GValue* value) {
  Value wide(G_TYPE_INT64);
  g_value_transform(value, &wide);
  return g_value_get_int64(&wide);
}

// Empty for null text.
std::optional<OptionValue> load(GParamSpec* property, const GValue* value) {
  switch (G_TYPE_FUNDAMENTAL(property->value_type)) {
    case G_TYPE_BOOLEAN: return g_value_get_boolean(value) != FALSE;
    case G_TYPE_FLOAT: return double{g_value_get_float(value)};
    case G_TYPE_DOUBLE: return g_value_get_double(value);
    case G_TYPE_ENUM:
      return g_enum_get_value(G_PARAM_SPEC_ENUM(property)->enum_class, g_value_get_enum(value))
          ->value_nick;
    case G_TYPE_STRING:
      if (const char* text = g_value_get_string(value)) return text;
      return {};
    default: return std::int64_t{integer_of(value)};
  }
}

void store(GParamSpec* property, const OptionValue& held, GValue* value) {
  switch (G_TYPE_FUNDAMENTAL(property->value_type)) {
    case G_TYPE_BOOLEAN: return g_value_set_boolean(value, std::get<bool>(held));
    case G_TYPE_FLOAT: return g_value_set_float(value, std::get<double>(held));
    case G_TYPE_DOUBLE: return g_value_set_double(value, std::get<double>(held));
    case G_TYPE_INT: return g_value_set_int(value, std::get<std::int64_t>(held));
    case G_TYPE_UINT: return g_value_set_uint(value, std::get<std::int64_t>(held));
    case G_TYPE_INT64: return g_value_set_int64(value, std::get<std::int64_t>(held));
    case G_TYPE_STRING: return g_value_set_string(value, std::get<std::string>(held).c_str());
    default:
      g_value_set_enum(value, g_enum_get_value_by_nick(G_PARAM_SPEC_ENUM(property)->enum_class,
                                                       std::get<std::string>(held).c_str())
                                  ->value);
  }
}

}  // namespace

// Properties with the same choices share a type, so that one can be bound to another.
GParamSpec* enum_property(const std::string& name, const std::string& blurb, std::string type_name,
                          const std::vector<Choice>& choices, int default_value) {
  static std::map<std::string, GType> types;
  std::string nicks;
  for (const Choice& choice : choices) nicks.append(choice.nick).append(" ");
  GType& type = types[nicks];
  if (type == G_TYPE_INVALID) {
    // GLib keeps the array, which ends with a row of zeros.
    GEnumValue* values = g_new0(GEnumValue, choices.size() + 1);
    std::ranges::transform(choices, values, [](const Choice& choice) {
      return GEnumValue{choice.number, g_intern_string(choice.meaning.c_str()),
                        g_intern_string(choice.nick.c_str())};
    });
    if (g_type_from_name(type_name.c_str())) type_name += std::to_string(types.size());
    type = g_enum_register_static(type_name.c_str(), values);
    gst_type_mark_as_plugin_api(type, GstPluginAPIFlags{});
  }
  return g_param_spec_enum(name.c_str(), nullptr, blurb.c_str(), type, default_value,
                           kMutablePlaying);
}

GParamSpec* integer_property(const std::string& name, const std::string& blurb, gint64 least,
                             gint64 most, gint64 default_value) {
  const auto make = [&](auto of_type) {
    return of_type(name.c_str(), nullptr, blurb.c_str(), least, most, default_value, kControllable);
  };
  if (least >= G_MININT && most <= G_MAXINT) return make(g_param_spec_int);
  return least >= 0 && most <= G_MAXUINT ? make(g_param_spec_uint) : make(g_param_spec_int64);
}

std::vector<GParamSpec*> option_properties(cellular::Capability capability,
                                           const std::vector<std::string>& left_out) {
  std::vector<GParamSpec*> properties;
  for (const OptionInfo& option : cellular::NamedOptions(capability).list()) {
    if (std::ranges::count(left_out, option.name) > 0) continue;
    const auto add = [&](std::string name, bool is_customary) {
      std::ranges::replace(name, '_', '-');
      properties.push_back(property_for(option, name, is_customary));
      g_param_spec_set_qdata_full(properties.back(), g_quark_from_static_string(kDescriptor),
                                  new OptionInfo(option),
                                  [](gpointer held) { delete static_cast<OptionInfo*>(held); });
    };
    add(option.name, false);
    if (kCustomaryNames.contains(option.name)) add(kCustomaryNames.at(option.name), true);
  }
  return properties;
}

void Settings::set(GParamSpec* property, const GValue* value) {
  Value old(property->value_type);
  get(property, &old);
  if (G_VALUE_HOLDS_STRING(value) || g_param_values_cmp(property, &old, value) != 0) ++revision_;
  ++times_set_[property->name];

  const OptionInfo* option = option_of(property);
  cellular::NamedOptions::Changes& given = option ? given_options_ : given_own_;
  const std::string name = option ? option->name : property->name;
  given.erase(name);
  if (const std::optional<OptionValue> held = load(property, value)) given.emplace(name, *held);
}

void Settings::get(GParamSpec* property, GValue* value) const {
  const OptionInfo* option = option_of(property);
  const cellular::NamedOptions::Changes& given = option ? given_options_ : given_own_;
  const auto found = given.find(option ? option->name : property->name);
  if (found != given.end()) return store(property, found->second, value);
  if (option && option->is_effort) return store(property, preset_value(option->name), value);
  g_param_value_set_default(property, value);
}

// The options that set others are listed before them.
OptionValue Settings::preset_value(const std::string& option) const {
  cellular::NamedOptions named(capability_);
  for (const OptionInfo& earlier : named.list()) {
    if (earlier.name == option) break;
    const auto given = given_options_.find(earlier.name);
    try {
      if (given != given_options_.end()) named.set({*given});
    } catch (const cellular::Error&) {
      continue;  // `resolve` reports it.
    }
  }
  return named.get(option);
}

gint64 Settings::integer(const char* name) const {
  GParamSpec* property = g_object_class_find_property(owner_, name);
  Value held(property->value_type);
  get(property, &held);
  return integer_of(&held);
}

double Settings::number(const char* name) const {
  Value value(G_TYPE_DOUBLE);
  get(g_object_class_find_property(owner_, name), &value);
  return g_value_get_double(&value);
}

std::optional<std::string> Settings::text(const char* name) const {
  if (!given_own_.contains(name)) return {};
  return std::get<std::string>(given_own_.at(name));
}

unsigned Settings::times_set(const char* name) const {
  return times_set_.contains(name) ? times_set_.at(name) : 0;
}

bool Settings::is_default(const char* name) const {
  GParamSpec* property = g_object_class_find_property(owner_, name);
  Value held(property->value_type);
  get(property, &held);
  return g_param_value_defaults(property, &held) != FALSE;
}

cellular::NamedOptions Settings::named_options() const {
  cellular::NamedOptions named(capability_);
  named.set(given_options_);
  // It applies to an element on the CPU too, whose output may be in CUDA memory.
  named.restore({{"cuda_device_id", named.get("cuda_device_id")}});
  return named;
}

void Settings::resolve() {
  const cellular::NamedOptions named = named_options();
  named.require_effective();
  options_ = std::make_shared<cellular::OptionValues>(named.values());
}

}  // namespace cellmat
