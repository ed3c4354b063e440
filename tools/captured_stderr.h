#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <string>

namespace cellmat {

/// The codecs print their own complaints, which would break the rule of one line for a failure.
class CapturedStderr {
 public:
  CapturedStderr() { dup2(capture_, STDERR_FILENO); }
  CapturedStderr(const CapturedStderr&) = delete;
  CapturedStderr& operator=(const CapturedStderr&) = delete;
  ~CapturedStderr() {
    dup2(saved_, STDERR_FILENO);
    close(saved_);
    close(capture_);
  }

  /// The start of what has been printed.
  std::string text() const {
    std::string start(4096, '\0');
    start.resize(std::max<ssize_t>(pread(capture_, start.data(), start.size(), 0), 0));
    return start;
  }

 private:
  int saved_ = dup(STDERR_FILENO);
  int capture_ = memfd_create("stderr", MFD_CLOEXEC);
};

}  // namespace cellmat
