#include "stack/program.h"

#include <algorithm>
#include <numeric>
#include <set>
#include <unordered_map>

#include "runtime/random.h"

namespace cellular {
namespace {

// At about this many steps a program is as slow as the table search, on every lane layer.
constexpr int kMaxSteps = 400;
// The diagram's size depends on the order of the samples. Trying an order takes time in proportion
// to the table, and the diagrams of larger trained tables are too large in any order.
constexpr int kMaxReorderedSamples = 13;
constexpr int kReorderTrials = 300;

/// A reduced, ordered decision diagram. Nodes 0 and 1 are the constants, and each other node comes
/// after those that it leads to.
class Diagram {
 public:
  struct Node {
    int sample;
    int low;
    int high;
  };

  /// Gives up once it has more than `limit` nodes.
  Diagram(const PatternSet& table, int limit) {
    const int in_word = std::min(table.samples(), PatternSet::kWordSamples);
    std::unordered_map<PatternSet::Word, int> seen;
    std::vector<int> roots;
    for (const PatternSet::Word word : table.words()) {
      const auto [entry, is_new] = seen.try_emplace(word);
      if (is_new) entry->second = node_of(word, in_word);
      roots.push_back(entry->second);
      if (size() > limit) return;
    }
    for (int sample = in_word; sample < table.samples() && size() <= limit; ++sample) {
      for (size_t i = 0; i < roots.size() / 2; ++i) {
        roots[i] = node_of({sample, roots[2 * i], roots[2 * i + 1]});
      }
      roots.resize(roots.size() / 2);
    }
  }

  const std::vector<Node>& nodes() const { return nodes_; }
  int size() const { return static_cast<int>(nodes_.size()) - 2; }

 private:
  int node_of(const Node& node) {
    if (node.low == node.high) return node.low;
    // No table has as many as 2^28 nodes.
    const uint64_t key = (((int64_t{node.sample} << 28) + node.low) << 28) + node.high;
    const auto [entry, is_new] = known_.try_emplace(key, nodes_.size());
    if (is_new) nodes_.push_back(node);
    return entry->second;
  }

  // The function of the first `samples` samples whose table is the low bits of `word`.
  int node_of(PatternSet::Word word, int samples) {
    if (samples == 0) return static_cast<int>(word & 1);
    const int half = 1 << (samples - 1);
    return node_of({samples - 1, node_of(word, samples - 1), node_of(word >> half, samples - 1)});
  }

  std::vector<Node> nodes_{2, Node{-1, 0, 0}};
  std::unordered_map<uint64_t, int> known_;
};

PatternSet with_samples_swapped(const PatternSet& table, int a, int b) {
  PatternSet swapped(table.samples());
  for (Pattern p = 0; p <= table.full(); ++p) {
    const Pattern differ = (p >> a ^ p >> b) & 1;
    if (table.contains(p)) swapped.insert(p ^ differ << a ^ differ << b);
  }
  return swapped;
}

// Hill-climbs to a table with a smaller diagram. Its sample i is the original's order[i].
PatternSet reordered(PatternSet table, std::vector<int>& order) {
  int best = Diagram(table, INT32_MAX).size();
  for (int trial = 0; trial < kReorderTrials; ++trial) {
    const auto a = static_cast<int>(random_bits(0, trial, 0, 0) % order.size());
    const auto b = static_cast<int>(random_bits(0, trial, 0, 1) % order.size());
    PatternSet other = with_samples_swapped(table, a, b);
    if (const int size = Diagram(other, best).size(); size <= best) {
      best = size;
      table = std::move(other);
      std::swap(order[a], order[b]);
    }
  }
  return table;
}

// Takes the nodes a sample at a time: then few values are live, and neighbours are independent.
std::optional<MinMaxProgram> schedule(const Diagram& diagram, const std::vector<int>& order) {
  const std::vector<Diagram::Node>& nodes = diagram.nodes();
  std::vector<int> sequence(diagram.size());
  std::iota(sequence.begin(), sequence.end(), 2);
  std::stable_sort(sequence.begin(), sequence.end(),
                   [&](int a, int b) { return nodes[a].sample < nodes[b].sample; });
  std::vector<int> last_user(nodes.size());
  for (const int i : sequence) last_user[nodes[i].low] = last_user[nodes[i].high] = i;

  std::vector<uint8_t> spare(kProgramSlots - 2);
  std::iota(spare.rbegin(), spare.rend(), 2);
  std::vector<uint8_t> slot(nodes.size(), ProgramStep::kBlack);
  slot[1] = ProgramStep::kWhite;
  MinMaxProgram program;
  for (const int i : sequence) {
    const Diagram::Node& node = nodes[i];
    for (const int input : {node.low, node.high}) {
      if (input > 1 && last_user[input] == i) spare.push_back(slot[input]);
    }
    if (spare.empty()) return std::nullopt;
    slot[i] = spare.back();
    spare.pop_back();
    program.steps.push_back(
        {static_cast<uint8_t>(order[node.sample]), slot[node.low], slot[node.high], slot[i]});
  }
  return program;
}

}  // namespace

std::optional<MinMaxProgram> MinMaxProgram::of(const PatternSet& table) {
  std::vector<int> order(table.samples());
  std::iota(order.begin(), order.end(), 0);
  const Diagram diagram = table.samples() <= kMaxReorderedSamples
                              ? Diagram(reordered(table, order), kMaxSteps)
                              : Diagram(table, kMaxSteps);
  if (diagram.size() > kMaxSteps) return std::nullopt;
  return schedule(diagram, order);
}

std::vector<StackSample> NativeCode::rows_of(const StackWindow& window) {
  std::set<std::pair<int, int>> places{{0, 0}};
  for (const StackSample s : window.samples) places.emplace(s.frame, s.dy);
  std::vector<StackSample> rows;
  rows.reserve(places.size());
  for (const auto& [frame, dy] : places) rows.push_back({0, dy, frame});
  return rows;
}

}  // namespace cellular
