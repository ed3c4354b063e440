#include "stack/pattern_set.h"

#include <algorithm>

namespace cellular {
namespace {

using Word = PatternSet::Word;

// Calls f(without, with) on each two words that differ in one sample, a sample at a time.
template <class F>
void for_word_pairs(std::vector<Word>& words, const F& f) {
  for (std::size_t step = 1; step < words.size(); step *= 2) {
    for (std::size_t block = 0; block < words.size(); block += 2 * step) {
      for (std::size_t i = block; i < block + step; ++i) f(words[i], words[i + step]);
    }
  }
}

}  // namespace

PatternSet::PatternSet(int samples) : samples_(samples), words_(full() / kWordBits + 1) {}

PatternSet PatternSet::majority(int samples) {
  PatternSet set(samples);
  // A word depends only on how many ones its index has.
  std::vector<Word> by_ones(samples + 1);
  for (int ones = 0; ones <= samples; ++ones) {
    for (Pattern low = 0; low <= std::min<Pattern>(set.full(), kWordBits - 1); ++low) {
      if (2 * (ones + std::popcount(low)) > samples) by_ones[ones] |= Word{1} << low;
    }
  }
  for (std::size_t i = 0; i < set.words_.size(); ++i) set.words_[i] = by_ones[std::popcount(i)];
  return set;
}

void PatternSet::add_supersets() {
  for (int sample = 0; sample < std::min(samples_, kWordSamples); ++sample) {
    for (Word& word : words_) word |= (word & kWithout[sample]) << (1 << sample);
  }
  for_word_pairs(words_, [](Word without, Word& with) { with |= without; });
}

void PatternSet::add_subsets() {
  for (Word& word : words_) word = with_subsets(word);
  for_word_pairs(words_, [](Word& without, Word with) { without |= with; });
}

bool PatternSet::is_stack_filter() const {
  const bool has_stray_bits = samples_ < kWordSamples && words_[0] >> full() > 1;
  if (has_stray_bits || contains(0) || !contains(full())) return false;
  PatternSet closed = *this;
  closed.add_supersets();
  return closed == *this;
}

}  // namespace cellular
