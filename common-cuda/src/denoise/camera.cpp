#include "denoise/camera.h"

#include <algorithm>
#include <bit>
#include <cfloat>
#include <cstring>

#include "stack/definition.h"

namespace cellular {
namespace {

/// The start of a camera's bytes. The stuck pixels follow it.
struct Header {
  ComponentLayout::Kind kind;
  float highest;
  Size size;
  Array<CameraNoise, kMostComponents> components;
};
static_assert(sizeof(Header) == 464 && sizeof(Place) == 8, "they are copied whole");

void validate(const CameraNoise& known) {
  constexpr float kLargest = kLargestValue * kLargestValue * 1000;
  const Noise& noise = known.noise;
  require_range("a camera's first brightness", noise.curve.first, -kLargest, kLargest);
  require_range("a camera's step of brightness", noise.curve.step, FLT_MIN, kLargest);
  require_range("a camera's variance", noise.variance, 0, kLargest);
  for (const float variance : noise.curve.variance.at)
    require_range("a camera's variance", variance, 0, kLargest);
  for (const float band : noise.spectrum.at)
    require_range("a camera's spectrum", band, 1e-8F, kBlockArea);
  for (const float floor : known.floors.at) require_range("a camera's floor", floor, 0, 1);
}

}  // namespace

std::optional<CameraProfile> CameraProfile::in(const StackFilter& filter) {
  const std::string& bytes = StackDefinition::of(filter).camera;
  if (bytes.empty()) return std::nullopt;
  if (bytes.size() < sizeof(Header) || (bytes.size() - sizeof(Header)) % sizeof(Place) != 0)
    reject("the filter's camera has ", bytes.size(), " bytes, which no camera has");
  Header header{};
  bytes.copy(reinterpret_cast<char*>(&header), sizeof header);
  CameraProfile camera{header.kind, header.highest, header.components, header.size,
                       std::vector<Place>((bytes.size() - sizeof header) / sizeof(Place))};
  bytes.copy(reinterpret_cast<char*>(camera.stuck.data()), bytes.npos, sizeof header);
  for (const CameraNoise& noise : camera.components.at) validate(noise);
  require_size("the filter's camera", camera.size);
  for (const auto [x, y] : camera.stuck) {
    require_range("a stuck pixel's column", x, 0, camera.size.width - 1);
    require_range("a stuck pixel's row", y, 0, camera.size.height - 1);
  }
  return camera;
}

StackFilter CameraProfile::added_to(const StackFilter& filter,
                                    const StackFilter::Record& notes) const {
  const Header header{kind, highest, size, components};
  StackDefinition definition = StackDefinition::of(filter);
  definition.camera.assign(reinterpret_cast<const char*>(&header), sizeof header);
  definition.camera.append(reinterpret_cast<const char*>(stuck.data()),
                           stuck.size() * sizeof(Place));
  definition.record.insert(definition.record.end(), notes.begin(), notes.end());
  return StackDefinition::make_filter(std::move(definition));
}

ChannelCopies without_stuck_pixels(Workspace& workspace, const CameraProfile& camera, Field field,
                                   const ComponentLayout& layout, ChannelCopies channels) {
  if (camera.stuck.empty() || field.frame != camera.size) return channels;
  const bool is_mosaic = layout.kind == ComponentLayout::Kind::mosaic;
  for (int c = 0; c < layout.count(); ++c) {
    const Array<int, 2> halvings = is_mosaic ? Array<int, 2>{1, 1} : layout.halvings(c);
    std::vector<Place> places;
    for (const auto [x, y] : camera.stuck) {
      const int row = y >> halvings[1];
      if ((!is_mosaic || y % 2 * 2 + x % 2 == c) && row % field.step == field.first)
        places.push_back({x >> halvings[0], row / field.step});
    }
    std::sort(places.begin(), places.end());
    places.erase(std::unique(places.begin(), places.end()), places.end());
    const ChannelCopy from = std::exchange(channels[c], copy_of(workspace, channels[c]));
    workspace.executor().launch(MendStuckPixels{from, channels[c], workspace.upload(places)},
                                {static_cast<int>(places.size())});
  }
  return channels;
}

}  // namespace cellular
