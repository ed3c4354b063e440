#include "stack/training/closure.h"

#include <bit>
#include <cmath>

#include "runtime/arguments.h"
#include "stack/training/symmetry.h"

namespace cellular {
namespace {

using std::int64_t, std::uint32_t;
using Word = PatternSet::Word;
constexpr int kWordBits = PatternSet::kWordBits;

template <class F>
void for_bits(Word word, const F& f) {
  for (; word != 0; word &= word - 1) f(std::countr_zero(word));
}

/// A pattern with a positive gain is a source, and one with a negative gain is a sink. A table that
/// holds a source holds its supersets, so a source may cancel its gain against any sink above it.
/// The most that can be cancelled is a maximum flow, and what is left bounds every table's gain.
///
/// There are too many such pairs to store, so only those that carry flow are. This is a preflow
/// method: each wave labels the patterns by their distance from a sink with room, and then moves
/// the sources' excess down the labels, farthest first. A source that finds a sink full displaces
/// the flow of a nearer source, which has its turn later in the wave. So nothing recurses deeper
/// than a pattern has bits. Of each orbit, only the least pattern takes part.
class LatticeFlow {
 public:
  LatticeFlow(const Gains& gains, const Symmetries& symmetries)
      : symmetries_(symmetries),
        sources_(symmetries.samples()),
        relevant_(sources_),
        reached_(sources_),
        excess_(sources_.full() + size_t{1}),
        first_arc_(excess_.size()),
        label_(excess_.size()) {
    for (const Gain& gain : gains) {
      excess_[gain.pattern] = gain.amount;
      if (gain.amount < 0) {
        open_sinks_.push_back(gain.pattern);
      } else {
        sources_.insert(gain.pattern);
        symmetries.insert_orbit(relevant_, gain.pattern);
      }
    }
    relevant_.add_supersets();
    for (size_t i = 0; i < relevant_.words().size(); ++i) {
      for_bits(relevant_.words()[i], [&](int bit) {
        const Pattern p = i * kWordBits + bit;
        if (symmetries.least(p) != p) relevant_.words()[i] ^= Word{1} << bit;
      });
    }
  }

  /// Returns the patterns that a best table leaves out: those that can still reach an open sink.
  const PatternSet& maximise() {
    while (label_patterns()) {
      for (size_t distance = waiting_.size(); distance-- > 0;) drain(distance);
      drop_empty_arcs();
    }
    return reached_;
  }

