#include "files/tour_files.h"

#include <array>
#include <charconv>
#include <filesystem>
#include <unordered_map>
#include <utility>

#include "files/city_list.h"
#include "files/text_lines.h"
#include "report/messages.h"

namespace cellmat {
namespace {

using cellular::TourMetric;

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

bool is_tsplib(TextLines lines) {
  while (lines.next()) {
    const Entry entry(lines.line());
    if (entry.is_section() || entry.key == "EDGE_WEIGHT_TYPE" || entry.key == "DIMENSION")
      return true;
  }
  return false;
}

class TsplibReader {
 public:
  TsplibReader(TextLines& lines, Instance& instance)
      : lines_(lines), instance_(instance), cities_(lines, instance) {}

  void read() {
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
      } else if (section.empty() || (entry.has_colon && !number_in(entry.key))) {
        has_metric = has_metric || entry.key == "EDGE_WEIGHT_TYPE";
        take(entry);
      } else if (section == "NODE_COORD_SECTION") {
        const Words words = words_of(lines_.line());
        if (words.size() != 3)
          lines_.fail(in_quotes(lines_.line()) + " is not a city's number, x and y");
        cities_.add(words[0], words[1], words[2]);
      }
    }
    if (section.empty()) lines_.fail_at(0, "it has no NODE_COORD_SECTION");
    if (!has_metric) lines_.fail_at(0, "it has no EDGE_WEIGHT_TYPE");
    cities_.check_count();
  }

 private:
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
    if (entry.key == "DIMENSION") cities_.declare_count("DIMENSION", entry.value);
    if (entry.key != "EDGE_WEIGHT_TYPE") return;
    for (const TourMetric metric :
         {TourMetric::euc_2d, TourMetric::ceil_2d, TourMetric::att, TourMetric::geo}) {
      instance_.metric = metric;
      if (entry.word() == upper_case(name_of(metric))) return;
    }
    refuse("EUC_2D, CEIL_2D, ATT or GEO");
  }

  TextLines& lines_;
  Instance& instance_;
  CityCollector cities_;
};

}  // namespace

Instance parse_instance(const std::string& path, std::string_view text) {
  constexpr std::string_view kTypesetMinus = "\u2212";
  std::string plain;
  for (size_t at = 0; (at = text.find(kTypesetMinus)) != text.npos;
       text.remove_prefix(at + kTypesetMinus.size()))
    plain.append(text.substr(0, at)) += '-';
  TextLines lines(path, plain.append(text));
  Instance instance;
  instance.name = std::filesystem::path(path).stem();
  instance.is_tsplib = is_tsplib(lines);
  instance.is_tsplib ? TsplibReader(lines, instance).read() : read_city_list(lines, instance);
  return instance;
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
      const auto found = index_of.find(lines.whole_number(word, "a city's number"));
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
