#include "tour_files.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <cmath>
#include <filesystem>
#include <unordered_map>
#include <utility>

#include "text.h"
#include "text_lines.h"

namespace cellmat {
namespace {

using cellular::TourMetric;
using Words = std::vector<std::string_view>;

std::string upper_case(std::string_view word) {
  std::string upper(word);
  for (char& c : upper) c = static_cast<char>(std::toupper(static_cast<unsigned char>(c)));
  return upper;
}

// "KEY : value", whose colon may be missing.
struct Entry {
  explicit Entry(std::string_view line)
      : key(upper_case(line.substr(0, line.find_first_of(": \t")))) {
    value = trimmed(line.substr(key.size()));
    has_colon = value.starts_with(':');
    if (has_colon) value = trimmed(value.substr(1));
  }

  bool is_section() const { return key.ends_with("_SECTION"); }
  // Its value may be followed by a remark.
  std::string word() const { return upper_case(value.substr(0, value.find_first_of(" \t"))); }

  std::string key;
  std::string_view value;
  bool has_colon;
};

std::int64_t whole_number(const TextLines& lines, std::string_view word, const std::string& what) {
  const double value = number_in(word).value_or(-1);
  if (!(value >= 0 && value <= 1e15 && value == std::floor(value)))
    lines.fail(what + " is " + in_quotes(word) + "; it must be a whole number, 0 or more");
  return static_cast<std::int64_t>(value);
}

// A spreadsheet's #N/A or #REF! is a lost coordinate, and no comment.
std::string_view without_comment(std::string_view line) {
  const std::string_view rest = line.substr(std::min(line.find('#'), line.size()));
  const std::string_view word = rest.substr(0, rest.find_first_of(" \t,;\""));
  if (word == "#N/A" || word.ends_with('!') || word.ends_with('?')) return line;
  return trimmed(line.substr(0, line.size() - rest.size()));
}

// One kind only, so that a decimal comma is never taken for one.
std::string_view separators_of(std::string_view line) {
  if (line.find(';') != std::string_view::npos) return ";";
  return line.find(',') != std::string_view::npos ? "," : " \t";
}

bool names_numbers(std::string_view heading) {
  constexpr std::array kEndings{"ID", "NO", "NO.", "NR", "NUMBER", "NODE", "CITY", "INDEX", "NAME"};
  return std::ranges::any_of(kEndings,
                             [&](const char* ending) { return heading.ends_with(ending); });
}

class InstanceParser {
 public:
  InstanceParser(const std::string& path, std::string_view text) : lines_(path, text) {
    instance_.name = std::filesystem::path(path).stem();
  }

  Instance parse() {
    is_tsplib() ? parse_tsplib() : parse_list();
    const auto count = std::ssize(instance_.cities);
    if (count == 0) lines_.fail_at(0, "it has no cities");
    if (count_line_ != 0 && count != declared_count_) {
      lines_.fail_at(count_line_, count_name_ + " is " + std::to_string(declared_count_) +
                                      ", but the file has " + std::to_string(count) + " cities");
    }
    return std::move(instance_);
  }

 private:
  bool is_tsplib() const {
    for (TextLines ahead = lines_; ahead.next();) {
      const Entry entry(ahead.line());
      if (entry.is_section() || entry.key == "EDGE_WEIGHT_TYPE" || entry.key == "DIMENSION")
        return true;
    }
    return false;
  }

