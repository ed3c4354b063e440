#include "files/text_lines.h"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>

#include "cellular/error.h"

namespace cellmat {

TextLines::TextLines(std::string path, std::string_view text)
    : path_(std::move(path)), rest_(text) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  if (rest_.starts_with(kByteOrderMark)) rest_.remove_prefix(kByteOrderMark.size());
  if (rest_.find('\0') != std::string_view::npos)
    fail_at(0, "it is not plain text; unpack it, or save it as UTF-8");
}

bool TextLines::next() {
  for (line_ = {}; line().empty() && !rest_.empty(); ++number_) {
    const size_t end = std::min(rest_.find_first_of("\r\n"), rest_.size());
    line_ = rest_.substr(0, end);
    rest_.remove_prefix(end);
    rest_.remove_prefix(rest_.starts_with("\r\n") ? 2 : std::min<size_t>(rest_.size(), 1));
  }
  return !line().empty();
}

std::string TextLines::place(int number) const {
  return "'" + path_ + "'" + (number > 0 ? ", line " + std::to_string(number) : "");
}

void TextLines::fail_at(int number, const std::string& cause) const {
  throw cellular::FileError("cannot read " + place(number) + ": " + cause);
}

std::int64_t TextLines::whole_number(std::string_view word, const std::string& what) const {
  const double value = number_in(word).value_or(-1);
  if (!(value >= 0 && value <= 1e15 && value == std::floor(value)))
    fail(what + " is " + in_quotes(word) + "; it must be a whole number, 0 or more");
  return static_cast<std::int64_t>(value);
}

std::string_view trimmed(std::string_view text) {
  // The last marks the end of a DOS file.
  constexpr std::string_view kBlanks = " \t\f\v\"\x1A";
  text.remove_prefix(std::min(text.find_first_not_of(kBlanks), text.size()));
  return text.substr(0, text.find_last_not_of(kBlanks) + 1);
}

Words words_of(std::string_view line) {
  Words words;
  for (size_t start = 0, end = 0; start < line.size(); start = end + 1) {
    end = std::min(line.find_first_of(" \t", start), line.size());
    const std::string_view word = trimmed(line.substr(start, end - start));
    if (!word.empty()) words.push_back(word);
  }
  return words;
}

std::optional<double> number_in(std::string_view word) {
  if (word.starts_with('+') && !word.starts_with("+-")) word.remove_prefix(1);
  double value = 0;
  const char* const end = word.data() + word.size();
  const auto [stop, error] = std::from_chars(word.data(), end, value);
  if (error != std::errc() || stop != end) return std::nullopt;
  return value;
}

std::string upper_case(std::string_view word) {
  std::string upper(word);
  for (char& c : upper) c = static_cast<char>(std::toupper(static_cast<unsigned char>(c)));
  return upper;
}

std::string in_quotes(std::string_view word) {
  constexpr size_t kLongest = 40;
  size_t end = std::min(word.size(), kLongest);
  while (end > 0 && end < word.size() && (word[end] & 0xC0) == 0x80) --end;  // Inside a character.
  return std::string("'").append(word.substr(0, end)).append(end < word.size() ? "...'" : "'");
}

}  // namespace cellmat
