// The published stereo energy, and the two classic ways to minimise it. It is the sum over pixels
// and channels of |L(x, y) - R(max(x - d, 0), y)|, plus 20 min(|d - d'|, 2) for each 4-connected
// pair.
#pragma once

#include <cstdint>
#include <functional>
#include <opencv2/core.hpp>

namespace benchmark {

struct StereoEnergy {
  cv::Mat3b left;
  cv::Mat3b right;
  int labels;

  int data(int x, int y, int label) const;
  static int edge(int a, int b);
  int64_t operator()(const cv::Mat1s& labelling) const;
};

/// Called with the energy after each cycle over the pixels or the labels.
using Watcher = std::function<void(int64_t energy)>;

/// Besag's iterated conditional modes, from each pixel's cheapest label, until nothing changes.
cv::Mat1s iterated_conditional_modes(const StereoEnergy& energy, const Watcher& watch);

/// Boykov, Veksler and Zabih's alpha-expansion, on libmaxflow: from all zeros, with the labels in
/// rising order, until a whole cycle gains nothing.
cv::Mat1s alpha_expansion(const StereoEnergy& energy, const Watcher& watch);

}  // namespace benchmark