  void parse_tsplib() {
    std::string section;
    bool has_metric = false;
    while (lines_.next()) {
      const Entry entry(lines_.line());
      if (entry.key == "EOF") break;
      if (entry.key.starts_with('#')) continue;
      if (entry.is_section()) {
        section = entry.key;
        if (section != "NODE_COORD_SECTION" && section != "DISPLAY_DATA_SECTION")
          lines_.fail(section + " is not supported; the cities must be in a NODE_COORD_SECTION");
      } else if (section.empty() || entry.has_colon) {
        has_metric = has_metric || entry.key == "EDGE_WEIGHT_TYPE";
        take(entry);
      } else if (section == "NODE_COORD_SECTION") {
        const Words words = words_of(lines_.line());
        if (words.size() != 3)
          lines_.fail(in_quotes(lines_.line()) + " is not a city's number, x and y");
        add_city(words);
      }
    }
    if (section.empty()) lines_.fail_at(0, "it has no NODE_COORD_SECTION");
    if (!has_metric) lines_.fail_at(0, "it has no EDGE_WEIGHT_TYPE");
  }

  // Other keys say nothing that changes the tour.
  void take(const Entry& entry) {
    const auto refuse = [&](const std::string& allowed) {
      lines_.fail(entry.key + " " + in_quotes(entry.value) + " is not supported; it must be " +
                  allowed);
    };
    if (number_in(entry.key)) lines_.fail("a city comes before any NODE_COORD_SECTION");
    if (entry.key == "NAME" && !entry.value.empty()) instance_.name = entry.value;
    if (entry.key == "TYPE" && entry.word() != "TSP") refuse("TSP");
    if (entry.key == "NODE_COORD_TYPE" && entry.word() != "TWOD_COORDS") refuse("TWOD_COORDS");
    if (entry.key == "DIMENSION") declare_count("DIMENSION", entry.value);
    if (entry.key != "EDGE_WEIGHT_TYPE") return;
    for (const TourMetric metric :
         {TourMetric::euc_2d, TourMetric::ceil_2d, TourMetric::att, TourMetric::geo}) {
      instance_.metric = metric;
      if (entry.word() == upper_case(name_of(metric))) return;
    }
    refuse("EUC_2D, CEIL_2D, ATT or GEO");
  }

  // Before the cities there may be headings, and their count.
  void parse_list() {
    size_t columns = 0;
    bool has_numbers_named = false;
    while (lines_.next()) {
      const std::string_view line = without_comment(lines_.line());
      const Words words = words_of(line, separators_of(line));
      if (words.empty() || upper_case(line) == "EOF") continue;
      const bool has_numbers = std::any_of(words.begin(), words.end(), [](std::string_view word) {
        return word.find_first_of("0123456789+-.") == 0;
      });
      if (columns == 0 && !has_numbers) {
        check_headings(words);
        has_numbers_named = words.size() == 3 && names_numbers(upper_case(words[0]));
        instance_.has_longitude_first =
            words.size() >= 2 && upper_case(words.back()).starts_with("LAT");
      } else if (columns == 0 && words.size() == 1 && count_line_ == 0 &&
                 line.find_first_not_of("0123456789") == std::string_view::npos) {
        declare_count("the count", words[0]);
      } else {
        if (columns == 0) columns = std::clamp<size_t>(words.size(), 2, 3);
        if (words.size() != columns) {
          lines_.fail(in_quotes(line) + " is not " +
                      (columns == 2 ? "a city's x and y" : "a city's number, x and y"));
        }
        add_city(words);
        if (!has_numbers_named) check_numbering();
      }
    }
  }

  // Three columns could also be x, y and something else.
  void check_numbering() const {
    const std::vector<std::int64_t>& numbers = instance_.numbers;
    if (numbers.front() <= 1 && numbers.back() == numbers.front() + std::ssize(numbers) - 1) return;
    lines_.fail(
        "the first of three columns does not count from 0 or 1; if it is the city's number, say so "
        "with the headings 'number x y'");
  }

  void check_headings(const Words& words) const {
    if (words.size() == 3 && (upper_case(words[0]) == "X" || upper_case(words[0]) == "Y"))
      lines_.fail("of three columns, the first must be the city's number and not a coordinate");
  }

  void declare_count(const std::string& name, std::string_view word) {
    declared_count_ = whole_number(lines_, word, name);
    require_room_for(declared_count_);
    count_name_ = name;
    count_line_ = lines_.number();
  }

