#pragma once

#include "runtime/portable.h"

namespace cellular {

/// The scratch of a team that calls `exclusive_scan` (teamwork.h).
struct ScanScratch {
  /// One item adds up the chunks, so more of them shorten two phases and lengthen the third.
  static constexpr int kChunks = 256;
  static constexpr int kShortestChunk = 16;

  Array<int32_t, kChunks> chunks;
  int32_t total;
};

}  // namespace cellular
