#pragma once

#include <cstdint>
#include <vector>

namespace cellular {

/// A window thresholded at some level: bit i says whether sample i reaches it.
using Pattern = std::uint32_t;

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

  void add_supersets();
  void add_subsets();
  /// The members that one word stands for, with those of their subsets that share the word.
  static Word with_subsets(Word word);

  /// Whether it is monotone and not constant, so that its output is always one of the samples.
  bool is_stack_filter() const;

  bool operator==(const PatternSet&) const = default;

 private:
  int samples_;
  std::vector<Word> words_;
};

}  // namespace cellular
