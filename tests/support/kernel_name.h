#pragma once

#include <cxxabi.h>

#include <cstdlib>
#include <memory>
#include <string>

#include "runtime/kernel.h"

namespace cellular::testing {

inline std::string demangled(const char* symbol) {
  const std::unique_ptr<char, void (*)(void*)> name(
      abi::__cxa_demangle(symbol, nullptr, nullptr, nullptr), std::free);
  return name.get();
}

inline std::string kernel_name(const Launch& launch) { return demangled(launch.name); }

}  // namespace cellular::testing
