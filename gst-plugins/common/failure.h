#pragma once

#include <gst/gst.h>

#include <stdexcept>
#include <string>

namespace cellmat {

/// An exception that knows its place among GStreamer's errors.
class Failure : public std::runtime_error {
 public:
  Failure(GQuark error_domain, int error_code, const std::string& cause,
          const char* source_file = __builtin_FILE(), int source_line = __builtin_LINE())
      : std::runtime_error(cause),
        domain(error_domain),
        code(error_code),
        file(source_file),
        line(source_line) {}

  GQuark domain;
  int code;
  const char* file;
  int line;
};

}  // namespace cellmat
