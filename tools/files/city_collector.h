// Gathers an instance's cities from a file's lines, with the checks that every format shares.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "cellular/tour.h"
#include "files/text_lines.h"

namespace cellmat {

struct Instance {
  std::string name;
  cellular::TourMetric metric = cellular::TourMetric::euclidean;
  bool is_tsplib = false;
  bool is_x_longitude = false;  ///< By its headings.
  std::vector<cellular::City> cities;
  std::vector<std::int64_t> numbers;  ///< What the file calls them; from 1 if it does not.
};

/// Its errors name the line that `lines` is at. Both arguments must outlive it.
class CityCollector {
 public:
  CityCollector(const TextLines& lines, Instance& instance) : lines_(lines), instance_(instance) {}

  /// The file says how many cities it has. `name` is what it calls that count.
  void declare_count(const std::string& name, std::string_view word);

  /// With no `number`, a city has its place in the file.
  void add(std::optional<std::string_view> number, std::string_view x, std::string_view y);

  /// Throws if there are none, or not as many as were declared.
  void check_count() const;

 private:
  void require_room_for(std::int64_t count) const;
  double coordinate(std::string_view word) const;

  const TextLines& lines_;
  Instance& instance_;
  std::unordered_map<std::int64_t, int> line_of_city_;
  std::int64_t declared_count_ = 0;
  std::string count_name_;
  int count_line_ = 0;
};

}  // namespace cellmat
