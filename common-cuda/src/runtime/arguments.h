// Checks of what callers pass in, with messages that name the argument and what is allowed.
#pragma once

#include <charconv>
#include <cstdint>
#include <locale>
#include <optional>
#include <sstream>
#include <string>
#include <string_view>

#include "cellular/error.h"
#include "cellular/preset.h"

namespace cellular {

/// Its arguments, printed one after another.
template <class... Parts>
std::string text(const Parts&... parts) {
  std::ostringstream out;
  out.imbue(std::locale::classic());
  (out << ... << parts);
  return out.str();
}

template <class... Parts>
[[noreturn]] void reject(const Parts&... parts) {
  throw InvalidArgument(text(parts...));
}

/// With commas between.
template <class Names>
std::string listed(const Names& names) {
  std::string list;
  for (const std::string_view name : names) list += text(list.empty() ? "" : ", ", name);
  return list.empty() ? "none" : list;
}

/// `names` are in the order of the enumeration, and `what` is what an error calls the value.
template <class Enum, size_t kCount>
std::string_view name_among(const std::string_view (&names)[kCount], const char* what, Enum value) {
  const auto index = static_cast<size_t>(value);
  if (index < kCount) return names[index];
  reject(what, " is ", static_cast<int>(value), "; it must be one of ", listed(names));
}

/// Each capability that has models has these two.
template <class Model>
std::string_view model_name(Model model) {
  return name_among({"robust", "published"}, "model", model);
}

/// NaN is in no range.
template <class T>
void require_range(std::string_view name, T value, std::type_identity_t<T> low,
                   std::type_identity_t<T> high) {
  if (value >= low && value <= high) return;
  reject(name, " is ", value, "; it must be from ", low, " to ", high);
}

struct Size {
  int width = 0;
  int height = 0;

  bool operator==(const Size&) const = default;
};

std::ostream& operator<<(std::ostream& out, Size size);

/// Refuses an empty image, or one beyond the limits.
void require_size(std::string_view name, Size size);
void require_same_size(std::string_view name, Size size, std::string_view other_name, Size other);

/// For the end of a switch over the presets.
[[noreturn]] void reject_preset(Preset preset);

/// The number that is the whole of `word`, in any locale.
template <class T>
std::optional<T> parse_number(std::string_view word) {
  T value{};
  const char* const end = word.data() + word.size();
  const auto [stop, error] = std::from_chars(word.data(), end, value);
  if (error != std::errc() || stop != end) return std::nullopt;
  return value;
}

}  // namespace cellular
