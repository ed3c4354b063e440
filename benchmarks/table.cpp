#include "table.h"

#include <algorithm>
#include <iomanip>
#include <sstream>
#include <utility>

namespace benchmark {

Table::Table(std::string title, Row headings)
    : title_(std::move(title)), rows_{std::move(headings)} {}

void Table::add(Row row) { rows_.push_back(std::move(row)); }

std::ostream& operator<<(std::ostream& out, const Table& table) {
  if (table.rows_.size() == 1) return out;

  std::vector<size_t> widths(table.rows_.front().size());
  for (const Table::Row& row : table.rows_) {
    for (size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  const auto print = [&](const Table::Row& row) {
    for (size_t i = 0; i < row.size(); ++i) {
      out << "| " << (i == 0 ? std::left : std::right) << std::setw(widths[i]) << row[i] << ' ';
    }
    out << "|\n";
  };

  Table::Row rule;
  for (const size_t width : widths) {
    rule.push_back(std::string(width - 1, '-') + (rule.empty() ? '-' : ':'));
  }
  out << "### " << table.title_ << "\n\n";
  print(table.rows_.front());
  print(rule);
  std::for_each(table.rows_.begin() + 1, table.rows_.end(), print);
  return out << std::endl;
}

std::string fixed(double value, int decimals) {
  std::ostringstream text;
  text << std::fixed << std::setprecision(decimals) << value;
  return text.str();
}

}  // namespace benchmark
