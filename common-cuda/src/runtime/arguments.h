// Checks of what callers pass in, with messages that name the argument and what is allowed.
#pragma once

#include <cstdint>
#include <locale>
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

}  // namespace cellular
