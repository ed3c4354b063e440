// A text file as lines and words, with errors that name the line.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace cellmat {

/// Without blanks and double quotes at its ends.
std::string_view trimmed(std::string_view text);

/// The lines that are not blank. Any line end will do, and a byte-order mark is skipped. The text
/// must outlive this.
class TextLines {
 public:
  /// Throws FileError for bytes that are not text.
  TextLines(std::string path, std::string_view text);

  /// Goes to the next line; false if there is none.
  bool next();
  std::string_view line() const { return trimmed(line_); }
  std::string_view untrimmed_line() const { return line_; }
  int number() const { return number_; }
  /// The path and a line's number, for a message.
  std::string place(int number) const;

  /// These throw FileError: about this line, another, or with 0 the whole file.
  [[noreturn]] void fail(const std::string& cause) const { fail_at(number_, cause); }
  [[noreturn]] void fail_at(int number, const std::string& cause) const;

  /// `word` as a whole number, 0 or more. Otherwise it fails, and calls the word `what`.
  std::int64_t whole_number(std::string_view word, const std::string& what) const;

 private:
  std::string path_;
  std::string_view rest_;
  std::string_view line_;
  int number_ = 0;
};

using Words = std::vector<std::string_view>;

/// The trimmed parts between blanks.
Words words_of(std::string_view line);

/// The number that is the whole of `word`. It may be infinite or NaN.
std::optional<double> number_in(std::string_view word);

std::string upper_case(std::string_view word);

/// In single quotes, and cut short if it is long.
std::string in_quotes(std::string_view word);

}  // namespace cellmat
