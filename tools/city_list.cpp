#include "city_list.h"

#include <algorithm>
#include <array>

namespace cellmat {
namespace {

constexpr std::string_view kDigits = "0123456789";

bool has_any(std::string_view text, std::string_view characters) {
  return text.find_first_of(characters) != std::string_view::npos;
}

// After a word, '#' is part of a name or a heading. A spreadsheet's #N/A or #REF! is a lost
// coordinate.
bool starts_a_comment(std::string_view line, size_t hash) {
  const size_t last = line.substr(0, hash).find_last_not_of(" \t,;\".");
  if (last != line.npos && !has_any(line.substr(last, 1), kDigits)) return false;
  const std::string_view word = line.substr(hash, line.find_first_of(" \t,;\"#", hash + 1) - hash);
  return word != "#N/A" && !word.ends_with('!') && !word.ends_with('?');
}

std::string_view without_comment(std::string_view line) {
  size_t hash = line.find('#');
  while (hash != line.npos && !starts_a_comment(line, hash)) hash = line.find('#', hash + 1);
  return trimmed(line.substr(0, hash));
}

// One kind only, so that a decimal comma is never taken for one.
std::string_view separators_of(std::string_view line) {
  constexpr std::string_view kBlanks = " \t";
  const Words words = words_of(line, kBlanks);
  if (words.size() >= 2 && number_in(words.end()[-2]) && number_in(words.back())) return kBlanks;
  if (has_any(line, ";")) return ";";
  return has_any(line, ",") ? "," : kBlanks;
}

bool starts_like_a_number(std::string_view word) {
  return word.find_first_of("0123456789+-.") == 0;
}

bool is_numeric(std::string_view word) {
  return number_in(word) ||
         (has_any(word, kDigits) && word.find_first_not_of("0123456789+-.,; \t") == word.npos);
}

bool names_numbers(std::string_view heading) {
  constexpr std::array kEndings{"ID",   "NO",   "NO.",   "NR",   "NUMBER",
                                "NODE", "CITY", "INDEX", "NAME", "#"};
  return std::ranges::any_of(kEndings,
                             [&](const char* ending) { return heading.ends_with(ending); });
}

// What stands before a city's coordinates. A name may be of several words.
enum class Prefix { nothing, number, name };

std::optional<Prefix> prefix_of(const Words& words) {
  if (words.size() < 2) return std::nullopt;
  if (words.size() == 2) return Prefix::nothing;
  if (std::none_of(words.begin(), words.end() - 2, is_numeric)) return Prefix::name;
  return words.size() == 3 ? std::optional(Prefix::number) : std::nullopt;
}

std::string form_of(std::optional<Prefix> prefix) {
  if (!prefix) return "x and y, alone or after its number or name";
  if (prefix == Prefix::nothing) return "x and y";
  return prefix == Prefix::number ? "number, x and y" : "name, x and y";
}

class ListReader {
 public:
  ListReader(TextLines& lines, Instance& instance)
      : lines_(lines), instance_(instance), cities_(lines, instance) {}

  // Before the cities there may be headings, and their count.
  void read() {
    bool has_count = false;
    while (lines_.next()) {
      const std::string_view line = without_comment(lines_.line());
      const std::string_view separators = separators_of(line);
      const Words words = words_of(line, separators);
      if (words.empty() || upper_case(line) == "EOF") continue;
      if (!prefix_ && std::ranges::none_of(words, starts_like_a_number)) {
        take_headings(words);
      } else if (!prefix_ && !has_count && line.find_first_not_of(kDigits) == line.npos) {
        cities_.declare_count("the count", line);
        has_count = true;
      } else {
        take_city(line, words, separators);
      }
    }
    cities_.check_count();
  }

 private:
  void take_headings(const Words& words) {
    const std::string first = upper_case(words.front());
    if (words.size() == 3 && (first == "X" || first == "Y"))
      lines_.fail(
          "of three columns, the first must be the city's number or name, not a coordinate");
    has_numbers_named_ = words.size() == 3 && names_numbers(first);
    instance_.has_longitude_first =
        words.size() >= 2 && upper_case(words.back()).starts_with("LAT");
  }

  // The first city gives the form of all.
  void take_city(std::string_view line, const Words& words, std::string_view separators) {
    const std::optional<Prefix> prefix = prefix_of(words);
    if (!prefix || (prefix_ && prefix != prefix_))
      lines_.fail(in_quotes(line) + " is not a city's " + form_of(prefix_));
    prefix_ = prefix;
    const std::string x = with_point(words.end()[-2], separators);
    const std::string y = with_point(words.back(), separators);
    cities_.add(prefix == Prefix::number ? std::optional(words.front()) : std::nullopt, x, y);
    if (!has_numbers_named_) check_numbering();
  }

  // Spreadsheets that write decimal commas put semicolons between their columns. If a list has
  // points too, one of the two groups thousands.
  std::string with_point(std::string_view word, std::string_view separators) {
    std::string coordinate(word);
    if (separators != ";" && is_numeric(word) && has_any(word, ", \t")) {
      lines_.fail("the coordinate " + in_quotes(word) +
                  " is not a number; decimal commas need semicolons between the columns");
    }
    std::ranges::replace(coordinate, ',', '.');
    if (!number_in(coordinate)) return std::string(word);
    has_commas_ = has_commas_ || has_any(word, ",");
    has_points_ = has_points_ || has_any(word, ".");
    if (has_commas_ && has_points_)
      lines_.fail("the coordinates have both points and commas; only one may mark the decimals");
    return coordinate;
  }

  // Three columns could also be x, y and something else.
  void check_numbering() const {
    const std::vector<std::int64_t>& numbers = instance_.numbers;
    if (numbers.front() <= 1 && numbers.back() == numbers.front() + std::ssize(numbers) - 1) return;
    lines_.fail(
        "the first of three columns does not count from 0 or 1; if it is the city's number, say so "
        "with the headings 'number x y'");
  }

  TextLines& lines_;
  Instance& instance_;
  CityCollector cities_;
  std::optional<Prefix> prefix_;
  bool has_numbers_named_ = false;
  bool has_commas_ = false;
  bool has_points_ = false;
};

}  // namespace

void read_city_list(TextLines& lines, Instance& instance) { ListReader(lines, instance).read(); }

}  // namespace cellmat