  void require_room_for(std::int64_t count) const {
    if (count <= cellular::kMaxCities) return;
    lines_.fail("that makes " + std::to_string(count) + " cities; the limit is " +
                std::to_string(cellular::kMaxCities));
  }

  void add_city(const Words& words) {
    require_room_for(std::ssize(instance_.cities) + 1);
    const auto coordinate = [&](std::string_view word) {
      const std::optional<double> value = number_in(word);
      if (!value) {
        const bool may_have_comma = word.find_first_of(", ") != std::string_view::npos;
        lines_.fail("the coordinate " + in_quotes(word) + " is not a number" +
                    (may_have_comma ? "; a decimal comma must become a point" : ""));
      }
      if (!(std::abs(*value) <= cellular::kMaxCityCoordinate))
        lines_.fail("the coordinate " + in_quotes(word) + " is not from -1e15 to 1e15");
      return *value;
    };
    const std::int64_t number = words.size() == 3
                                    ? whole_number(lines_, words[0], "a city's number")
                                    : std::ssize(instance_.cities) + 1;
    if (const auto [first, is_new] = line_of_city_.emplace(number, lines_.number()); !is_new) {
      lines_.fail("city " + std::to_string(number) + " is already on line " +
                  std::to_string(first->second));
    }
    instance_.numbers.push_back(number);
    instance_.cities.push_back({coordinate(words.end()[-2]), coordinate(words.back())});
  }

  TextLines lines_;
  Instance instance_;
  std::unordered_map<std::int64_t, int> line_of_city_;
  std::int64_t declared_count_ = 0;
  std::string count_name_;
  int count_line_ = 0;
};

}  // namespace

Instance parse_instance(const std::string& path, std::string_view text) {
  return InstanceParser(path, text).parse();
}

std::vector<int> parse_tour(const std::string& path, std::string_view text,
                            const Instance& instance) {
  constexpr int kVisited = -1;
  std::unordered_map<std::int64_t, int> index_of;
  for (int i = 0; i < std::ssize(instance.numbers); ++i) index_of[instance.numbers[i]] = i;
  std::vector<int> order;
  TextLines lines(path, text);
  for (bool has_ended = false; !has_ended && lines.next();) {
    const Words words = words_of(lines.line());
    if (!number_in(words.front()) && order.empty()) continue;
    for (const std::string_view word : words) {
      has_ended = has_ended || word == "-1" || upper_case(word) == "EOF";
      if (has_ended) break;
      const auto found = index_of.find(whole_number(lines, word, "a city's number"));
      if (found == index_of.end()) lines.fail("the instance has no city " + std::string(word));
      if (found->second == kVisited) lines.fail("city " + std::string(word) + " comes twice");
      order.push_back(std::exchange(found->second, kVisited));
    }
  }
  if (order.size() != instance.cities.size()) {
    lines.fail_at(0, "it visits " + std::to_string(order.size()) +
                         " cities, but the instance has " + std::to_string(instance.cities.size()));
  }
  return order;
}

std::string encode_tour(const Instance& instance, const std::vector<int>& order) {
  std::string text = "NAME : " + printable(instance.name) + ".tour\nCOMMENT : Length " +
                     length_as_text(tour_length(instance.cities, order, instance.metric)) +
                     "\nTYPE : TOUR\nDIMENSION : " + std::to_string(order.size()) +
                     "\nTOUR_SECTION\n";
  for (const int city : order) text += std::to_string(instance.numbers[city]) + '\n';
  return text + "-1\nEOF\n";
}

std::string length_as_text(double length) {
  std::array<char, 512> digits{};  // Enough for any double.
  return {digits.data(),
          std::to_chars(digits.begin(), digits.end(), length, std::chars_format::fixed).ptr};
}

}  // namespace cellmat
