#pragma once

#include <gmock/gmock.h>

#include <string>

#include "cellular/error.h"

namespace cellular::testing {

/// Matches a function that throws E with `part` in its message:
/// EXPECT_THAT([&] { ... }, fails_with("the cause")).
template <class E = InvalidArgument>
auto fails_with(const std::string& part) {
  return ::testing::ThrowsMessage<E>(::testing::HasSubstr(part));
}

}  // namespace cellular::testing
