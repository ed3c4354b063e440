// GObject properties: one for each of the core's options, made from its descriptor, and those that
// an element adds.
#pragma once

#include <gst/gst.h>

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "cellular/named_options.h"

namespace cellmat {

inline constexpr auto kMutablePlaying =
    static_cast<GParamFlags>(G_PARAM_READWRITE | GST_PARAM_MUTABLE_PLAYING);

/// A value of an enumeration.
struct Choice {
  template <class Enum>
  Choice(Enum value, std::string_view name, std::string_view text)
      : number(static_cast<int>(value)), nick(name), meaning(text) {}
  /// For a value that the core has a name for.
  template <class Enum>
  Choice(Enum value, std::string_view text) : Choice(value, name_of(value), text) {}

  int number;
  std::string nick;
  std::string meaning;
};

GParamSpec* enum_property(const std::string& name, const std::string& blurb, std::string type_name,
                          const std::vector<Choice>& choices, int default_value = 0);
/// It has the first of the types gint, guint and gint64 that holds the range.
GParamSpec* integer_property(const std::string& name, const std::string& blurb, gint64 least,
                             gint64 most, gint64 default_value);

/// Those for a capability's options, but for the ones that are `left_out`.
std::vector<GParamSpec*> option_properties(cellular::Capability capability,
                                           const std::vector<std::string>& left_out);

/// The values of an element's properties. Only those that were set are held, so the order in which
/// they were set does not matter, and an option of effort follows the preset until it is set.
class Settings {
 public:
  Settings() = default;
  Settings(GObjectClass* owner, cellular::Capability capability)
      : owner_(owner), capability_(capability) {}

  void set(GParamSpec* property, const GValue* value);
  void get(GParamSpec* property, GValue* value) const;

  /// An integer or an enumeration, by the name of its property.
  template <class T = int>
  T value(const char* name) const {
    return static_cast<T>(integer(name));
  }
  /// These two are for an element's own property. The text is empty for null.
  double number(const char* name) const;
  std::optional<std::string> text(const char* name) const;

  bool is_default(const char* name) const;
  /// How often an element's own property was set, if only to the value that it had.
  unsigned times_set(const char* name) const;
  /// Grows when a value changes, and whenever text is set: it may name a file that is new.
  unsigned revision() const { return revision_; }

  /// The options that were set. Throws as NamedOptions does if they do not fit together.
  cellular::NamedOptions named_options() const;
  /// Works out `options()`. Throws as NamedOptions does if they do not fit together, or if one that
  /// was set does not apply.
  void resolve();
  const cellular::OptionValues& options() const { return *options_; }

 private:
  gint64 integer(const char* name) const;
  cellular::OptionValue preset_value(const std::string& option) const;

  GObjectClass* owner_ = nullptr;
  cellular::Capability capability_{};
  cellular::NamedOptions::Changes given_options_;
  cellular::NamedOptions::Changes given_own_;
  std::map<std::string, unsigned> times_set_;
  unsigned revision_ = 0;
  std::shared_ptr<const cellular::OptionValues> options_;
};

}  // namespace cellmat
