#pragma once

#include <charconv>
#include <optional>
#include <string_view>

namespace cellular {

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
