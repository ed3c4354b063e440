#include "files/city_collector.h"

#include <cmath>

namespace cellmat {

void CityCollector::declare_count(const std::string& name, std::string_view word) {
  declared_count_ = lines_.whole_number(word, name);
  require_room_for(declared_count_);
  count_name_ = name;
  count_line_ = lines_.number();
}

void CityCollector::add(std::optional<std::string_view> number, std::string_view x,
                        std::string_view y) {
  const std::int64_t place = std::ssize(instance_.cities) + 1;
  require_room_for(place);
  const std::int64_t city = number ? lines_.whole_number(*number, "a city's number") : place;
  if (const auto [first, is_new] = line_of_city_.emplace(city, lines_.number()); !is_new) {
    lines_.fail("city " + std::to_string(city) + " is already on line " +
                std::to_string(first->second));
  }
  instance_.numbers.push_back(city);
  instance_.cities.push_back({coordinate(x), coordinate(y)});
}

void CityCollector::check_count() const {
  const auto count = std::ssize(instance_.cities);
  if (count == 0) lines_.fail_at(0, "it has no cities");
  if (count_line_ != 0 && count != declared_count_) {
    lines_.fail_at(count_line_, count_name_ + " is " + std::to_string(declared_count_) +
                                    ", but the file has " + std::to_string(count) + " cities");
  }
}

void CityCollector::require_room_for(std::int64_t count) const {
  if (count <= cellular::kMaxCities) return;
  lines_.fail("that makes " + std::to_string(count) + " cities; the limit is " +
              std::to_string(cellular::kMaxCities));
}

double CityCollector::coordinate(std::string_view word) const {
  if (word.empty()) lines_.fail("a coordinate is missing");
  const std::optional<double> value = number_in(word);
  if (!value) lines_.fail("the coordinate " + in_quotes(word) + " is not a number");
  if (!(std::abs(*value) <= cellular::kMaxCityCoordinate))
    lines_.fail("the coordinate " + in_quotes(word) + " is not from -1e15 to 1e15");
  return *value;
}

}  // namespace cellmat
