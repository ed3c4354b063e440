// Markdown tables whose columns also line up in a terminal.
#pragma once

#include <ostream>
#include <string>
#include <vector>

namespace benchmark {

class Table {
 public:
  using Row = std::vector<std::string>;

  Table(std::string title, Row headings);

  void add(Row row);

  /// Prints nothing for a table with no rows.
  friend std::ostream& operator<<(std::ostream& out, const Table& table);

 private:
  std::string title_;
  std::vector<Row> rows_;
};

std::string fixed(double value, int decimals = 2);

}  // namespace benchmark
