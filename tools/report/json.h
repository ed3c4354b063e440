#pragma once

#include <iostream>
#include <nlohmann/json.hpp>

namespace cellmat {

using Json = nlohmann::ordered_json;

/// On standard output. Infinity becomes null, and bytes that are not UTF-8 become U+FFFD.
inline void print(const Json& json) {
  std::cout << json.dump(2, ' ', true, Json::error_handler_t::replace) << '\n';
}

}  // namespace cellmat
