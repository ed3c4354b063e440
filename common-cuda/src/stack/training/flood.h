#pragma once

#include <array>
#include <vector>

#include "runtime/portable.h"
#include "stack/pattern_set.h"

namespace cellular {

/// Spreads from seeds to their subsets, through the patterns that it has not yet reached. It works
/// on a cache line of patterns at a time, and touches only the lines that something reaches.
class Flood {
 public:
  /// Some members of one word of a PatternSet.
  struct Patch {
    uint32_t index;
    PatternSet::Word members;
  };

  /// Starts afresh, with only the members of `region` open to it. Whatever lies between two of
  /// those must be a member too.
  void open(const PatternSet& region);
  bool is_open(Pattern p) const { return (word_of(open_, p) >> p % kWordBits & 1) != 0; }
  /// Takes the patterns that are still open out of `set`.
  void remove_open_from(PatternSet& set) const;

  void seed(Pattern p) {
    offered_[p / kLineBits].words[p / kWordBits % kLineWords] |= Word{1} << p % kWordBits;
    mark(p / kLineBits);
  }

  /// Closes the open subsets of the seeds, and returns them, from the last word to the first.
  std::vector<Patch> spread();

 private:
  using Word = PatternSet::Word;
  static constexpr int kWordBits = PatternSet::kWordBits;
  static constexpr int kLineWords = 8;
  static constexpr int kLineBits = kLineWords * kWordBits;

  struct alignas(kLineBits / 8) Line {
    std::array<Word, kLineWords> words{};
  };

  static Word word_of(const std::vector<Line>& lines, Pattern p) {
    return lines[p / kLineBits].words[p / kWordBits % kLineWords];
  }
  void mark(size_t line) { has_offer_[line / kWordBits] |= Word{1} << line % kWordBits; }
  void take_offer(size_t line, std::vector<Patch>& reached);

  std::vector<Line> open_;
  std::vector<Line> offered_;
  std::vector<Word> has_offer_;  ///< A bit for each line.
};

}  // namespace cellular
