#include "stack/training/gains.h"

#include <algorithm>

#include "runtime/arguments.h"

namespace cellular {
namespace {

constexpr int kDigitBits = 7;
constexpr unsigned kMoreDigits = 1 << kDigitBits;

void append_number(std::string& out, uint64_t number) {
  for (; number >= kMoreDigits; number >>= kDigitBits)
    out += static_cast<char>(number | kMoreDigits);
  out += static_cast<char>(number);
}

uint64_t take_number(std::string_view& bytes) {
  uint64_t number = 0;
  for (int shift = 0; shift < 64 && !bytes.empty(); shift += kDigitBits) {
    const auto digit = static_cast<uint8_t>(bytes.front());
    bytes.remove_prefix(1);
    number |= uint64_t{digit % kMoreDigits} << shift;
    if (digit < kMoreDigits) return number;
  }
  reject("a number among its gains does not end");
}

// `pattern` has room for whatever a damaged step adds to it.
template <class F>
void for_packed(std::string_view bytes, const F& f) {
  for (uint64_t pattern = 0; !bytes.empty();) {
    pattern += min<uint64_t>(take_number(bytes), UINT32_MAX) + 1;
    const uint64_t zigzag = take_number(bytes);
    f(pattern, static_cast<int64_t>(zigzag >> 1 ^ -(zigzag & 1)));
  }
}

}  // namespace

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

PackedGains::PackedGains(const Gains& gains) {
  std::string bytes;
  Pattern last = 0;
  for (const auto [pattern, amount] : gains) {
    append_number(bytes, pattern - last - 1);
    append_number(bytes, amount << 1 ^ amount >> 63);
    last = pattern;
  }
  bytes.shrink_to_fit();
  bytes_ = std::make_shared<const std::string>(std::move(bytes));
}

PackedGains::PackedGains(std::string bytes, int samples)
    : bytes_(std::make_shared<const std::string>(std::move(bytes))) {
  for_packed(*bytes_, [&](uint64_t pattern, int64_t amount) {
    require_range("a pattern", pattern, 1, (uint64_t{1} << samples) - 2);
    if (amount == 0) reject("a pattern is listed with no gain");
  });
}

Gains PackedGains::unpacked() const {
  Gains gains;
  const auto ends_number = [](char byte) { return static_cast<uint8_t>(byte) < kMoreDigits; };
  gains.reserve(std::count_if(bytes_->begin(), bytes_->end(), ends_number) / 2);
  for_packed(*bytes_, [&](uint64_t pattern, int64_t amount) {
    gains.push_back({static_cast<Pattern>(pattern), amount});
  });
  return gains;
}

int64_t Tally::error_of(const PatternSet& table) const {
  int64_t error = base_error;
  for_packed(gains.bytes(), [&](uint64_t pattern, int64_t amount) {
    if (table.contains(pattern) && __builtin_sub_overflow(error, amount, &error)) reject_overflow();
  });
  return error;
}

void Tally::add(const Tally& other) {
  base_error = checked_sum(base_error, other.base_error);
  if (other.gains.bytes().empty()) return;
  gains = gains.bytes().empty() ? other.gains
                                : PackedGains(sum(gains.unpacked(), other.gains.unpacked()));
}

}  // namespace cellular
