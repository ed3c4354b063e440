// Each parser that the project wrote, as a function of any bytes.
#pragma once

#include <map>
#include <string>
#include <string_view>

namespace cellular::testing {

/// Parses the bytes and uses the result. Returns whether they were accepted. A refusal must be one
/// of the library's errors: any other exception passes through, and so does a broken promise, as
/// std::logic_error.
using FuzzTarget = bool (*)(std::string_view bytes);

/// A name is also that of the target's folder in inputs/.
const std::map<std::string, FuzzTarget>& fuzz_targets();

}  // namespace cellular::testing
