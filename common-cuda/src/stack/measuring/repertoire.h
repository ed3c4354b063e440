// The trained filters that "auto" chooses from, and the choosing.
#pragma once

#include <string>
#include <vector>

#include "stack/measuring/impulses.h"

namespace cellular {

struct BankFilter {
  std::string name;  ///< Such as "random-photo-10", for 10% of random impulses on a photograph.
  ImpulseKind kind;
  Subject subject;
  double share;
  StackFilter filter;
};

const std::vector<BankFilter>& filter_bank();

/// The gentlest one that copes with the estimate, or else the strongest. Null if there are no
/// impulses.
const BankFilter* bank_filter_for(const ImpulseEstimate& estimate);

/// The choice for one channel of a video. It holds still while the frames are much alike.
class SteadyChoice {
 public:
  /// Takes the next frame's estimate.
  void update(const ImpulseEstimate& latest);

  /// Of the frame on which the choice was made.
  const ImpulseEstimate& estimate() const { return estimate_; }
  const BankFilter* bank_filter() const { return bank_filter_; }

 private:
  ImpulseEstimate estimate_;
  const BankFilter* bank_filter_ = nullptr;
  bool has_chosen_ = false;
  int disagreeing_frames_ = 0;
};

}  // namespace cellular
