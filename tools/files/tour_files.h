// Cities and tours as text: TSPLIB's files, and plain lists of coordinates.
#pragma once

#include <string>
#include <vector>

#include "cellular/tour.h"
#include "files/city_collector.h"

namespace cellmat {

/// Room for the most cities, at 128 bytes each.
inline constexpr size_t kMaxTourFileBytes = size_t{128} * cellular::kMaxCities;

/// These throw FileError with `path`, the cause, and the line where there is one.
Instance parse_instance(const std::string& path, std::string_view text);
/// The indices of a TSPLIB tour's cities, or of a plain list of their numbers.
std::vector<int> parse_tour(const std::string& path, std::string_view text,
                            const Instance& instance);

/// As TSPLIB's.
std::string encode_tour(const Instance& instance, const std::vector<int>& order);

/// A tour's length, with no exponent, and with a fraction only if it has one.
std::string length_as_text(double length);

}  // namespace cellmat
