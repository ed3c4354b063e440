#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "stack/training/gains.h"

namespace cellular {

/// Gains in about three bytes each, as docs/observation-file.md lays them out. Copies share them.
class PackedGains {
 public:
  explicit PackedGains(const Gains& gains = {});
  /// Throws InvalidArgument unless `bytes` are the gains of a window of `samples` samples.
  PackedGains(std::string bytes, int samples);

  std::string_view bytes() const { return *bytes_; }
  Gains unpacked() const;

 private:
  std::shared_ptr<const std::string> bytes_;
};

/// What some pixels say of every table for one window, gate and loss. Tallies add up.
struct Tally {
  /// The error of the filter that takes the window's minimum. Any other's is less by its gain.
  int64_t base_error = 0;
  PackedGains gains{};

  int64_t error_of(const PatternSet& table) const;
  /// Throws InvalidArgument if a sum overflows.
  void add(const Tally& other);
};

}  // namespace cellular
