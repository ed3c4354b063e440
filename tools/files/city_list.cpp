#include "files/city_list.h"

#include <csv.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <initializer_list>
#include <memory>
#include <set>

#include "report/messages.h"

namespace cellmat {
namespace {

using Keywords = std::initializer_list<std::string_view>;
using Cells = std::vector<std::string>;

constexpr char kBlanks = ' ';
constexpr size_t kMaxCells = 16384;  // A spreadsheet's.

// Whether it is meant as a number, though it may be spelt wrongly or with a decimal comma.
bool is_numeric(std::string_view cell) {
  return number_in(cell) || (cell.find_first_of("0123456789+-") == 0 &&
                             cell.find_last_of("0123456789") + 1 == cell.size() &&
                             cell.find_first_not_of("0123456789+-.,eE") == cell.npos);
}

bool is_name(const std::string& cell) { return !cell.empty() && !is_numeric(cell); }

// Up to the last that is not empty.
size_t filled_width(const Cells& cells) {
  return cells.rend() - std::find_if(cells.rbegin(), cells.rend(), std::size<std::string>);
}

// A '#' after a number starts one.
void drop_comment(Cells& cells, char separator) {
  for (size_t i = 0; i < cells.size(); ++i) {
    const size_t hash = cells[i].find('#');
    if (hash == 0 && separator == kBlanks && i > 0 && is_numeric(cells[i - 1]))
      return cells.resize(i);
    const std::string before(trimmed(std::string_view(cells[i]).substr(0, hash)));
    if (hash == std::string::npos || !is_numeric(before)) continue;
    cells[i] = before;
    return cells.resize(i + 1);
  }
}

// The row that starts on this line, and may run on inside quotes. Nothing if its quotes are wrong.
std::optional<Cells> row_at(TextLines& lines, char separator) {
  const std::string_view start = lines.line();
  // "#N/A,5" and "#,x,y" are rows.
  if (start.starts_with('#') && !lines.untrimmed_line().starts_with('"') &&
      (separator == kBlanks || start.starts_with("# ") || start.find(separator) == start.npos)) {
    return Cells();
  }
  struct Row {
    Cells cells;
    bool is_whole = false;
  } row;
  const auto on_cell = [](void* text, size_t size, void* to) {
    static_cast<Row*>(to)->cells.emplace_back(trimmed({static_cast<char*>(text), size}));
  };
  const auto on_end = [](int /*end*/, void* to) { static_cast<Row*>(to)->is_whole = true; };
  // A quote inside a cell, as for inches, is harmless unless a cell starts with one.
  const bool has_quotes =
      (separator + std::string(lines.untrimmed_line())).find({separator, '"'}) != std::string::npos;
  csv_parser parser{};
  csv_init(&parser, has_quotes ? CSV_STRICT : 0);
  const std::unique_ptr<csv_parser, decltype(&csv_free)> owner(&parser, csv_free);
  csv_set_delim(&parser, separator);
  do {
    std::string line = std::string(lines.untrimmed_line()) + '\n';
    if (separator == kBlanks) std::ranges::replace(line, '\t', kBlanks);
    if (csv_parse(&parser, line.data(), line.size(), on_cell, on_end, &row) < line.size()) break;
  } while (!row.is_whole && lines.next());
  if (!row.is_whole) return std::nullopt;
  if (separator == kBlanks) std::erase(row.cells, "");
  if (row.cells.size() > kMaxCells)
    lines.fail("it has more than " + std::to_string(kMaxCells) + " columns");
  drop_comment(row.cells, separator);
  return row.cells;
}

// The one that gives the most rows with two numbers, or with one and the empty cell of another.
// Those that seldom stand inside a cell come first, and win a tie.
char separator_of(const TextLines& start) {
  constexpr int kSampledRows = 100;
  std::pair best{0, kBlanks};
  for (const char separator : {'\t', ';', ',', kBlanks}) {
    TextLines lines = start;
    int votes = 0;
    for (int rows = 0; rows < kSampledRows && lines.next();) {
      if (lines.line().starts_with('#')) continue;
      ++rows;
      const Cells cells = row_at(lines, separator).value_or(Cells());
      const auto numbers = std::ranges::count_if(cells, is_numeric);
      votes += numbers >= 2 || (numbers == 1 && std::ranges::count(cells, "") > 0) ? 1 : 0;
    }
    if (votes > best.first) best = {votes, separator};
  }
  return best.second;
}

// "start_lon" and "Lon (deg)" have the word LON.
bool has_word(std::string_view heading, Keywords keywords) {
  std::string letters = upper_case(heading);
  std::ranges::replace_if(
      letters, [](unsigned char c) { return c < 0x80 && c != '#' && std::isalpha(c) == 0; }, ' ');
  const Words words = words_of(letters);
  return std::ranges::find_first_of(words, keywords) != words.end();
}

bool names_longitude(std::string_view heading) {
  return has_word(heading, {"LON", "LONG", "LNG", "LONGITUDE"});
}

bool names_x(std::string_view heading) {
  return has_word(heading, {"X", "XCOORD", "EASTING"}) || names_longitude(heading);
}

bool names_y(std::string_view heading) {
  return has_word(heading, {"Y", "YCOORD", "NORTHING", "LAT", "LATITUDE"});
}

bool names_numbers(std::string_view heading) {
  return has_word(heading, {"ID", "NO", "NR", "NUMBER", "NODE", "CITY", "INDEX", "NAME", "#"});
}

// What a spreadsheet puts under a table. It has no other words, unlike "Total Station".
bool is_summary(const Cells& cells) {
  static const std::set<std::string> kLabels{"TOTAL",  "TOTALS", "GRAND TOTAL", "SUBTOTAL",
                                             "SUM",    "SUMME",  "GESAMT",      "GESAMTERGEBNIS",
                                             "TOTALE", "TOTAAL", "AVERAGE",     "MEAN"};
  const auto label = std::ranges::find_if(cells, is_name);
  if (label == cells.end()) return false;
  const std::string words = label->substr(0, label->find_first_of("(:."));
  return kLabels.contains(upper_case(trimmed(words)));
}

// A title such as "x and y" in one cell names neither.
bool names_coordinates(const Cells& headings) {
  const auto x = std::ranges::find_if(headings, names_x);
  const auto y = std::ranges::find_if(headings, names_y);
  return x != headings.end() && y != headings.end() && x != y;
}

struct Columns {
  size_t count = 0;
  size_t x = 0;
  size_t y = 0;
  std::optional<size_t> number = std::nullopt;
  bool must_count_up = false;  // Three columns could also be x, y and something else.
};

class ListReader {
 public:
  ListReader(TextLines& lines, Instance& instance)
      : lines_(lines),
        separator_(separator_of(lines)),
        instance_(instance),
        cities_(lines, instance) {}

