#include "stack/measuring/census.h"

namespace cellular {
namespace {

// As many patches as fit side by side, or `most` of them, about as far apart across as down.
Grid lattice_for(int width, int height, int most) {
  Grid lattice{clamp(width / kPatchSide, 1, most), clamp(height / kPatchSide, 1, most)};
  while (lattice.width * lattice.height > most) {
    const bool is_denser_across = lattice.width * height > lattice.height * width;
    --(lattice.height == 1 || (is_denser_across && lattice.width > 1) ? lattice.width
                                                                      : lattice.height);
  }
  return lattice;
}

}  // namespace

template <class T>
std::span<const PatchCensus> CensusTaker::take(std::span<const Plane<const T>> planes,
                                               const SampleRange& range) {
  constexpr int kSide = kPatchSide + 2 * kPatchMargin;
  const int share = kMostPatches / static_cast<int>(planes.size());
  int count = 0;
  for (const Plane<const T>& plane : planes) {
    const Grid lattice = lattice_for(plane.width, plane.height, share);
    const int patches = lattice.width * lattice.height;
    memory_.rewind();
    auto* const censuses = memory_.array<PatchCensus>(kMostPatches);
    const Plane<uint8_t> copies = memory_.plane<uint8_t>(kSide, kSide, patches);
    executor_.launch(
        CopyPatches<T>{plane, lattice.width, lattice.height, LevelMap::of<T>(range, 255), copies},
        {kSide, kSide, patches});
    executor_.launch(CountPatches{copies, min(plane.width, kPatchSide),
                                  min(plane.height, kPatchSide), censuses + count},
                     {patches});
    count += patches;
  }
  censuses_.resize(count);
  memory_.rewind();
  executor_.copy(censuses_.data(), memory_.array<PatchCensus>(kMostPatches), count);
  return censuses_;
}

template std::span<const PatchCensus> CensusTaker::take(std::span<const Plane<const uint8_t>>,
                                                        const SampleRange&);
template std::span<const PatchCensus> CensusTaker::take(std::span<const Plane<const uint16_t>>,
                                                        const SampleRange&);
template std::span<const PatchCensus> CensusTaker::take(std::span<const Plane<const float>>,
                                                        const SampleRange&);

}  // namespace cellular
