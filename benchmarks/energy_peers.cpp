#include "energy_peers.h"

#include <maxflow.h>

#include <algorithm>
#include <climits>

namespace benchmark {
namespace {

constexpr int kWeight = 20;
constexpr int kCap = 2;

// The label with the least cost at a pixel; of equals, `own` or else the lowest.
template <class Cost>
int cheapest(int labels, int own, const Cost& cost) {
  int best = own;
  for (int label = 0, least = cost(own); label < labels; ++label) {
    const int each = cost(label);
    if (each < least) best = label;
    least = std::min(least, each);
  }
  return best;
}

// A pixel on the sink's side takes `alpha`. Returns the energy that results.
int64_t expand(const StereoEnergy& energy, const cv::Mat1s& labels, int alpha,
               maxflow::Graph_III& graph) {
  graph.reset();
  graph.add_node(static_cast<int>(labels.total()));
  const auto add_pair = [&](int p, int a, int q, int b) {
    const int neither = StereoEnergy::edge(a, b);
    const int first = StereoEnergy::edge(alpha, b);
    const int second = StereoEnergy::edge(a, alpha);
    // As much as can be goes on the edge, so that little has to flow between the terminals.
    const int shared = first + std::min(second - neither, 0);
    graph.add_tweights(p, first - shared, neither);
    graph.add_tweights(q, shared - first, 0);
    if (first + second > neither) graph.add_edge(p, q, first + second - neither - shared, shared);
  };
  for (int y = 0, p = 0; y < labels.rows; ++y) {
    for (int x = 0; x < labels.cols; ++x, ++p) {
      const int own = labels(y, x);
      graph.add_tweights(p, energy.data(x, y, alpha), energy.data(x, y, own));
      if (x + 1 < labels.cols) add_pair(p, own, p + 1, labels(y, x + 1));
      if (y + 1 < labels.rows) add_pair(p, own, p + labels.cols, labels(y + 1, x));
    }
  }
  return graph.maxflow();
}

}  // namespace

int StereoEnergy::data(int x, int y, int label) const {
  const cv::Vec3b own = left(y, x);
  const cv::Vec3b match = right(y, std::max(x - label, 0));
  return std::abs(own[0] - match[0]) + std::abs(own[1] - match[1]) + std::abs(own[2] - match[2]);
}

int StereoEnergy::edge(int a, int b) { return kWeight * std::min(std::abs(a - b), kCap); }

int64_t StereoEnergy::operator()(const cv::Mat1s& labelling) const {
  int64_t total = 0;
  for (int y = 0; y < labelling.rows; ++y) {
    for (int x = 0; x < labelling.cols; ++x) {
      const int own = labelling(y, x);
      total += data(x, y, own) + edge(own, labelling(y, std::max(x - 1, 0))) +
               edge(own, labelling(std::max(y - 1, 0), x));
    }
  }
  return total;
}

cv::Mat1s iterated_conditional_modes(const StereoEnergy& energy, const Watcher& watch) {
  cv::Mat1s labels(energy.left.size(), 0);
  const cv::Rect image({}, labels.size());
  int64_t last = INT64_MAX;
  for (bool is_start = true;; is_start = false) {
    for (int y = 0; y < labels.rows; ++y) {
      for (int x = 0; x < labels.cols; ++x) {
        int around[4];
        int count = 0;
        for (const cv::Point& p : {cv::Point(x - 1, y), {x + 1, y}, {x, y - 1}, {x, y + 1}}) {
          if (!is_start && image.contains(p)) around[count++] = labels(p);
        }
        labels(y, x) = static_cast<int16_t>(cheapest(energy.labels, labels(y, x), [&](int label) {
          int cost = energy.data(x, y, label);
          for (int i = 0; i < count; ++i) cost += StereoEnergy::edge(label, around[i]);
          return cost;
        }));
      }
    }
    const int64_t now = energy(labels);
    watch(now);
    if (now == last) return labels;
    last = now;
  }
}

cv::Mat1s alpha_expansion(const StereoEnergy& energy, const Watcher& watch) {
  cv::Mat1s labels(energy.left.size(), 0);
  const auto pixels = static_cast<int>(labels.total());
  maxflow::Graph_III graph(pixels, 2 * pixels);
  int64_t least = energy(labels);
  for (int alpha = 0, idle = 0; idle < energy.labels; alpha = (alpha + 1) % energy.labels) {
    const int64_t expanded = expand(energy, labels, alpha, graph);
    idle = expanded < least ? 0 : idle + 1;
    least = expanded;
    for (int p = 0; idle == 0 && p < pixels; ++p) {
      if (graph.what_segment(p) == maxflow::Graph_III::SINK)
        labels(p) = static_cast<int16_t>(alpha);
    }
    if (alpha + 1 == energy.labels || idle == energy.labels) watch(least);
  }
  return labels;
}

}  // namespace benchmark
