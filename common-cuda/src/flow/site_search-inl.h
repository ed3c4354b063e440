// One site's part of a round: it tries the labels that the round's operators propose, and takes
// each that lowers the energy. Its neighbours are of the other colour, and so stand still.
#pragma once

#include "flow/matching.h"
#include "runtime/lanes/lanes.h"
#include "runtime/random.h"

namespace cellular::LANE_LAYER {

/// DataCost has `int operator()(Label)`, and `bool is_in_frame(Label)`: whether that cost is
/// measured rather than a default.
template <class DataCost>
class SearchedSite {
 public:
  LANE_FN SearchedSite(const SiteSearch& search, int x, int y, int layer, const DataCost& data_cost)
      : search_(search),
        data_cost_(data_cost),
        labels_(search.labels.layer(layer)),
        cost_slot_(search.costs.layer(layer).row(y) + x),
        x_(x),
        y_(y),
        label_(get(labels_.row(y) + x)),
        data_(get(cost_slot_)) {
    LANE_UNROLL for (int side = 0; side < 4; ++side) neighbours_[side] = label_towards(side, 1);
    energy_ = softened(data_) + smoothness(label_);
  }

  LANE_FN void improve() {
    const Moves& moves = search_.round.moves;
    for (int m = 0; m < moves.size; ++m) {
      const Move& move = moves.list[m];
      const int proposals = move.kind == Operator::pixels_jump ? move.tries : 4;
      for (int i = 0; i < proposals; ++i) {
        if (move.kind == Operator::pixels_jump) {
          jump(move.reach, i);
        } else if (move.kind == Operator::propagation) {
          attempt(label_towards(i, move.step), 0);
        } else {
          attempt(moved(step_x(i) * move.step, step_y(i) * move.step), 0);
        }
      }
    }
    put(labels_.row(y_) + x_, label_);
    put(cost_slot_, data_);
  }

 private:
  /// A jump must save the data cost divided by this: among many random labels, some fit by chance.
  static constexpr int kJumpMarginDivisor = 12;

  static LANE_FN int softened(int cost) { return min(cost, (cost + 3 * kChanceCost) >> 2); }

  // Sides are left, right, up and down.
  static LANE_FN int step_x(int side) { return side < 2 ? 2 * side - 1 : 0; }
  static LANE_FN int step_y(int side) { return side < 2 ? 0 : 2 * side - 5; }

  /// Beyond the border, the site's own.
  LANE_FN Label label_towards(int side, int steps) const {
    const int x = x_ + step_x(side) * steps;
    const int y = y_ + step_y(side) * steps;
    const bool inside = x >= 0 && x < labels_.width && y >= 0 && y < labels_.height;
    return inside ? get(labels_.row(y) + x) : label_;
  }

  LANE_FN Label moved(int du, int dv) const {
    return Label::saturated(label_.u + du, label_.v + dv);
  }

  LANE_FN int smoothness(Label label) const {
    int total = 0;
    LANE_UNROLL for (int side = 0; side < 4; ++side) {
      total += min(distance(label, neighbours_[side]), search_.cap);
    }
    return total * search_.weight >> 4;
  }

  // Successive draws and rounds cycle through four scales of the reach.
  LANE_FN void jump(int reach, int draw) {
    const Round& round = search_.round;
    const uint64_t random =
        random_bits(search_.seed, round.level << 16 | round.index, y_ * labels_.width + x_, draw);
    const int radius = reach >> ((draw + round.index) & 3);
    const auto offset = [&](int shift) {
      return static_cast<int16_t>(random >> shift) * radius >> 15;
    };
    const Label label = moved(offset(0), offset(16));
    if (data_cost_.is_in_frame(label)) attempt(label, data_ / kJumpMarginDivisor);
  }

  LANE_FN void attempt(Label label, int margin) {
    if (distance(label, label_) < search_.resolution) return;
    const int smooth = smoothness(label);
    if (smooth + margin >= energy_) return;
    const int data = data_cost_(label);
    if (softened(data) + smooth + margin >= energy_) return;
    label_ = label;
    data_ = data;
    energy_ = softened(data) + smooth;
  }

  const SiteSearch& search_;
  const DataCost& data_cost_;
  Plane<Label> labels_;
  int32_t* cost_slot_;
  int x_;
  int y_;
  Label label_;
  int data_;
  int energy_;
  Array<Label, 4> neighbours_;
};

}  // namespace cellular::LANE_LAYER