  void read() {
    bool has_count = false;
    while (lines_.next() && upper_case(lines_.line()) != "EOF") {
      const int line = lines_.number();
      const std::optional<Cells> row = row_at(lines_, separator_);
      if (!row) {
        lines_.fail_at(line,
                       "a quote is not closed, or text follows it; double any quote inside a name");
      }
      Cells cells = *row;
      if (filled_width(cells) == 0) continue;
      const bool is_first = instance_.cities.empty();
      if (is_first && !has_count && filled_width(cells) == 1 && is_numeric(cells.front())) {
        cities_.declare_count("the count", cells.front());
        has_count = true;
      } else if (is_first && !is_city(cells)) {
        take_headings(cells);
      } else {
        take_city(std::move(cells));
      }
    }
    cities_.check_count();
  }

 private:
  // What stands under headings is a city, even if its coordinates are lost.
  bool is_city(const Cells& cells) const {
    return std::ranges::any_of(cells, is_numeric) ||
           (cells.size() == headings_.size() && !names_coordinates(cells));
  }

  void take_headings(const Cells& cells) {
    if (filled_width(cells) < 2) return;  // A title.
    headings_ = cells;
    headings_line_ = lines_.number();
  }

  void take_city(Cells cells) {
    const bool is_first = instance_.cities.empty();
    const bool has_headings = is_first && names_coordinates(headings_);
    if (has_headings) columns_.count = filled_width(headings_);
    if (separator_ == kBlanks) join_name(cells);
    if (is_summary(cells) || (!is_first && is_unlabelled_sum(cells))) {
      return warn(lines_.place(lines_.number()) + ": " + in_quotes(lines_.line()) +
                  " is no city, and is left out");
    }
    if (is_first && !has_headings) columns_ = columns_by_place(cells);
    if (cells.size() < columns_.count || filled_width(cells) > columns_.count) {
      lines_.fail(in_quotes(lines_.line()) + " has " + std::to_string(filled_width(cells)) +
                  " columns, where the list has " + std::to_string(columns_.count));
    }
    if (has_headings) columns_ = columns_by_name(cells);
    has_names_ = std::ranges::any_of(cells, is_name);

    const std::string x = with_point(cells[columns_.x]);
    const std::string y = with_point(cells[columns_.y]);
    cities_.add(
        columns_.number ? std::optional<std::string_view>(cells[*columns_.number]) : std::nullopt,
        x, y);
    if (columns_.must_count_up) check_numbering();
    if (cells.front().starts_with('#') && lines_.untrimmed_line().starts_with('#')) {
      lines_.fail(in_quotes(cells.front()) +
                  " may be a comment or a name; put a blank after the '#', or the name in quotes");
    }
  }

