#pragma once

#include "superpixels/boundaries.h"
#include "superpixels/centre-inl.h"

namespace cellular::LANE_LAYER {

using LabelMask = Mask<sizeof(int16_t), LabelStrip::kWidth>;

/// Marks a proposal that is safe whatever the rest of its row does. No label has this bit.
inline constexpr int16_t kIndependent = INT16_MIN;

/// Stores a whole strip, with kNoLabel on either side of the plane.
template <class Widest, int N>
LANE_FN void store_framed(const Plane<int16_t>& plane, Strip<Widest> at, Vec<int16_t, N> labels) {
  int16_t* const row = plane.row(at.y);
  store(row + at.x, labels | all_bits<int16_t>(at.template columns<int16_t>() > plane.width - 1));
  if (at.x == 0) fill<N>(row - 1, kNoLabel, 1);
}

LANE_FN void run(const LabelPieces& k, Strip<int32_t> at) {
  const auto pieces = keep(at.columns() < k.pieces.width, at.load(k.pieces));
  store_framed(k.labels, at, convert<int16_t>(gather(k.label_of_piece, pieces)));
}
CELLULAR_KERNEL(LabelPieces);

LANE_FN void run(const EnlargeLabels& k, LabelStrip at) {
  store_framed(k.to, at, load_doubled<at.kWidth>(k.from.row(at.y / 2) + at.x / 2));
}
CELLULAR_KERNEL(EnlargeLabels);

/// Something about each of a pixel's eight neighbours.
template <class T>
struct Around {
  T up, down, left, right, up_left, up_right, down_left, down_right;
};

LANE_FN Around<LabelMask> holds(const Around<Shorts>& n, Shorts label) {
  return {n.up == label,      n.down == label,     n.left == label,      n.right == label,
          n.up_left == label, n.up_right == label, n.down_left == label, n.down_right == label};
}

/// Minus the number of masks that are set.
template <class... Masks>
LANE_FN Shorts minus_count(Masks... masks) {
  return (all_bits<int16_t>(masks) + ...);
}

LANE_FN Shorts minus_count(const Around<LabelMask>& is) {
  return minus_count(is.up, is.down, is.left, is.right, is.up_left, is.up_right, is.down_left,
                     is.down_right);
}

/// Whether the four nearest neighbours that have the pixel's label stay in one group without it.
/// Going round the pixel, a group ends at each of them that is not joined to the next.
LANE_FN LabelMask can_leave(const Around<LabelMask>& is) {
  return minus_count(is.up & !(is.up_right & is.right), is.right & !(is.down_right & is.down),
                     is.down & !(is.down_left & is.left), is.left & !(is.up_left & is.up)) == -1;
}

/// The lowest other label among the four nearest neighbours, or kNoLabel.
LANE_FN Shorts rival_of(const Around<Shorts>& labels, const Around<LabelMask>& is) {
  const auto other = [](Shorts label, LabelMask own) {
    return as<uint16_t>(label | all_bits<int16_t>(own));
  };
  return as<int16_t>(min(min(other(labels.up, is.up), other(labels.down, is.down)),
                         min(other(labels.left, is.left), other(labels.right, is.right))));
}

/// What the `movable` pixels' own centres cost, less what their rivals do. A strip meets few
/// labels, so pricing it whole under each is faster than fetching a centre for each pixel.
LANE_FN Shorts saving(const ProposeMoves& k, LabelStrip at, Shorts own, Shorts rival,
                      uint64_t movable) {
  const Colours pixels = load_colours(k.colour, at);
  const Shorts columns = shared_columns(k.scale, at);
  const Shorts row = k.scale.middle_of(at.y);
  Shorts own_cost = 0;
  Shorts rival_cost = 0;
  for (uint64_t left = movable | movable << kLanes; left != 0;) {
    const int bit = first_bit(left);
    const int16_t label = extract(bit < kLanes ? own : rival, bit % kLanes);
    const LabelMask is_own = own == label;
    const LabelMask is_rival = rival == label;
    left &= ~(bits(is_own) | bits(is_rival) << kLanes);
    Shorts cost = colour_cost(k.centres + label, pixels);
    if (k.with_space) cost = add_sat(cost, space_cost(k.centres + label, columns, row));
    own_cost = select(is_own, cost, own_cost);
    rival_cost = select(is_rival, cost, rival_cost);
  }
  return own_cost - rival_cost;
}

LANE_FN void run(const ProposeMoves& k, LabelStrip strip) {
  const LabelStrip at{strip.x, 2 * strip.y + k.parity, 0, strip.count};
  const int16_t* const row = k.labels.row(at.y) + at.x;
  const int16_t* const above = at.y > 0 ? row - k.labels.pitch : k.outside;
  const int16_t* const below = at.y + 1 < k.labels.height ? row + k.labels.pitch : k.outside;
  const auto labels_at = [](const int16_t* first) { return load<LabelStrip::kWidth>(first); };
  const Shorts own = labels_at(row);
  const Around<Shorts> labels{labels_at(above),     labels_at(below),     labels_at(row - 1),
                              labels_at(row + 1),   labels_at(above - 1), labels_at(above + 1),
                              labels_at(below - 1), labels_at(below + 1)};
  const Around<LabelMask> is_own = holds(labels, own);
  const Shorts rival = rival_of(labels, is_own);
  const LabelMask contested = (rival | own) > kNoLabel;
  if (!any(contested)) return store_framed(k.moves, strip, Shorts(kNoLabel));

  const LabelMask movable = contested & can_leave(is_own);
  const Around<LabelMask> is_rival = holds(labels, rival);
  Shorts price = (minus_count(is_rival) - minus_count(is_own)) * k.smoothness;
  if (k.past) {
    const Shorts past = at.load(k.past);
    price += (minus_count(rival == past) - minus_count(own == past)) * k.change_penalty;
  }
  // The rows above and below stand still. A pixel between its own superpixel in one and its rival
  // in the other relies on nothing else.
  const LabelMask independent = (is_own.up & is_rival.down) | (is_own.down & is_rival.up);
  const Shorts move = rival | keep(independent, Shorts(kIndependent));
  const LabelMask moves = movable & (saving(k, at, own, rival, bits(movable)) > price);
  store_framed(k.moves, strip, select(moves, move, kNoLabel));
}
CELLULAR_KERNEL(ProposeMoves);

LANE_FN void run(const MakeMoves& k, LabelStrip at) {
  const Shorts move = at.load(k.moves);
  const LabelMask alone = (at.load(k.moves, -1) & at.load(k.moves, 1)) == kNoLabel;
  const LabelMask made = (move != kNoLabel) & (alone | (move < 0));
  int16_t* const labels = k.labels.row(2 * at.y + k.parity) + at.x;
  store(labels, select(made, move & ~kIndependent, load<at.kWidth>(labels)));
}
CELLULAR_KERNEL(MakeMoves);

}  // namespace cellular::LANE_LAYER
