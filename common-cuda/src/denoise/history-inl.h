#pragma once

#include "denoise/history.h"
#include "flow/bicubic-inl.h"

namespace cellular::LANE_LAYER {

LANE_FN void run(const DrawGuide& k, Strip<float> at) {
  at.store(k.guide,
           convert<uint8_t>(clamp((at.load_exact(k.picture) - k.black) * k.gain + 0.5F, 0, 255)));
}
CELLULAR_KERNEL(DrawGuide);

LANE_FN void run(const Subtract& k, Strip<float> at) {
  at.store(k.values, at.load_exact(k.from) - at.load_exact(k.values));
}
CELLULAR_KERNEL(Subtract);

LANE_FN Array<Floats, 2> motion_at(const FlowToPast& flow, Strip<float> at) {
  const float* const row = flow.vectors.row(min(at.y << flow.halvings[1], flow.vectors.height - 1));
  Array<Floats, 2> motion;
  if (flow.halvings[0] == 0) {
    motion = load_interleaved<2, at.kWidth>(row + 2 * at.x, at.count);
  } else {
    const Ints pairs = min(at.columns() * 2, flow.vectors.width - 1) * 2;
    motion = {gather(row, pairs) * 0.5F, gather(row + 1, pairs)};
  }
  if (flow.halvings[1] > 0) motion[1] *= 0.5F;
  return motion;
}

/// Flow is smooth, so the lanes' places mostly lie within a pixel of a plain run, which needs no
/// gathering. Both ways give the same bits.
LANE_FN Floats interpolated(const Plane<const float>& plane, Floats x, Floats y) {
  constexpr int kWidth = Strip<float>::kWidth;
  const Ints column = convert<int32_t>(x);
  const Ints row = convert<int32_t>(y);
  const Floats across = x - convert<float>(column);
  const Floats down = y - convert<float>(row);
  const int left = lowest(column - Ints::index());
  const int top = lowest(row);
  const Ints right_by = column - Ints::index() - left;
  if (left < 1 || left + kWidth + 3 > plane.width || any((right_by | (row - top)) > 1)) {
    return cubic(down, [&](int dy) {
      const Ints start = clamp(row + dy, 0, plane.height - 1) * static_cast<int32_t>(plane.pitch);
      return cubic(across, [&](int dx) {
        return gather(plane.data, start + clamp(column + dx, 0, plane.width - 1));
      });
    });
  }
  prefetch(plane.row(top + 5) + left);
  Array<Floats, 5> rows;
  LANE_UNROLL for (int i = 0; i < 5; ++i) {
    const float* const run = plane.clamped_row(top + i - 1) + left;
    rows[i] = cubic(across, [&](int dx) {
      return select(right_by == 0, load<kWidth>(run + dx), load<kWidth>(run + dx + 1));
    });
  }
  return cubic(down, [&](int dy) { return select(row == top, rows[dy + 1], rows[dy + 2]); });
}

LANE_FN void run(const SubtractPast& k, Strip<float> at) {
  prefetch(k.picture.row(at.y + 1) + at.x);
  prefetch(k.change.row(at.y + 1) + at.x);
  const Array<Floats, 2> motion = motion_at(k.flow, at);
  const Floats past =
      interpolated(k.past, clamp(convert<float>(at.columns()) + motion[0], 0, k.past.width - 1),
                   clamp(motion[1] + at.y, 0, k.past.height - 1));
  at.store(k.change, at.load_exact(k.picture) - past);
}
CELLULAR_KERNEL(SubtractPast);

using CellRow = Vec<float, kBlockSide>;

/// Calls f(load, y, count) for each row of the cell, which is counted without the ring.
template <class F>
LANE_FN void for_rows(Item cell, const Plane<const float>& picture, const F& f) {
  const int x = cell.x * kBlockSide;
  const int count = min(picture.width - x, kBlockSide);
  for (int y = cell.y * kBlockSide; y < min((cell.y + 1) * kBlockSide, picture.height); ++y)
    f([&](const auto& plane) { return load<kBlockSide>(plane.row(y) + x, count); }, y, count);
}

LANE_FN void run(const TryStillness& k, Item cell) {
  CellRow losses = 0;
  for_rows(cell, k.picture, [&](const auto& row_of, int /*y*/, int /*count*/) {
    const CellRow still = row_of(k.picture) - row_of(k.past);
    losses += still * still - row_of(k.change) * row_of(k.change);
  });
  float total = 0;
  LANE_UNROLL for (int i = 0; i < kBlockSide; ++i) total += extract(losses, i);
  put(cell.in(k.losses), clamp(total / (kBlockArea * get(k.noise.row(cell.y + 1) + cell.x + 1)),
                               -k.kMostLoss, k.kMostLoss));
}
CELLULAR_KERNEL(TryStillness);

LANE_FN void run(const PreferStillness& k, Item cell) {
  float loss = get(cell.in(k.losses));
  for (int i = 0; i < 9; ++i) {
    loss += get(k.losses.clamped_row(cell.y + i / 3 - 1) +
                clamp(cell.x + i % 3 - 1, 0, k.losses.width - 1));
  }
  const float share = clamp(0.5F + (k.kEvenLoss - loss / 10) * k.kSharpness, 0, 1);
  if (share == 0) return;
  for_rows(cell, k.picture, [&](const auto& row_of, int y, int count) {
    const CellRow change = row_of(k.change);
    store(k.change.row(y) + cell.x * kBlockSide,
          change + (row_of(k.picture) - row_of(k.past) - change) * share, count);
  });
}
CELLULAR_KERNEL(PreferStillness);

LANE_FN void run(const CarryShares& k, Item cell) {
  const FlowToPast& flow = k.flow;
  const auto middle = [&](int index, int axis, int side) {
    return clamp((index * kBlockSide - kBlockSide / 2) * (1 << flow.halvings[axis]), 0, side - 1);
  };
  const int x = middle(cell.x, 0, flow.vectors.width);
  const int y = middle(cell.y, 1, flow.vectors.height);
  const auto source = [&](int index, int axis, int cells) {
    const float motion = get(flow.vectors.row(y) + 2 * x + axis);
    return clamp(
        static_cast<float>(index) + motion / static_cast<float>(kBlockSide << flow.halvings[axis]),
        0, static_cast<float>(cells - 1));
  };
  const float across = source(cell.x, 0, k.past.width);
  const float down = source(cell.y, 1, k.past.height);
  const auto mixed = [](float place, const auto& value) {
    const int first = static_cast<int>(place);
    return value(first) + (value(first + 1) - value(first)) * (place - static_cast<float>(first));
  };
  const float share = mixed(down, [&](int row) {
    return mixed(across, [&](int column) {
      return get(k.past.clamped_row(row) + min(column, k.past.width - 1));
    });
  });
  const auto entry = [&](int layer) { return cell.in(k.ledger.layer(layer)); };
  float most = 1 / (1 + share * k.kDoubt + k.kDrift);
  if (k.leader) {
    const Item own{x / kBlockSide + 1, y / kBlockSide + 1, 0};
    most = min(most, get(own.in(k.leader.layer(Ledger::kRemoved))) * k.kLeeway);
  }
  put(entry(Ledger::kShare), share);
  put(entry(Ledger::kVariance), get(entry(Ledger::kNoise)) * (1 + share * k.kDoubt));
  put(entry(Ledger::kMost), most);
}
CELLULAR_KERNEL(CarryShares);

LANE_FN void run(const UpdateShares& k, Item cell) {
  const auto entry = [&](int layer) { return cell.in(k.ledger.layer(layer)); };
  float share = 1;
  if (k.has_past != 0) {
    const float before = get(entry(Ledger::kShare));
    const float removed = get(entry(Ledger::kRemoved));
    const float freshness = min(get(entry(Ledger::kPower)) / k.kFreshPower, 1);
    share = 1 - removed + removed * before * (1 - freshness);
  }
  put(cell.in(k.shares), share);
  put(entry(Ledger::kVariance), get(entry(Ledger::kNoise)) * share);
}
CELLULAR_KERNEL(UpdateShares);

}  // namespace cellular::LANE_LAYER
