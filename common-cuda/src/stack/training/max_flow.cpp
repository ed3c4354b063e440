#include <array>
#include <deque>
#include <utility>
#include <vector>

#include "stack/training/solvers.h"

namespace cellular {
namespace {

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
  void open(const PatternSet& region) {
    const std::vector<Word>& words = region.words();
    open_.resize(ceil_div(words.size(), kLineWords));
    offered_.resize(open_.size());
    has_offer_.resize(ceil_div(open_.size(), kWordBits));
    for (size_t i = 0; i < words.size(); ++i)
      open_[i / kLineWords].words[i % kLineWords] = words[i];
  }

  bool is_open(Pattern p) const { return (word_of(open_, p) >> p % kWordBits & 1) != 0; }

  /// Takes the patterns that are still open out of `set`.
  void remove_open_from(PatternSet& set) const {
    for (Pattern i = 0; i < set.words().size(); ++i)
      set.words()[i] &= ~word_of(open_, i * kWordBits);
  }

  void seed(Pattern p) {
    offered_[p / kLineBits].words[p / kWordBits % kLineWords] |= Word{1} << p % kWordBits;
    mark(p / kLineBits);
  }

  /// Closes the open subsets of the seeds, and returns them, from the last word to the first.
  // A line passes patterns on to earlier lines only, so one pass from the last is enough.
  std::vector<Patch> spread() {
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

  void take_offer(size_t line, std::vector<Patch>& reached) {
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
      if (fresh[i] != 0)
        reached.push_back({static_cast<uint32_t>(line * kLineWords + i), fresh[i]});
    }
  }

  std::vector<Line> open_;
  std::vector<Line> offered_;
  std::vector<Word> has_offer_;  ///< A bit for each line.
};

template <class Predicate>
PatternSet patterns_of(const Problem& problem, const Predicate& is_wanted) {
  PatternSet set(problem.symmetries.samples());
  for (const Gain& gain : problem.gains) {
    if (is_wanted(gain.amount)) set.insert(gain.pattern);
  }
  return set;
}

/// A pattern with a positive gain is a source, and one with a negative gain is a sink. A table that
/// holds a source holds its supersets, so a source may cancel its gain against any sink above it.
/// The most that can be cancelled is a maximum flow, and what is left bounds every table's gain.
///
/// There are too many such pairs to store, so only those that carry flow are. This is a preflow
/// method: each wave sorts the patterns into levels by their distance from a sink with room, and
/// then moves the sources' excess down the levels, farthest first. A source that finds a sink full
/// displaces the flow of a nearer source, which has its turn later in the wave. So nothing recurses
/// deeper than a pattern has bits. Of each orbit, the least pattern holds the excess and the arcs.
class LatticeFlow {
 public:
  explicit LatticeFlow(const Problem& problem)
      : gains_(problem.gains),
        symmetries_(problem.symmetries),
        index_(patterns_of(problem, [](int64_t) { return true; })),
        sources_(patterns_of(problem, [](int64_t amount) { return amount > 0; })),
        first_arc_(gains_.size()) {
    excess_.reserve(gains_.size());
    for (const Gain& gain : gains_) {
      excess_.push_back(gain.amount);
      if (gain.amount > 0) {
        ++active_;
      } else {
        open_sinks_.push_back(gain.pattern);
        symmetries_.for_orbit(gain.pattern, [&](Pattern p) { sinks_.insert(p); });
      }
    }
    live_.insert(live_.full());
    live_.add_subsets();
  }

  /// Returns the patterns that a best table leaves out: those that can still reach an open sink.
  const PatternSet& maximise(Progress& progress) {
    for (int wave = 1; find_levels(); ++wave) {
      progress.update("wave ", wave, ", with ", active_, " patterns unsettled");
      active_ = 0;
      for (size_t distance = levels_.size(); distance-- > 0;) drain(distance);
      drop_empty_arcs();
    }
    return live_;
  }

