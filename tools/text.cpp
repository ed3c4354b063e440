#include "text.h"

#include <cctype>
#include <filesystem>

namespace cellmat {

std::string extension_of(const std::string& path) {
  std::string extension = std::filesystem::path(path).extension();
  for (char& c : extension) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return extension;
}

std::string printable(std::string text) {
  for (size_t i = 0; i < text.size(); ++i) {
    const auto byte = static_cast<unsigned char>(text[i]);
    // U+0080 to U+009F, in UTF-8.
    const bool is_late_control = i > 0 && text[i - 1] == '\xC2' && byte >= 0x80 && byte < 0xA0;
    if (is_late_control) text[i - 1] = ' ';
    if (is_late_control || std::iscntrl(byte) != 0) text[i] = ' ';
  }
  return text;
}

}  // namespace cellmat
