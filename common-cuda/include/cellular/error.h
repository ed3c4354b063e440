// The exceptions that the library throws. Each message is one line that names the cause, and an
// object that has thrown stays usable. Running out of host memory is std::bad_alloc.
#pragma once

#include <stdexcept>

#include "cellular/export.h"

namespace cellular {

class CELLULAR_API Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// An option or an image is not acceptable. The message gives its name, its value and what is
/// allowed.
class CELLULAR_API InvalidArgument : public Error {
 public:
  using Error::Error;
};

/// A file is missing, unreadable, damaged or cannot be written. The message gives its path.
class CELLULAR_API FileError : public Error {
 public:
  using Error::Error;
};

/// The backend that was asked for is not available, or has failed.
class CELLULAR_API BackendError : public Error {
 public:
  using Error::Error;
};

/// `Execution::should_stop` has ended a call. Its outputs hold nothing of use.
class CELLULAR_API Stopped : public Error {
 public:
  using Error::Error;
};

}  // namespace cellular