  /// Works the bound out afresh from the arcs. It holds for any flows that lead upwards.
  int64_t bound() && {
    for (size_t i = 0; i < gains_.size(); ++i) excess_[i] = gains_[i].amount;
    for (const Arc& arc : arcs_) {
      bool leads_up = false;
      symmetries_.for_orbit(arc.source, [&](Pattern p) { leads_up |= (p & ~arc.sink) == 0; });
      if (arc.flow <= 0 || !leads_up) continue;
      excess_[index_[arc.source]] -= arc.flow;
      excess_[index_[arc.sink]] += arc.flow;
    }
    int64_t total = 0;
    for (const int64_t excess : excess_) total += max(excess, 0);
    return total;
  }

 private:
  /// It is in a list of its source's and a list of its sink's. Arc 0 ends each list.
  struct Arc {
    Pattern source;
    Pattern sink;
    uint32_t next_of_source;
    uint32_t next_of_sink;
    int64_t flow;
  };

  struct Level {
    std::vector<Flood::Patch> patterns;
    std::vector<Pattern> waiting;  ///< The sources with excess.
  };

  /// One source's excess, on its way through a level.
  struct Push {
    Pattern source;
    size_t distance;
    int64_t left;
  };

  void seed(Pattern sink) {
    if (flood_.is_open(sink)) symmetries_.for_orbit(sink, [&](Pattern p) { flood_.seed(p); });
  }

  // A breadth-first search back from the open sinks. Returns whether it found any excess.
  bool find_levels() {
    std::erase_if(open_sinks_, [&](Pattern p) { return excess_[index_[p]] == 0; });
    flood_.open(live_);
    for (const Pattern sink : open_sinks_) seed(sink);
    levels_.clear();
    size_t found = 0;
    std::vector<uint32_t> arcs;
    do {
      Level& level = levels_.emplace_back(Level{flood_.spread(), {}});
      arcs.clear();
      for (const auto [word, members] : level.patterns) {
        for_bits(members & sources_.words()[word], [&, word = word](int bit) {
          const Pattern source = word * PatternSet::kWordBits + bit;
          const uint32_t number = index_[source];
          if (excess_[number] > 0) level.waiting.push_back(source);
          if (first_arc_[number] != 0) arcs.push_back(first_arc_[number]);
        });
      }
      found += level.waiting.size();
      if (found == active_ && found > 0) return true;
      seed_sinks_of(arcs);
    } while (!arcs.empty());
    // What cannot reach an open sink now never will.
    flood_.remove_open_from(live_);
    return found > 0;
  }

  // It follows all the lists abreast, so that their cache misses overlap.
  void seed_sinks_of(std::vector<uint32_t>& arcs) {
    constexpr size_t kAhead = 16;
    for (size_t i = 0; i < arcs.size(); ++i) {
      if (i + kAhead < arcs.size()) __builtin_prefetch(&arcs_[arcs[i + kAhead]]);
      const Arc& arc = arcs_[arcs[i]];
      if (arc.flow > 0) seed(arc.sink);
      if (arc.next_of_source != 0) arcs.push_back(arc.next_of_source);
    }
  }

  void drain(size_t distance) {
    std::vector<Pattern>& waiting = levels_[distance].waiting;
    if (waiting.empty()) return;
    const auto show_levels = [&](PatternSet::Word mask) {
      for (const auto [word, members] : levels_[distance].patterns) {
        passable_.words()[word] = members & mask;
      }
      if (distance == 0) return;
      for (const auto [word, members] : levels_[distance - 1].patterns) {
        nearer_.words()[word] = members & mask;
      }
    };
    show_levels(~PatternSet::Word{0});
    // Sources with few supersets choose first.
    std::sort(waiting.begin(), waiting.end(), std::greater<>());
    for (const Pattern source : waiting) {
      int64_t& excess = excess_[index_[source]];
      Push push{source, distance, excess};
      if (passable_.contains(source)) climb(push, source);
      excess = push.left;
      if (excess > 0) ++active_;
    }
    show_levels(0);
  }

