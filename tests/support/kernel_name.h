#pragma once

#include <cxxabi.h>

#include <cstdlib>
#include <memory>
#include <string>

#include "runtime/kernel.h"

namespace cellular::testing {

inline std::string kernel_name(const Launch& launch) {
  const std::unique_ptr<char, void (*)(void*)> name(
      abi::__cxa_demangle(launch.name, nullptr, nullptr, nullptr), std::free);
  return name.get();
}

}  // namespace cellular::testing
