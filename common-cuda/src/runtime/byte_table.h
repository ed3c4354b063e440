#pragma once

#include "runtime/portable.h"

namespace cellular {

/// A function of 0 to 15, for the lane operation `lookup`.
struct alignas(16) ByteTable {
  static constexpr int kSize = 16;

  Array<uint32_t, kSize / 4> words;

  /// Entry i is f(i), saturated to a byte.
  template <class F>
  static ByteTable of(const F& f) {
    ByteTable table{};
    for (int i = 0; i < kSize; ++i) {
      table.words[i / 4] |= static_cast<uint32_t>(clamp<int>(f(i), 0, 255)) << (i % 4 * 8);
    }
    return table;
  }
};

}  // namespace cellular