  /// Works the bound out afresh from the arcs. It holds for any flows that lead upwards.
  int64_t bound(const Gains& gains) && {
    for (const Gain& gain : gains) excess_[gain.pattern] = gain.amount;
    for (const Arc& arc : arcs_) {
      const Symmetries::Orbit orbit = symmetries_.orbit(arc.source);
      const auto is_below = [&](Pattern p) { return (p & ~arc.sink) == 0; };
      if (arc.flow < 0 || std::none_of(orbit.begin(), orbit.end(), is_below)) continue;
      excess_[arc.source] -= arc.flow;
      excess_[arc.sink] += arc.flow;
    }
    int64_t total = 0;
    for (const Gain& gain : gains) total += std::max<int64_t>(excess_[gain.pattern], 0);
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
  static constexpr uint32_t kBlocked = 0;

  // A breadth-first search back from the open sinks. Returns whether it found any excess.
  bool label_patterns() {
    std::erase_if(open_sinks_, [&](Pattern p) { return excess_[p] == 0; });
    std::fill(reached_.words().begin(), reached_.words().end(), 0);
    // Each wave has labels of its own, so the old ones need no clearing.
    nearest_label_ += waiting_.size();
    waiting_.clear();
    bool found = false;
    for (std::vector<Pattern> sinks = open_sinks_; !sinks.empty();) {
      const uint32_t label = nearest_label_ + waiting_.size();
      std::vector<Pattern>& waiting = waiting_.emplace_back();
      std::vector<Pattern> farther;
      reach_subsets(sinks, [&](Pattern p) {
        label_[p] = label;
        if (!sources_.contains(p)) return;
        if (excess_[p] > 0) waiting.push_back(p);
        for (uint32_t a = first_arc_[p]; a != 0; a = arcs_[a].next_of_source) {
          const Arc& arc = arcs_[a];
          if (arc.flow > 0 && !reached_.contains(arc.sink)) farther.push_back(arc.sink);
        }
      });
      found = found || !waiting.empty();
      sinks = std::move(farther);
    }
    return found;
  }

  // Adds the subsets of `tops` to reached_, and visits the relevant ones that are new. It goes a
  // word at a time from the last, since a word passes patterns on to earlier words only.
  template <class Visit>
  void reach_subsets(const std::vector<Pattern>& tops, const Visit& visit) {
    std::vector<Word>& reached = reached_.words();
    const auto offer = [&](size_t index, Word patterns) {
      if ((patterns & ~reached[index]) == 0) return;
      offered_[index] |= patterns;
      has_offer_[index / kWordBits] |= Word{1} << index % kWordBits;
    };
    for (const Pattern top : tops) {
      const Symmetries::Orbit orbit = symmetries_.orbit(top);
      for (int i = 0; i < symmetries_.count(); ++i) {
        offer(orbit[i] / kWordBits, Word{1} << orbit[i] % kWordBits);
      }
    }
    for (size_t group = has_offer_.size(); group-- > 0;) {
      while (has_offer_[group] != 0) {
        const int last = std::bit_width(has_offer_[group]) - 1;
        has_offer_[group] ^= Word{1} << last;
        const size_t index = group * kWordBits + last;
        const Word fresh =
            PatternSet::with_subsets(std::exchange(offered_[index], 0)) & ~reached[index];
        reached[index] |= fresh;
        for_bits(index, [&](int bit) { offer(index ^ size_t{1} << bit, fresh); });
        for_bits(fresh & relevant_.words()[index],
                 [&](int bit) { visit(index * kWordBits + bit); });
      }
    }
  }

  void drain(size_t distance) {
    // Sources with few supersets choose first.
    std::vector<Pattern>& waiting = waiting_[distance];
    std::sort(waiting.begin(), waiting.end(), std::greater<>());
    for (const Pattern source : waiting) {
      if (label_[source] != kBlocked) push(source, source, distance);
    }
  }

  // Places what it can of the source's excess at `above` and its supersets of the same distance.
  void push(Pattern source, Pattern above, size_t distance) {
    if (!sources_.contains(above)) {
      add_flow(source, above,
               distance == 0 ? fill(source, above) : displace(source, above, distance));
    }
    const Symmetries::Orbit orbit = symmetries_.orbit(above);
    for (Pattern zeros = sources_.full() & ~above; zeros != 0; zeros &= zeros - 1) {
      if (excess_[source] == 0) return;
      const Pattern next = symmetries_.least_with(orbit, std::countr_zero(zeros));
      if (label_[next] == nearest_label_ + distance) push(source, next, distance);
    }
    if (excess_[source] > 0) label_[above] = kBlocked;
  }

  int64_t fill(Pattern source, Pattern sink) {
    const int64_t amount = std::min(excess_[source], -excess_[sink]);
    excess_[sink] += amount;
    return amount;
  }

  int64_t displace(Pattern source, Pattern sink, size_t distance) {
    int64_t left = excess_[source];
    for (uint32_t a = first_arc_[sink]; a != 0 && left > 0; a = arcs_[a].next_of_sink) {
      Arc& arc = arcs_[a];
      if (arc.flow == 0 || label_[arc.source] != nearest_label_ + distance - 1) continue;
      const int64_t amount = std::min(left, arc.flow);
      if (excess_[arc.source] == 0) waiting_[distance - 1].push_back(arc.source);
      excess_[arc.source] += amount;
      arc.flow -= amount;
      left -= amount;
      if (arc.flow == 0) ++empty_arcs_;
    }
    return excess_[source] - left;
  }

  void add_flow(Pattern source, Pattern sink, int64_t amount) {
    if (amount == 0) return;
    excess_[source] -= amount;
    arcs_.push_back({source, sink, 0, 0, amount});
    link(arcs_.size() - 1);
  }

  void link(uint32_t a) {
    Arc& arc = arcs_[a];
    arc.next_of_source = std::exchange(first_arc_[arc.source], a);
    arc.next_of_sink = std::exchange(first_arc_[arc.sink], a);
  }

  void drop_empty_arcs() {
    if (empty_arcs_ < arcs_.size() / 4) return;
    for (const Arc& arc : arcs_) first_arc_[arc.source] = first_arc_[arc.sink] = 0;
    const auto is_empty = [](const Arc& arc) { return arc.flow == 0; };
    arcs_.erase(std::remove_if(arcs_.begin() + 1, arcs_.end(), is_empty), arcs_.end());
    for (uint32_t a = 1; a < arcs_.size(); ++a) link(a);
    empty_arcs_ = 0;
  }

  const Symmetries& symmetries_;
  PatternSet sources_;
  PatternSet relevant_;  ///< The least of their orbits, at or above a source.
  PatternSet reached_;
  std::vector<Word> offered_ = reached_.words();
  std::vector<Word> has_offer_ = std::vector<Word>(offered_.size() / kWordBits + 1);

  std::vector<int64_t> excess_;  ///< By pattern; negative for a sink with room.
  std::vector<uint32_t> first_arc_;
  std::vector<uint32_t> label_;
  uint32_t nearest_label_ = kBlocked + 1;

  std::vector<Arc> arcs_{Arc{}};
  size_t empty_arcs_ = 0;
  std::vector<Pattern> open_sinks_;
  std::vector<std::vector<Pattern>> waiting_;  ///< The sources with excess, by distance.
};

// Gathers each orbit's gains on its least pattern. In a negative image, a pattern's complement has
// the opposite gain.
Gains folded(const Gains& gains, const Symmetries& symmetries, bool with_negatives) {
  const Pattern full = (Pattern{1} << symmetries.samples()) - 1;
  std::vector<int64_t> amounts(full + size_t{1});
  for (const Gain& gain : gains) {
    amounts[symmetries.least(gain.pattern)] += gain.amount;
    if (with_negatives) amounts[symmetries.least(full ^ gain.pattern)] -= gain.amount;
  }
  return sparse_gains(amounts);
}

// Keeps the sources that the flow took and the sinks that it refused, which is all that the gain
// depends on. The patterns that neither forces follow the majority.
PatternSet completed(const Gains& gains, const Symmetries& symmetries, const PatternSet& left_out) {
  PatternSet table(symmetries.samples());
  PatternSet refused = table;
  for (const Gain& gain : gains) {
    const bool is_taken = !left_out.contains(gain.pattern);
    if (is_taken == (gain.amount > 0)) {
      symmetries.insert_orbit(is_taken ? table : refused, gain.pattern);
    }
  }
  table.add_supersets();
  refused.add_subsets();
  const PatternSet majority = PatternSet::majority(table.samples());
  for (size_t i = 0; i < table.words().size(); ++i) {
    table.words()[i] |= majority.words()[i] & ~refused.words()[i];
  }
  return table;
}

void require_no_overflow(const Gains& gains) {
  double total = 0;
  for (const Gain& gain : gains) total += std::abs(static_cast<double>(gain.amount));
  if (total > 0x1p61) reject("the errors are too large to add up; use loss mae, or fewer images");
}

}  // namespace

Optimum best_table(Gains gains, const StackWindow& window, StackSymmetry symmetry) {
  require_no_overflow(gains);
  const Symmetries symmetries(window, symmetry != StackSymmetry::none);
  gains = folded(gains, symmetries, symmetry == StackSymmetry::full);
  LatticeFlow flow(gains, symmetries);
  PatternSet table = completed(gains, symmetries, flow.maximise());
  const int64_t gain = total_gain(gains, table);
  return {std::move(table), gain, std::move(flow).bound(gains)};
}

}  // namespace cellular