  // Places what it can of the excess at `above` and its supersets of the same level.
  void climb(Push& push, Pattern above) {
    if (sinks_.contains(above)) place(push, symmetries_.least(above));
    if (push.left == 0) return;
    // Looking at them all first lets the cache misses overlap.
    Pattern ways = 0;
    for_bits(live_.full() & ~above, [&](int bit) {
      ways |= static_cast<Pattern>(passable_.contains(above | 1U << bit)) << bit;
    });
    for (; ways != 0; ways &= ways - 1) {
      const Pattern next = above | (ways & -ways);
      if (passable_.contains(next)) climb(push, next);
      if (push.left == 0) return;
    }
    symmetries_.for_orbit(above, [&](Pattern p) { passable_.erase(p); });
  }

  void place(Push& push, Pattern sink) {
    const uint32_t number = index_[sink];
    int64_t amount = 0;
    if (push.distance == 0) {
      amount = min(push.left, -excess_[number]);
      excess_[number] += amount;
    } else {
      amount = displace(first_arc_[number], push.left, levels_[push.distance - 1].waiting);
    }
    if (amount == 0) return;
    push.left -= amount;
    arcs_.push_back({push.source, sink, 0, 0, amount});
    link(arcs_.size() - 1);
  }

  // Gives up to `wanted` of a sink's flow back to the nearer level's sources, and returns how much.
  int64_t displace(uint32_t first_arc, int64_t wanted, std::vector<Pattern>& waiting) {
    int64_t freed = 0;
    for (uint32_t a = first_arc; a != 0 && freed < wanted; a = arcs_[a].next_of_sink) {
      Arc& arc = arcs_[a];
      if (arc.flow == 0 || !nearer_.contains(arc.source)) continue;
      const int64_t amount = min(wanted - freed, arc.flow);
      int64_t& excess = excess_[index_[arc.source]];
      if (excess == 0) waiting.push_back(arc.source);
      excess += amount;
      arc.flow -= amount;
      freed += amount;
      if (arc.flow == 0) ++empty_arcs_;
    }
    return freed;
  }

  void link(uint32_t a) {
    Arc& arc = arcs_[a];
    arc.next_of_source = std::exchange(first_arc_[index_[arc.source]], a);
    arc.next_of_sink = std::exchange(first_arc_[index_[arc.sink]], a);
  }

  void drop_empty_arcs() {
    if (empty_arcs_ < arcs_.size() / 4) return;
    std::fill(first_arc_.begin(), first_arc_.end(), 0);
    const auto is_empty = [](const Arc& arc) { return arc.flow == 0; };
    arcs_.erase(std::remove_if(arcs_.begin() + 1, arcs_.end(), is_empty), arcs_.end());
    for (uint32_t a = 1; a < arcs_.size(); ++a) link(a);
    empty_arcs_ = 0;
  }

  const Gains& gains_;
  const Symmetries& symmetries_;
  PatternIndex index_;                       ///< Numbers the patterns as `gains_` does.
  PatternSet sources_;                       ///< The least of each orbit.
  PatternSet sinks_{symmetries_.samples()};  ///< Whole orbits, as in the sets below.
  PatternSet live_ = sinks_;                 ///< Those that may still reach an open sink.
  PatternSet passable_ = sinks_;             ///< The level being drained, less its dead ends.
  PatternSet nearer_ = sinks_;               ///< The level after that.
  Flood flood_;

  std::vector<int64_t> excess_;  ///< Negative for a sink with room.
  std::vector<uint32_t> first_arc_;
  std::deque<Arc> arcs_{Arc{}};  ///< A vector would need thrice the room as it grew.
  size_t empty_arcs_ = 0;
  std::vector<Pattern> open_sinks_;
  std::vector<Level> levels_;
  size_t active_ = 0;  ///< The live sources with excess.
};

}  // namespace

Solution solve_by_max_flow(const Problem& problem, Progress& progress) {
  LatticeFlow flow(problem);
  const PatternSet left_out = flow.maximise(progress);
  return problem.solution(left_out, std::move(flow).bound());
}

}  // namespace cellular
