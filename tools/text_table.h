// A text file as rows of cells, as people type a table of numbers or a spreadsheet saves it.
#pragma once

#include <string_view>

#include "text_lines.h"

namespace cellmat {

/// One kind of separator serves the whole table: tabs, semicolons, commas, or runs of blanks.
/// Double quotes keep a cell whole. `lines` must outlive this, and is at the current row.
class TextTable {
 public:
  static constexpr char kBlanks = ' ';

  explicit TextTable(TextLines& lines);

  /// Goes to the next row that is neither empty nor a comment; false if there is none.
  bool next();
  /// With the empty ones, and without a comment that follows a number.
  const Words& cells() const { return cells_; }
  char separator() const { return separator_; }

 private:
  TextLines& lines_;
  char separator_;
  Words cells_;
};

/// Whether `cell` is meant as a number, though it may be spelt wrongly or with a decimal comma.
bool is_numeric(std::string_view cell);

/// The number of cells up to the last that is not empty.
size_t filled_width(const Words& cells);

}  // namespace cellmat
