// Names and other text that come from the user.
#pragma once

#include <string>

namespace cellmat {

/// In lower case, with its dot.
std::string extension_of(const std::string& path);

/// With no control characters, so that it stays on its line and cannot steer a terminal.
std::string printable(std::string text);

}  // namespace cellmat
