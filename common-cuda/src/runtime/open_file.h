#pragma once

#include <cerrno>
#include <cstdio>
#include <memory>
#include <system_error>

#include "runtime/arguments.h"

namespace cellular {

struct CloseFile {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using OpenFile = std::unique_ptr<std::FILE, CloseFile>;

[[noreturn]] inline void fail_to(const char* verb, const std::string& path, int error = errno) {
  throw FileError(text("cannot ", verb, " '", path, "': ", std::generic_category().message(error)));
}

}  // namespace cellular
