#include "stack/training/flood.h"

#include <utility>

namespace cellular {

void Flood::open(const PatternSet& region) {
  const std::vector<Word>& words = region.words();
  open_.resize(ceil_div(words.size(), kLineWords));
  offered_.resize(open_.size());
  has_offer_.resize(ceil_div(open_.size(), kWordBits));
  for (size_t i = 0; i < words.size(); ++i) open_[i / kLineWords].words[i % kLineWords] = words[i];
}

void Flood::remove_open_from(PatternSet& set) const {
  for (Pattern i = 0; i < set.words().size(); ++i) set.words()[i] &= ~word_of(open_, i * kWordBits);
}

// A line passes patterns on to earlier lines only, so one pass from the last is enough.
std::vector<Flood::Patch> Flood::spread() {
  std::vector<Patch> reached;
  for (size_t group = has_offer_.size(); group-- > 0;) {
    while (has_offer_[group] != 0) {
      const int last = std::bit_width(has_offer_[group]) - 1;
      has_offer_[group] ^= Word{1} << last;
      take_offer(group * kWordBits + last, reached);
    }
  }
  return reached;
}

void Flood::take_offer(size_t line, std::vector<Patch>& reached) {
  std::array<Word, kLineWords> fresh = std::exchange(offered_[line], {}).words;
  std::array<Word, kLineWords>& open = open_[line].words;
  for (Word& word : fresh) word = PatternSet::with_subsets(word);
#pragma GCC unroll 3
  for (int step = 1; step < kLineWords; step *= 2) {
#pragma GCC unroll 8
    for (int i = 0; i < kLineWords; ++i) fresh[i & ~step] |= fresh[i];
  }
  for (int i = 0; i < kLineWords; ++i) {
    fresh[i] &= open[i];
    open[i] ^= fresh[i];
  }

  for_bits(line, [&](int bit) {
    const size_t below = line ^ size_t { 1 } << bit;
    Word wanted = 0;
    for (int i = 0; i < kLineWords; ++i) wanted |= fresh[i] & open_[below].words[i];
    if (wanted == 0) return;
    for (int i = 0; i < kLineWords; ++i) offered_[below].words[i] |= fresh[i];
    mark(below);
  });
  for (int i = kLineWords; i-- > 0;) {
    if (fresh[i] != 0) reached.push_back({static_cast<uint32_t>(line * kLineWords + i), fresh[i]});
  }
}

}  // namespace cellular