  bool is_unlabelled_sum(const Cells& cells) const {
    if (!has_names_ || cells.size() < columns_.count || std::ranges::any_of(cells, is_name))
      return false;
    cellular::City sum;
    for (const cellular::City& city : instance_.cities) sum = {sum.x + city.x, sum.y + city.y};
    const auto is_near = [](std::string cell, double value) {
      std::ranges::replace(cell, ',', '.');
      return std::abs(number_in(cell).value_or(NAN) - value) <= 1e-4 * std::abs(value);
    };
    return is_near(cells[columns_.x], sum.x) && is_near(cells[columns_.y], sum.y);
  }

  // Between blanks, a name of several words stands in one column.
  void join_name(Cells& cells) const {
    const auto words = std::ranges::find_if(cells, is_numeric) - cells.begin();
    const auto excess =
        std::ssize(cells) - (columns_.count > 0 ? std::ptrdiff_t(columns_.count) : 3);
    if (excess > 0 && excess < words) cells.erase(cells.begin(), cells.begin() + excess);
  }

  Columns columns_by_place(const Cells& cells) const {
    const size_t count = filled_width(cells);
    if (count == 3 && is_numeric(cells.front())) {
      const bool is_named = filled_width(headings_) == 3 && names_numbers(headings_.front());
      return {.count = 3, .x = 1, .y = 2, .number = 0, .must_count_up = !is_named};
    }
    if (count < 2 || std::any_of(cells.data(), &cells[count - 2], is_numeric)) {
      lines_.fail(in_quotes(lines_.line()) +
                  " is not a city's x and y, alone or after its number or name; other columns "
                  "need headings, with 'x' and 'y' among them");
    }
    return {.count = count, .x = count - 2, .y = count - 1};
  }

  Columns columns_by_name(const Cells& cells) {
    if (std::ranges::any_of(headings_, [](auto& heading) { return upper_case(heading) == "Z"; }))
      lines_.fail_at(headings_line_, "it has a z, but tours are in the plane");
    Columns columns{columns_.count, only_column(names_x), only_column(names_y)};
    instance_.is_x_longitude = names_longitude(headings_[columns.x]);
    const auto could_number = [&](size_t column) {
      return column != columns.x && column != columns.y && is_numeric(cells[column]);
    };
    for (size_t column = 0; column < columns.count && !columns.number; ++column)
      if (could_number(column) && names_numbers(headings_[column])) columns.number = column;
    if (!columns.number && could_number(0)) columns.number = 0;
    return columns;
  }

  size_t only_column(bool (*is_named)(std::string_view)) const {
    const auto first = std::ranges::find_if(headings_, is_named);
    const auto second = std::find_if(first + 1, headings_.end(), is_named);
    if (second != headings_.end()) {
      lines_.fail_at(headings_line_, "the headings " + in_quotes(*first) + " and " +
                                         in_quotes(*second) + " name the same coordinate");
    }
    return first - headings_.begin();
  }

  // Spreadsheets that write decimal commas put semicolons between their columns. If a list has
  // points too, one of the two groups thousands.
  std::string with_point(std::string_view cell) {
    std::string coordinate(cell);
    std::ranges::replace(coordinate, ',', '.');
    if (!number_in(coordinate)) return std::string(cell);
    has_commas_ = has_commas_ || coordinate != cell;
    has_points_ = has_points_ || cell.find('.') != cell.npos;
    if (has_commas_ && separator_ != ';') {
      lines_.fail("the coordinate " + in_quotes(cell) +
                  " is not a number; decimal commas need semicolons between the columns");
    }
    if (has_commas_ && has_points_)
      lines_.fail("the coordinates have both points and commas; only one may mark the decimals");
    return coordinate;
  }

  void check_numbering() const {
    const std::vector<std::int64_t>& numbers = instance_.numbers;
    if (numbers.front() <= 1 && numbers.back() == numbers.front() + std::ssize(numbers) - 1) return;
    lines_.fail(
        "the first of three columns does not count from 0 or 1; if it is the city's number, say so "
        "with the headings 'number x y'");
  }

  TextLines& lines_;
  char separator_;
  Instance& instance_;
  CityCollector cities_;
  Cells headings_;
  int headings_line_ = 0;
  Columns columns_;         // The first city settles them for all.
  bool has_names_ = false;  // Of the last city.
  bool has_commas_ = false;
  bool has_points_ = false;
};

}  // namespace

void read_city_list(TextLines& lines, Instance& instance) { ListReader(lines, instance).read(); }

}  // namespace cellmat
