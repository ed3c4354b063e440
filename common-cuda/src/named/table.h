// How an option's name leads to its place among the values.
#pragma once

#include <functional>
#include <limits>

#include "cellular/named_options.h"
#include "runtime/arguments.h"

namespace cellular {

struct NamedOption {
  OptionInfo info;
  std::function<OptionValue(OptionValues&)> get;
  /// The value has the type that `get` gives, and is one of the choices if there are any.
  std::function<void(OptionValues&, const OptionValue&)> set;
  /// If `get` may give another value than was set.
  std::function<OptionValue(OptionValues&)> get_as_set = nullptr;
};

/// In the order in which changes are made.
using OptionTable = std::vector<NamedOption>;

const OptionTable& table_of(Capability capability);

/// A number or a switch, at `*place(values)`.
template <class Place>
NamedOption plain_option(const char* name, const char* help, Place place) {
  using T = std::remove_pointer_t<std::invoke_result_t<Place, OptionValues&>>;
  using Number = std::conditional_t<std::is_integral_v<T>, std::int64_t, double>;
  using Wide = std::conditional_t<std::is_same_v<T, bool>, bool, Number>;
  return {{name, help},
          [=](OptionValues& values) { return static_cast<Wide>(*place(values)); },
          [=](OptionValues& values, const OptionValue& value) {
            const Wide wide = std::get<Wide>(value);
            if constexpr (std::is_same_v<Wide, std::int64_t>) {
              require_range(name, wide, std::numeric_limits<T>::min(),
                            std::numeric_limits<T>::max());
            }
            *place(values) = static_cast<T>(wide);
          }};
}

/// An enumeration that ends with `last`, by the names of its values.
template <class Enum, class Place>
NamedOption choice_option(const char* name, const char* help, Enum last, Place place) {
  std::vector<std::string> choices;
  for (int i = 0; i <= static_cast<int>(last); ++i) choices.emplace_back(name_of(Enum{i}));
  return {{name, help, choices},
          [=](OptionValues& values) { return std::string(name_of(*place(values))); },
          [=](OptionValues& values, const OptionValue& value) {
            const auto found =
                std::find(choices.begin(), choices.end(), std::get<std::string>(value));
            *place(values) = static_cast<Enum>(found - choices.begin());
          }};
}

/// `option`, which then calls `follow` to set those that depend on it.
inline NamedOption leading(NamedOption option, void (*follow)(OptionValues&)) {
  option.set = [set = option.set, follow](OptionValues& values, const OptionValue& value) {
    set(values, value);
    follow(values);
  };
  return option;
}

}  // namespace cellular
