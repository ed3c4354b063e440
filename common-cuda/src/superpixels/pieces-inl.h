// Union-find on the pixels. Until the pieces are numbered, `pieces` holds each pixel's parent, as
// an offset into that plane. A parent always comes first in raster order, so a piece's root is its
// first pixel, in whatever order the unions were made.
#pragma once

#include "superpixels/centre-inl.h"
#include "superpixels/pieces.h"

namespace cellular::LANE_LAYER {

using SpanOfInts = Vec<int32_t, Span::kWidth>;

/// Whether each pixel of a span has a neighbour at (dx, dy), both 0 or -1, with the same label.
LANE_FN Mask<4, Span::kWidth> continues(const Plane<const int16_t>& winners, Span span, int dx,
                                        int dy) {
  const auto labels = [&](int x, int y) {
    return convert<int32_t>(load<Span::kWidth>(winners.clamped_row(y) + x));
  };
  const SpanOfInts own = labels(span.x, span.y);
  const auto exists =
      lanes_between<int32_t, Span::kWidth>(-dx - span.x, span.y + dy < 0 ? 0 : span.count);
  return exists & (own != kNoLabel) & (own == labels(span.x + dx, span.y + dy));
}

LANE_FN int offset_of(const Plane<int32_t>& plane, Span span) {
  return static_cast<int>(span.y * plane.pitch) + span.x;
}

LANE_FN int root_of(const int32_t* parents, int pixel) {
  // Two steps are nearly always enough, and a loop that never runs is never mispredicted.
  pixel = team_get(parents + team_get(parents + pixel));
  for (int parent = 0; (parent = team_get(parents + pixel)) != pixel;) pixel = parent;
  return pixel;
}

LANE_FN void unite(int32_t* parents, int a, int b) {
  while (a != b) {
    a = root_of(parents, a);
    b = root_of(parents, b);
    const int later = max(a, b);
    a = min(a, b);
    // If another item has given it a parent meanwhile, that one must be joined too.
    b = team_min(parents + later, a);
    if (b == later) return;
  }
}

LANE_FN void find_roots(const FindPieces& k, const Team& team) {
  int32_t* const parents = k.pieces.data;
  const auto pitch = static_cast<int>(k.pieces.pitch);
  for_spans(team, k.winners, [&](Span span) {
    const SpanOfInts self = SpanOfInts::index() + offset_of(k.pieces, span);
    const SpanOfInts up = select(continues(k.winners, span, 0, -1), self - pitch, self);
    store(parents + offset_of(k.pieces, span),
          select(continues(k.winners, span, -1, 0), self - 1, up));
  });
  // That left out the links upwards that have a link to the left, and no way round.
  for_spans(team, k.winners, [&](Span span) {
    const auto missing = continues(k.winners, span, 0, -1) & continues(k.winners, span, -1, 0) &
                         !continues(k.winners, span, -1, -1);
    const int first = offset_of(k.pieces, span);
    for_set_bits(bits(missing), [&](int i) { unite(parents, first + i, first + i - pitch); });
  });
  for_spans(team, k.winners, [&](Span span) {
    const int first = offset_of(k.pieces, span);
    int roots = 0;
    for (int pixel = first; pixel < first + span.count; ++pixel) {
      const int root = root_of(parents, pixel);
      team_min(parents + pixel, root);
      roots += static_cast<int>(root == pixel);
    }
    put(k.span_counts + span.index, roots);
  });
}

LANE_FN void number_and_tally(const FindPieces& k, const Team& team) {
  for_spans(team, k.winners, [&](Span span) {
    const int first = offset_of(k.pieces, span);
    const auto roots = load<Span::kWidth>(k.pieces.data + first) == SpanOfInts::index() + first;
    int number = get(k.span_counts + span.index);
    for_set_bits(bits(roots & lanes_between<int32_t, Span::kWidth>(0, span.count)), [&](int i) {
      put(k.tallies + number, {});
      put(k.numbers.data + first + i, number++);
    });
  });
  for_spans(team, k.winners, [&](Span span) {
    int32_t* const row = k.pieces.row(span.y);
    for (int x = span.x; x < span.x + span.count; ++x) {
      const int piece = get(k.numbers.data + get(row + x));
      put(row + x, piece);
      add_pixel(k.tallies + piece, k.samples, x, span.y);
    }
  });
}

// Where a boundary runs straight, only its first pair of pixels is listed.
LANE_FN void list_contacts(const FindPieces& k, Span span) {
  const int32_t* const row = k.pieces.row(span.y) + span.x;
  const int32_t* const above = k.pieces.clamped_row(span.y - 1) + span.x;
  const SpanOfInts own = load<Span::kWidth>(row);
  const SpanOfInts left = load<Span::kWidth>(row - 1);
  const SpanOfInts up = load<Span::kWidth>(above);
  const SpanOfInts corner = load<Span::kWidth>(above - 1);
  const uint64_t inside = (uint64_t{1} << span.count) - 1;
  const uint64_t has_left = span.x == 0 ? inside - 1 : inside;
  const uint64_t has_up = span.y == 0 ? 0 : inside;
  const uint64_t across =
      bits(own != left) & has_left & ~(bits((up == own) & (corner == left)) & has_up);
  const uint64_t down =
      bits(own != up) & has_up & ~(bits((left == own) & (corner == up)) & has_left);

  const uint64_t both = across | down << Span::kWidth;
  const int first = team_add(&k.size->contacts, count_bits(both));
  if (first + count_bits(both) > k.room.contacts) return;
  Contact* contact = k.contacts + first;
  for_set_bits(both, [&](int bit) {
    const int i = bit % Span::kWidth;
    put(contact++, {get(row + i), get((bit < Span::kWidth ? row - 1 : above) + i)});
  });
}

LANE_FN GraphSize find_graph(const FindPieces& k, const Team& team, ScanScratch& scratch) {
  find_roots(k, team);
  const int spans = ceil_div(k.pieces.width, Span::kWidth) * k.pieces.height;
  const int count = exclusive_scan(team, scratch, k.span_counts, spans);
  team.items(1, [&](int /*only*/) { put(k.size, {count, 0}); });
  if (count <= k.room.pieces) {
    number_and_tally(k, team);
    for_spans(team, k.winners, [&](Span span) { list_contacts(k, span); });
  }
  return get(k.size);
}

// Squares that touch differ in the two lowest bits.
LANE_FN void cut_into_squares(const FindPieces& k, const Team& team, bool keeps_clusters) {
  for_spans(team, k.winners, [&](Span span) {
    for (int x = span.x; x < span.x + span.count; ++x) {
      int16_t* const winner = k.winners.row(span.y) + x;
      const int square = x / k.square_side % 2 + span.y / k.square_side % 2 * 2;
      put(winner, ((keeps_clusters ? get(winner) * 4 : 0) + square) & INT16_MAX);
    }
  });
}

LANE_FN void coarsen(const Plane<int16_t>& winners, const Team& team, int side) {
  const int across = ceil_div(winners.width, side);
  team.items(across * ceil_div(winners.height, side), [&](int i) {
    const int left = i % across * side;
    const int top = i / across * side;
    const int winner = get(winners.row(top) + left) & INT16_MAX;  // Never kNoLabel.
    for (int y = top; y < min(top + side, winners.height); ++y) {
      for (int x = left; x < min(left + side, winners.width); ++x) put(winners.row(y) + x, winner);
    }
  });
}

LANE_FN void run(const FindPieces& k, Team team, ScanScratch& scratch) {
  bool is_cut = false;
  for (int side = 2;; side *= 2) {
    const GraphSize size = find_graph(k, team, scratch);
    const bool fits = k.holds(size);
    if (fits ? size.pieces >= k.least : k.may_coarsen == 0) return;
    if (fits || is_cut) {
      cut_into_squares(k, team, !is_cut);
      is_cut = true;
    } else {
      coarsen(k.winners, team, side);
    }
  }
}
CELLULAR_KERNEL(FindPieces);

LANE_FN void run(const CarryLabels& k, Strip<int32_t> at) {
  const auto x = min((at.columns() * 2 + 1) << k.level >> 1, k.full.width - 1);
  const int y = min((at.y * 2 + 1) << k.level >> 1, k.full.height - 1);
  const float* const pairs = k.flow.vectors.row(y >> k.flow.level);
  Array<Vec<float, at.kWidth>, 2> flow;
  if (k.level == k.flow.level) {
    flow = load_interleaved<2, at.kWidth>(pairs + 2 * at.x, at.count);
  } else if (k.level + 1 == k.flow.level) {
    flow = load_groups_doubled<2, at.kWidth>(pairs + at.x, at.count);
  } else {
    flow = {gather(pairs, x >> k.flow.level << 1), gather(pairs + 1, x >> k.flow.level << 1)};
  }
  const auto step = [&](int axis) {
    const auto pixels = flow[axis] * (1 << k.flow.level);
    return convert<int32_t>(clamp(pixels, -INT16_MAX, INT16_MAX) + (INT16_MAX + 0.5F)) - INT16_MAX;
  };
  const auto dx = step(0);
  const auto dy = step(1);
  if (!any((dx | dy) != 0)) return at.store(k.carried, at.load(k.past));
  const auto offset = clamp(dy + y, 0, k.full.height - 1) * static_cast<int32_t>(k.full.pitch) +
                      clamp(x + dx, 0, k.full.width - 1);
  const auto moved = gather4(reinterpret_cast<const uint8_t*>(k.full.data), offset << 1) & 0xFFFF;
  at.store(k.carried,
           convert<int16_t>(select((dx | dy) == 0, convert<int32_t>(at.load(k.past)), moved)));
}
CELLULAR_KERNEL(CarryLabels);

LANE_FN void run(const SumColours& k, Item row) {
  int total = 0;
  for (int x = 0; x < k.colour.width; ++x) total += get(k.colour.layer(row.layer).row(row.x) + x);
  atomic_add(k.totals + row.layer, total);
}
CELLULAR_KERNEL(SumColours);

LANE_FN void run(const MendCarriedLabels& k, Item at) {
  const float each = 1 / static_cast<float>(k.past.width * k.past.height);
  Array<int, kChannels> own;
  LANE_UNROLL for (int c = 0; c < kChannels; ++c) {
    own[c] = get(at.in(k.colour.layer(c))) -
             static_cast<int>(
                 static_cast<float>(get(k.totals + c) - get(k.totals + kChannels + c)) * each);
  }
  const auto match = [&](int axis) {
    const auto middle = [&](int i, int side) {
      return min((2 * i + 1) << k.level >> 1 >> k.flow.level, side - 1);
    };
    const float flow = get(k.flow.vectors.row(middle(at.y, k.flow.vectors.height)) +
                           2 * middle(at.x, k.flow.vectors.width) + axis);
    const float moved =
        flow * static_cast<float>(1 << k.flow.level) / static_cast<float>(1 << k.level) +
        static_cast<float>(axis == 0 ? at.x : at.y);
    return static_cast<int>(clamp<float>(
        moved + 0.5F, 0, static_cast<float>((axis == 0 ? k.past.width : k.past.height) - 1)));
  };
  const auto unlike = [&](Item there) {
    int total = 0;
    LANE_UNROLL for (int c = 0; c < kChannels; ++c) total +=
        abs(own[c] - get(there.in(k.past_colour.layer(c))));
    return total;
  };
  const int x = match(0);
  const int y = match(1);
  int least = MendCarriedLabels::kLikeColours;
  if (unlike({x, y, 0}) < least) return;
  const int reach = MendCarriedLabels::kReach;
  int label = k.none;
  for (int row = max(y - reach, 0); row <= min(y + reach, k.past.height - 1); ++row) {
    for (int column = max(x - reach, 0); column <= min(x + reach, k.past.width - 1); ++column) {
      const int cost = unlike({column, row, 0}) +
                       MendCarriedLabels::kStepCost * (abs(column - x) + abs(row - y));
      if (cost >= least) continue;
      least = cost;
      label = get(k.past.row(row) + column);
    }
  }
  put(at.in(k.carried), label);
}
CELLULAR_KERNEL(MendCarriedLabels);

LANE_FN void run(const CutClusters& k, Strip<int16_t> at) {
  constexpr int16_t kScatter = 20251;  // Odd, and near 2^15 over the golden ratio.
  const auto winners = at.load(k.winners);
  const auto parts = (at.load(k.past) * kScatter + winners) & INT16_MAX;
  at.store(k.winners, select(winners == kNoLabel, winners, parts));
}
CELLULAR_KERNEL(CutClusters);

LANE_FN void run(const FindPastLabels& k, Item at) {
  const int piece = get(k.pieces.row(at.y) + at.x);
  const Moments sums = get(k.tallies + piece).moments();
  const float across = static_cast<float>(at.x) - sums.x / sums.area;
  const float down = static_cast<float>(at.y) - sums.y / sums.area;
  const auto distance = static_cast<uint32_t>(min(4 * (across * across + down * down), UINT16_MAX));
  atomic_min(k.past_labels + piece, distance << k.kLabelBits | get(k.past.row(at.y) + at.x));
}
CELLULAR_KERNEL(FindPastLabels);

}  // namespace cellular::LANE_LAYER
