// What training finds out about a camera. docs/filter-file.md specifies its bytes.
#pragma once

#include <optional>

#include "denoise/impulses.h"
#include "denoise/noise.h"
#include "runtime/arguments.h"

namespace cellular {

struct CameraNoise {
  Noise noise;
  /// What `floor_over` gave for the training's pictures, and for their changes; or 0.
  Array<float, 2> floors{};
};

struct CameraProfile {
  /// Nothing if the filter has none. Throws InvalidArgument if it is damaged.
  static std::optional<CameraProfile> in(const StackFilter& filter);
  StackFilter added_to(const StackFilter& filter, const StackFilter::Record& notes) const;

  /// The noise holds for frames of this kind and highest value.
  ComponentLayout::Kind kind = ComponentLayout::Kind::grey;
  float highest = 0;
  Array<CameraNoise, kMostComponents> components{};
  /// The stuck pixels hold for frames of this size.
  Size size{};
  std::vector<Place> stuck;
};

/// Row `first` of a frame's channels, and every `step`th after it.
struct Field {
  Size frame;
  int first = 0;
  int step = 1;
};

/// `channels` with the camera's stuck pixels mended, in the workspace; or as they are.
ChannelCopies without_stuck_pixels(Workspace& workspace, const CameraProfile& camera, Field field,
                                   const ComponentLayout& layout, ChannelCopies channels);

}  // namespace cellular
