// The denoiser's stages, on the channels of one stream of pictures.
#pragma once

#include "denoise/camera.h"

namespace cellular {

/// Of the workspaces: JoinPhases writes 3 pixels beyond a row.
inline constexpr int kDenoiserMargin = 4;

/// Finds the flow between two pictures of brightness.
class PictureFlow {
 public:
  explicit PictureFlow(const std::shared_ptr<Executor>& executor)
      : estimator_({}, sharing(executor)) {}

  /// `levels` are theirs. The result lies in the workspace.
  Plane<const float> find(Workspace& workspace, const Plane<const float>& from,
                          const Plane<const float>& to, Levels levels, const FlowEffort& effort);
  bool is_cut() { return estimator_.is_cut(); }

 private:
  FlowEstimator estimator_;
};

/// The pattern that was told, or else any if the frame looks like a mosaic. Taken for grey, a
/// mosaic would lose its colours, whose pattern looks like noise.
BayerPattern pattern_in(Workspace& workspace, StackDenoiser& automatic, const Image& image,
                        const Frame& frame, BayerPattern told);

class Cleaner {
 public:
  explicit Cleaner(const std::shared_ptr<Executor>& executor);

  /// `camera` is the filter's.
  void set_filter(const StackFilter& filter, const std::optional<CameraProfile>& camera);

  /// Takes out the impulses and the stuck pixels, and mixes the components. They last until the
  /// next call.
  Components take(const ChannelCopies& channels, Field field, const ComponentLayout& layout);
  /// Of the brightness that was last taken.
  Levels levels() const { return levels_; }
  float level() const {
    return static_cast<float>(max(levels_.white - levels_.black, 1e-20) / 255);
  }

  /// Unless it is a still, it follows the last picture, which has its layout and size. `to` may be
  /// `from`.
  DenoiserFindings clean(const ChannelCopies& from, const ChannelCopies& to, Field field,
                         const ComponentLayout& layout, const DenoiserOptions& options,
                         bool is_still);
  void reset();

 private:
  /// What a video's frames leave for the next, of one component.
  struct Past {
    Plane<float> frame;
    Plane<float> mean;
    Plane<float> shares;
    Noise noise;
  };

  void measure(const Components& pictures);
  bool is_cut(const PatchList& changes);
  Noise noise_of(int component, const std::vector<PatchList>& patches) const;
  Noise cameras_noise(int component, const std::vector<PatchList>& patches) const;
  Plane<float> filter(int component, const Plane<float>& picture);

  Executor& executor_;
  ImpulseRemover impulses_;
  PictureFlow estimator_;
  std::optional<CameraProfile> camera_;
  std::array<Workspace, 2> frames_;  ///< They take turns to hold the components.
  Workspace history_;
  Workspace shared_;   ///< For one picture.
  Workspace scratch_;  ///< For one step on one component.
  int turn_ = 0;
  bool has_past_ = false;
  bool has_seen_change_ = false;  ///< Until then, the noise is a guess from one picture.
  std::array<Past, kMostComponents> pasts_;

  // Of the picture in hand.
  ComponentLayout layout_;
  DenoiserOptions options_;
  bool is_still_ = true;
  Levels levels_;
  DenoiserFindings findings_;
  Plane<const float> flow_;
  Plane<float> brightness_;
  Plane<float> leader_;
};

}  // namespace cellular
