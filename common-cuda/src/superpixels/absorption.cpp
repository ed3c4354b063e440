#include "superpixels/absorption.h"

#include <algorithm>
#include <numeric>
#include <queue>

namespace cellular {
namespace {

float colour_distance(const Superpixel& a, const Superpixel& b) {
  float sum = 0;
  for (size_t c = 0; c < a.color.size(); ++c) {
    sum += (a.color[c] - b.color[c]) * (a.color[c] - b.color[c]);
  }
  return sum;
}

void add_to(Superpixel& whole, const Superpixel& part) {
  whole.area += part.area;
  const float share = static_cast<float>(part.area) / static_cast<float>(whole.area);
  for (size_t c = 0; c < part.color.size(); ++c) {
    whole.color[c] += share * (part.color[c] - whole.color[c]);
  }
}

}  // namespace

std::vector<int32_t> absorb(std::vector<Superpixel> regions, const std::vector<Adjacency>& pairs,
                            int least_area) {
  const auto count = static_cast<int>(regions.size());
  std::vector<std::vector<int>> neighbours(count);
  for (const auto [a, b] : pairs) {
    neighbours[a].push_back(b);
    neighbours[b].push_back(a);
  }
  std::vector<int> parents(count);
  std::iota(parents.begin(), parents.end(), 0);
  const auto root_of = [&](int label) {
    while (parents[label] != label) label = parents[label] = parents[parents[label]];
    return label;
  };

  using Turn = std::pair<int, int>;  // An area, and the label that had it.
  std::priority_queue<Turn, std::vector<Turn>, std::greater<>> turns;
  for (int label = 0; label < count; ++label) turns.emplace(regions[label].area, label);
  for (; !turns.empty() && turns.top().first < least_area; turns.pop()) {
    const int small = turns.top().second;
    if (turns.top().first != regions[small].area) continue;
    std::vector<int> around = std::move(neighbours[small]);
    std::transform(around.begin(), around.end(), around.begin(), root_of);
    std::erase(around, small);
    if (around.empty()) break;
    const int host = *std::min_element(around.begin(), around.end(), [&](int a, int b) {
      return std::pair(colour_distance(regions[a], regions[small]), a) <
             std::pair(colour_distance(regions[b], regions[small]), b);
    });
    parents[small] = host;
    add_to(regions[host], regions[small]);
    neighbours[host].insert(neighbours[host].end(), around.begin(), around.end());
    turns.emplace(regions[host].area, host);  // Larger, so it leaves the top where it is.
  }

  std::vector<int32_t> names(count);
  for (int label = 0, next = 0; label < count; ++label) {
    if (parents[label] == label) names[label] = next++;
  }
  for (int label = 0; label < count; ++label) names[label] = names[root_of(label)];
  return names;
}

}  // namespace cellular
