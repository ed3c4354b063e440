#pragma once

#include "imaging/frame-inl.h"
#include "superpixels/results.h"

namespace cellular::LANE_LAYER {

LANE_FN void run(const WriteLabels& k, Strip<int16_t> at) {
  const auto labels = at.load(k.labels);
  if (k.wide) at.store(k.wide, convert<int32_t>(labels));
  if (!k.encoded) return;
  at.store(k.encoded, with_bytes_swapped_if(k.swap_bytes, as<uint16_t>(labels)));
}
CELLULAR_KERNEL(WriteLabels);

/// What `table` holds for each label.
LANE_FN auto look_up_labels(const Plane<const int16_t>& labels, const int32_t* table,
                            Strip<int16_t> at) {
  const auto inside = lanes_between<int16_t, Strip<int16_t>::kWidth>(0, at.count);
  return gather(table, convert<int32_t>(keep(inside, at.load(labels))));
}

LANE_FN void run(const RenameLabels& k, Strip<int16_t> at) {
  at.store(k.renamed, convert<int16_t>(look_up_labels(k.labels, k.names, at)));
}
CELLULAR_KERNEL(RenameLabels);

/// 255 where the next pixel across or down, `step` (1 or -1) away, has another label.
LANE_FN auto contour(const Plane<const int16_t>& labels, Strip<int16_t> at, int step) {
  const auto own = at.load(labels);
  const auto has_next = at.columns<int16_t>() != (step > 0 ? labels.width - 1 : 0);
  const auto differs =
      (has_next & (at.load(labels, step) != own)) | (at.load(labels, 0, step) != own);
  return convert<uint8_t>(keep(differs, Strip<int16_t>::Of<int16_t>(255)));
}

LANE_FN void run(const WriteContourMask& k, Strip<int16_t> at) {
  const auto thin = contour(k.labels, at, 1);
  at.store(k.mask, k.thick ? thin | contour(k.labels, at, -1) : thin);
}
CELLULAR_KERNEL(WriteContourMask);

/// In yellow, which few scenes have, where `line` is 255.
template <class Line>
LANE_FN void draw_over(const Frame& frame, const Canvas& canvas, Strip<int16_t> at, Line line) {
  const auto rgb = load_rgb(frame, at);
  draw(canvas, at, Rgb<Strip<int16_t>::kWidth>{rgb.red | line, rgb.green | line, rgb.blue & ~line});
}

LANE_FN void run(const DrawContours& k, Strip<int16_t> at) {
  draw_over(k.frame, k.canvas, at, contour(k.labels, at, 1));
}
CELLULAR_KERNEL(DrawContours);

LANE_FN void run(const DrawMarks& k, Strip<int16_t> at) {
  draw_over(k.frame, k.canvas, at, at.load(k.marks));
}
CELLULAR_KERNEL(DrawMarks);

LANE_FN void run(const SplitColours& k, Strip<uint8_t> at) {
  const auto rgb = load_rgb(k.frame, at);
  at.store(k.rgb, rgb.red);
  at.store(k.rgb.layer(1), rgb.green);
  at.store(k.rgb.layer(2), rgb.blue);
}
CELLULAR_KERNEL(SplitColours);

// One pass over the block for each of its labels, in rising order; each pass finds the next.
LANE_FN void run(const SumLabels& k, Item at) {
  constexpr int kSide = SumLabels::kSide;
  using Row = Vec<int16_t, kSide>;
  constexpr int16_t kEnd = INT16_MAX;
  const int x = at.x * kSide;
  const int top = at.y * kSide;
  const int bottom = min(top + kSide, k.labels.height);
  const auto inside = lanes_between<int16_t, kSide>(0, k.labels.width - x);
  const auto labels_in = [&](int y) {
    return select(inside, load<kSide>(k.labels.row(y) + x), kEnd);
  };

  Row least = kEnd;
  for (int y = top; y < bottom; ++y) least = min(least, labels_in(y));
  for (int16_t label = 0; (label = lowest(least)) != kEnd;) {
    Array<Row, 3> rgb{0, 0, 0};
    Row area = 0;
    Row rows = 0;
    least = kEnd;
    for (int y = top; y < bottom; ++y) {
      const Row labels = labels_in(y);
      least = min(least, select(labels > label, labels, kEnd));
      area -= all_bits<int16_t>(labels == label);
      rows += keep(labels == label, Row(y - top));
      LANE_UNROLL for (int c = 0; c < 3; ++c) {
        rgb[c] += keep(labels == label, convert<int16_t>(load<kSide>(k.rgb.layer(c).row(y) + x)));
      }
    }
    LANE_UNROLL for (int c = 0; c < 3; ++c) atomic_add(&k.sums[label].rgb[c], sum(rgb[c]));
    const int64_t pixels = sum(area);
    atomic_add(&k.sums[label].area, pixels);
    atomic_add(&k.sums[label].x, pixels * x + sum(area * Row::index()));
    atomic_add(&k.sums[label].y, pixels * top + sum(rows));
  }
}
CELLULAR_KERNEL(SumLabels);

LANE_FN void run(const AverageColours& k, Item at) {
  const LabelSums sums = get(k.sums + at.x);
  int32_t packed = 0;
  for (int c = 0; c < 3; ++c) {
    packed |= static_cast<int32_t>((sums.rgb[c] + sums.area / 2) / sums.area) << (8 * c);
  }
  put(k.palette + at.x, packed);
}
CELLULAR_KERNEL(AverageColours);

LANE_FN void run(const DrawPalette& k, Strip<int16_t> at) {
  const auto packed = look_up_labels(k.labels, k.palette, at);
  const auto channel = [&](int c) {
    return convert<uint8_t>(convert<int16_t>((packed >> (8 * c)) & 0xFF));
  };
  draw(k.canvas, at, Rgb<at.kWidth>{channel(0), channel(1), channel(2)});
}
CELLULAR_KERNEL(DrawPalette);

/// The lesser key takes a slot and the greater moves on, so no insertion needs a lock.
LANE_FN void insert_edge(const EdgeSet& edges, uint32_t a, uint32_t b) {
  uint32_t key = min(a, b) << 16 | max(a, b);
  for (uint32_t slot = key * 0x9E3779B1U >> (32 - edges.bits); key != EdgeSet::kEmpty; ++slot) {
    const uint32_t old = atomic_min(edges.slots + slot % (1U << edges.bits), key);
    if (old == key) return;
    key = max(old, key);
  }
}

LANE_FN void run(const FindEdges& k, Item at) {
  constexpr int kRun = FindEdges::kRun;
  const int x = at.x * kRun;
  const int16_t* const own = k.labels.row(at.y) + x;
  const auto insert = [&](const int16_t* others, int count) {
    const auto differs = load<kRun>(own) != load<kRun>(others);
    for_set_bits(bits(differs & lanes_between<int16_t, kRun>(0, count - x)),
                 [&](int i) { insert_edge(k.edges, get(own + i), get(others + i)); });
  };
  insert(own + 1, k.labels.width - 1);
  insert(k.labels.clamped_row(at.y + 1) + x, k.labels.width);
}
CELLULAR_KERNEL(FindEdges);

LANE_FN void run(const MarkEdges& k, Item at) {
  const uint32_t key = get(k.edges.slots + at.x);
  if (key == EdgeSet::kEmpty) return;
  const LabelSums from = get(k.sums + (key >> 16));
  const LabelSums to = get(k.sums + (key & UINT16_MAX));
  const auto rounded = [](int64_t sum, int64_t count) {
    return static_cast<int>((sum + count / 2) / count);
  };
  const int64_t x0 = rounded(from.x, from.area);
  const int64_t y0 = rounded(from.y, from.area);
  const int64_t x1 = rounded(to.x, to.area);
  const int64_t y1 = rounded(to.y, to.area);
  const int64_t steps = max(max(abs(x1 - x0), abs(y1 - y0)), 1);
  for (int step = 0; step <= steps; ++step) {
    const int x = rounded(x0 * (steps - step) + x1 * step, steps);
    uint8_t* const row = k.marks.row(rounded(y0 * (steps - step) + y1 * step, steps));
    // Lines cross, and the smallest atomic is a word.
    atomic_or(reinterpret_cast<uint32_t*>(row) + x / 4, 0xFFU << (8 * (x % 4)));
  }
}
CELLULAR_KERNEL(MarkEdges);

}  // namespace cellular::LANE_LAYER
