#include "stack/training/gains.h"

#include <algorithm>

#include "runtime/arguments.h"

namespace cellular {

Gains sparse_gains(const std::vector<int64_t>& amounts) {
  Gains gains;
  for (Pattern p = 0; p < amounts.size(); ++p) {
    if (amounts[p] != 0) gains.push_back({p, amounts[p]});
  }
  return gains;
}

Gains sparse_gains(const PatternIndex& index, const std::vector<int64_t>& amounts) {
  Gains gains;
  gains.reserve(amounts.size() - std::count(amounts.begin(), amounts.end(), 0));
  index.for_each([&](Pattern p, uint32_t number) {
    if (amounts[number] != 0) gains.push_back({p, amounts[number]});
  });
  return gains;
}

int64_t checked_sum(int64_t a, int64_t b) {
  if (__builtin_add_overflow(a, b, &a)) reject_overflow();
  return a;
}

Gains sum(const Gains& a, const Gains& b) {
  Gains both;
  both.reserve(a.size() + b.size());
  auto other = b.begin();
  for (Gain gain : a) {
    for (; other != b.end() && other->pattern <= gain.pattern; ++other) {
      if (other->pattern < gain.pattern) {
        both.push_back(*other);
      } else {
        gain.amount = checked_sum(gain.amount, other->amount);
      }
    }
    if (gain.amount != 0) both.push_back(gain);
  }
  both.insert(both.end(), other, b.end());
  return both;
}

void reject_overflow() {
  reject("the errors are too large to add up; use loss mae, or fewer images");
}

}  // namespace cellular
