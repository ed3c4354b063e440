// A file of settings as a flat table, whether it is YAML, JSON, OpenCV's XML, or lines of text.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace cellmat {

/// Names are compared by their letters and digits alone, in either case. A nested value's name
/// starts with its parents'. A matrix is its values, row by row. Each call throws InvalidArgument
/// with the cause.
class NamedNumbers {
 public:
  /// Adds what a file holds. Lines that have only numbers are called row0, row1 and so on.
  void parse(const std::string& path, std::string_view text);

  bool has(std::string_view name) const;
  /// The first of `names` that is there, or else the first.
  std::string first_of(const std::vector<std::string>& names) const;

  /// There must be `count` of them, unless that is 0.
  std::vector<double> numbers(std::string_view name, size_t count = 0) const;
  double number(std::string_view name) const { return numbers(name, 1)[0]; }
  /// Empty if it is not there.
  std::string word(std::string_view name) const;

 private:
  using Value = std::vector<std::string>;

  void add(std::string_view name, const Value& value);
  void parse_lines(const std::string& path, std::string_view text);
  void parse_xml(std::string_view text);
  void parse_yaml(std::string_view text);

  /// A name that is given twice is an error only if it is used, and its values differ.
  std::multimap<std::string, Value> values_;
};

}  // namespace cellmat
