// GObject properties, declared once each as fields of an element's Settings struct. A property's
// default is its field's, so the core's defaults reach gst-inspect-1.0 without being repeated.
#pragma once

#include <gst/gst.h>

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace cellmat {

struct PropertyText {
  const char* name;
  const char* nick;
  const char* blurb;
};

struct Location {
  std::optional<std::string> path{};
  unsigned times_set = 0;  ///< Setting the same path again is a change: the file may be new.

  bool operator==(const Location&) const = default;
};

template <class Enum>
struct Choice {
  Enum value;
  std::string_view nick;
  std::string_view meaning;
};

/// Registers a GEnum. Call it once for each name.
template <class Enum>
GType register_enum(const char* name, const std::vector<Choice<Enum>>& choices) {
  const auto for_ever = [](std::string_view text) {
    return g_intern_string(std::string(text).c_str());
  };
  // GLib keeps the array, which ends with a row of zeros.
  GEnumValue* values = g_new0(GEnumValue, choices.size() + 1);
  GEnumValue* next = values;
  for (const Choice<Enum>& choice : choices) {
    *next++ = {static_cast<int>(choice.value), for_ever(choice.meaning), for_ever(choice.nick)};
  }
  const GType type = g_enum_register_static(name, values);
  gst_type_mark_as_plugin_api(type, GstPluginAPIFlags{});
  return type;
}

/// Each `field` below is a function from `Settings&` to a pointer to one of its members.
template <class Settings>
class Properties {
 public:
  static constexpr auto kFlags = static_cast<GParamFlags>(
      G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS | GST_PARAM_MUTABLE_PLAYING);

  struct Property {
    GParamSpec* spec;
    std::function<void(Settings&, const GValue*)> set;
    std::function<void(Settings&, GValue*)> get;
  };

  const std::vector<Property>& all() const { return all_; }

  template <class Field, class Limit>
  void add_number(PropertyText text, Limit low, Limit high, Field field) {
    using Number = decltype(default_of(field));
    const auto spec = [&](auto make_spec) {
      return make_spec(text.name, text.nick, text.blurb, low, high, default_of(field),
                       static_cast<GParamFlags>(int{kFlags} | GST_PARAM_CONTROLLABLE));
    };
    if constexpr (std::is_same_v<Number, int>) {
      add(spec(g_param_spec_int), field, g_value_get_int, g_value_set_int);
    } else if constexpr (std::is_same_v<Number, unsigned>) {
      add(spec(g_param_spec_uint), field, g_value_get_uint, g_value_set_uint);
    } else if constexpr (std::is_same_v<Number, std::int64_t>) {
      add(spec(g_param_spec_int64), field, g_value_get_int64, g_value_set_int64);
    } else {
      static_assert(std::is_same_v<Number, float>);
      add(spec(g_param_spec_float), field, g_value_get_float, g_value_set_float);
    }
  }

  template <class Field>
  void add_boolean(PropertyText text, Field field) {
    add(g_param_spec_boolean(text.name, text.nick, text.blurb, default_of(field), kFlags), field,
        g_value_get_boolean, g_value_set_boolean);
  }

  template <class Field>
  void add_enum(PropertyText text, GType type, Field field) {
    const int initial = static_cast<int>(default_of(field));
    add(g_param_spec_enum(text.name, text.nick, text.blurb, type, initial, kFlags), field,
        g_value_get_enum, g_value_set_enum);
  }

  /// The field is a Location.
  template <class Field>
  void add_location(PropertyText text, Field field) {
    all_.push_back({g_param_spec_string(text.name, text.nick, text.blurb, nullptr, kFlags),
                    [field](Settings& settings, const GValue* value) {
                      Location& location = *field(settings);
                      ++location.times_set;
                      location.path.reset();
                      if (const char* given = g_value_get_string(value)) location.path = given;
                    },
                    [field](Settings& settings, GValue* value) {
                      const std::optional<std::string>& held = field(settings)->path;
                      g_value_set_string(value, held ? held->c_str() : nullptr);
                    }});
  }

 private:
  template <class Field>
  static auto default_of(Field field) {
    Settings settings;
    return *field(settings);
  }

  template <class Field, class Value>
  void add(GParamSpec* spec, Field field, Value (*read)(const GValue*),
           void (*write)(GValue*, Value)) {
    all_.push_back({spec,
                    [field, read](Settings& settings, const GValue* value) {
                      *field(settings) = static_cast<decltype(default_of(field))>(read(value));
                    },
                    [field, write](Settings& settings, GValue* value) {
                      write(value, static_cast<Value>(*field(settings)));
                    }});
  }

  std::vector<Property> all_;
};

}  // namespace cellmat
