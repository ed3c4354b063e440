#include "text_table.h"

#include <algorithm>
#include <array>

namespace cellmat {
namespace {

constexpr size_t kMaxCells = 16384;  // A spreadsheet's.

// "#N/A,5" and "#,x,y" are rows.
bool is_comment(std::string_view line, char separator) {
  line.remove_prefix(std::min(line.find_first_not_of(" \t"), line.size()));
  return line.starts_with('#') && (separator == TextTable::kBlanks || line.starts_with("# ") ||
                                   line.find(separator) == line.npos);
}

// Just after the quoted text that `rest` starts with; 0 if there is none.
size_t end_of_quotes(std::string_view rest) {
  size_t end = 0;
  for (size_t open = rest.find_first_not_of(' '); open < rest.size() && rest[open] == '"';) {
    const size_t close = rest.find('"', open + 1);
    if (close == rest.npos) break;
    open = end = close + 1;  // A doubled quote stands for one, and the text goes on.
  }
  return end;
}

Words cells_at(const TextLines& lines, char separator) {
  std::string_view rest = lines.untrimmed_line();
  if (is_comment(rest, separator)) return {};
  const bool by_blanks = separator == TextTable::kBlanks;
  const std::string_view separators = by_blanks ? " \t" : std::string_view(&separator, 1);
  Words cells;
  for (;;) {
    const size_t unquoted = end_of_quotes(rest);
    const size_t end = std::min(rest.find_first_of(separators, unquoted), rest.size());
    const std::string_view cell = rest.substr(0, end);
    const size_t hash = cell.find('#', unquoted);
    if (by_blanks && hash == 0 && !cells.empty() && is_numeric(cells.back())) return cells;
    const bool has_comment = hash != cell.npos && is_numeric(trimmed(cell.substr(0, hash)));
    if (!by_blanks || !cell.empty())
      cells.push_back(trimmed(has_comment ? cell.substr(0, hash) : cell));
    if (cells.size() > kMaxCells)
      lines.fail("it has more than " + std::to_string(kMaxCells) + " columns");
    if (has_comment || end == rest.size()) return cells;
    rest.remove_prefix(end + 1);
    if (by_blanks) rest.remove_prefix(std::min(rest.find_first_not_of(separators), rest.size()));
  }
}

// Two numbers, or one and the empty cell of another.
bool is_row(const Words& cells) {
  const auto numbers = std::ranges::count_if(cells, is_numeric);
  return numbers >= 2 || (numbers == 1 && std::ranges::find(cells, "") != cells.end());
}

// The one that makes rows of most of the first lines. Those that seldom stand inside a cell come
// first, and win a tie.
char separator_of(TextLines lines) {
  constexpr std::array kSeparators{'\t', ';', ',', TextTable::kBlanks};
  constexpr int kSampledLines = 100;
  std::array<int, kSeparators.size()> votes{};
  for (int sampled = 0; sampled < kSampledLines && lines.next();) {
    if (is_comment(lines.line(), TextTable::kBlanks)) continue;
    ++sampled;
    for (size_t i = 0; i < kSeparators.size(); ++i)
      if (is_row(cells_at(lines, kSeparators[i]))) ++votes[i];
  }
  const auto* const most = std::ranges::max_element(votes);
  return *most > 0 ? kSeparators[most - votes.begin()] : TextTable::kBlanks;
}

}  // namespace

TextTable::TextTable(TextLines& lines) : lines_(lines), separator_(separator_of(lines)) {}

bool TextTable::next() {
  while (lines_.next()) {
    cells_ = cells_at(lines_, separator_);
    if (filled_width(cells_) > 0) return true;
  }
  return false;
}

bool is_numeric(std::string_view cell) {
  constexpr std::string_view kTypesetMinus = "\u2212";
  if (cell.starts_with(kTypesetMinus)) cell.remove_prefix(kTypesetMinus.size());
  if (number_in(cell)) return true;
  return cell.find_first_of("0123456789+-") == 0 &&
         cell.find_last_of("0123456789") + 1 == cell.size() &&
         cell.find_first_not_of("0123456789+-.,eE") == cell.npos;
}

size_t filled_width(const Words& cells) {
  size_t width = cells.size();
  while (width > 0 && cells[width - 1].empty()) --width;
  return width;
}

}  // namespace cellmat
