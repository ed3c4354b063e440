#pragma once

#include <bit>
#include <cstdint>
#include <vector>

namespace cellular {

/// A window thresholded at some level: bit i says whether sample i reaches it.
using Pattern = std::uint32_t;

/// Calls f with the index of each set bit, from the lowest.
template <class F>
void for_bits(std::uint64_t word, const F& f) {
  for (; word != 0; word &= word - 1) f(std::countr_zero(word));
}

/// A set of patterns, which is also a Boolean function. A monotone one, which holds every superset
/// of each member, is a stack filter's table.
class PatternSet {
 public:
  using Word = std::uint64_t;
  /// The samples that choose a bit within a word. The others choose the word.
  static constexpr int kWordSamples = 6;
  static constexpr int kWordBits = 1 << kWordSamples;

  /// Empty.
  explicit PatternSet(int samples);
  /// The patterns with more ones than zeros: the median's table.
  static PatternSet majority(int samples);

  int samples() const { return samples_; }
  /// The pattern of all ones, which is also the last.
  Pattern full() const { return (Pattern{1} << samples_) - 1; }
  std::vector<Word>& words() { return words_; }
  const std::vector<Word>& words() const { return words_; }

  bool contains(Pattern p) const { return (words_[p / kWordBits] >> (p % kWordBits) & 1) != 0; }
  void insert(Pattern p) { words_[p / kWordBits] |= Word{1} << (p % kWordBits); }
  void erase(Pattern p) { words_[p / kWordBits] &= ~(Word{1} << (p % kWordBits)); }

  void add_supersets();
  void add_subsets();
  /// The members that one word stands for, with those of their subsets that share the word.
  static Word with_subsets(Word word) {
    for (int sample = 0; sample < kWordSamples; ++sample) {
      word |= word >> (1 << sample) & kWithout[sample];
    }
    return word;
  }

  /// Whether it is monotone and not constant, so that its output is always one of the samples.
  bool is_stack_filter() const;

  bool operator==(const PatternSet&) const = default;

 private:
  /// For each sample that chooses a bit, the bits of a word at which that sample is 0.
  static constexpr Word kWithout[kWordSamples]{0x5555555555555555, 0x3333333333333333,
                                               0x0F0F0F0F0F0F0F0F, 0x00FF00FF00FF00FF,
                                               0x0000FFFF0000FFFF, 0x00000000FFFFFFFF};

  int samples_;
  std::vector<Word> words_;
};

}  // namespace cellular
