// Removes the noise of cameras from stills and video, with no setting.
//
//   cellular::Denoiser denoiser;
//   denoiser.next(frame, cellular::FrameBuffer::of(frame));
#pragma once

#include <memory>
#include <optional>
#include <string_view>

#include "cellular/flow.h"
#include "cellular/stack_filter.h"

namespace cellular {

/// The colours of a raw image's first two pixels, and then of the two below them.
enum class BayerPattern { none, rggb, bggr, grbg, gbrg };

/// "none", "rggb" and so on.
CELLULAR_API std::string_view name_of(BayerPattern pattern);

/// What a preset sets. A pass filters several shifted grids of blocks, and averages them.
struct CELLULAR_API DenoiserEffort {
  int temporal_grids = 4;  ///< Of the average over time; 1 to 32.
  int spatial_grids = 8;   ///< Of the spatial filter; 1 to 32.
  int refining_grids = 8;  ///< Of a second spatial pass, which the first one guides; 0 to 32.
  bool refines_video =
      false;  ///< Otherwise only a picture with no frames before it gets that pass.
  bool tries_stillness = true;  ///< Whether no motion is tried beside the flow.
  int patches = 800;            ///< In which a later frame's noise is measured; 100 to 10000.
  FlowEffort flow = FlowEffort::of(Preset::fast);  ///< Its model must be the robust one.

  /// There is no `reference` preset.
  static DenoiserEffort of(Preset preset);
};

struct DenoiserOptions {
  /// Multiplies the deviation of the noise that was measured; 0 to 8. With 0, frames are copied.
  float strength = 1;
  BayerPattern bayer = BayerPattern::none;  ///< Of grey images that are raw mosaics.
  DenoiserEffort effort = DenoiserEffort::of(kDefaultPreset);
};

/// Throws InvalidArgument as the denoiser would, so that a caller can refuse settings early.
CELLULAR_API void validate(const DenoiserOptions& options);

/// What a denoiser found out about a frame.
struct DenoiserFindings {
  /// The noise's deviation in the frame's own values, over all of its brightnesses: of the
  /// brightness, and of the colour, which is 0 for grey.
  double noise = 0;
  double color_noise = 0;
  ImpulseKind impulses = ImpulseKind::none;  ///< Of the channel that has the most.
  double share = 0;                          ///< Of its pixels, from 0 to 1.
  bool is_cut = false;                       ///< Whether the frames before it were left out.
};

/// Keeps its scratch memory between calls. Use one object on one thread at a time.
///
/// A result has the format and the size of its input, and may be the same memory. The fourth value
/// of a pixel, such as alpha, is copied, and so are floats that are NaN or beyond 1e15.
class CELLULAR_API Denoiser {
 public:
  explicit Denoiser(const DenoiserOptions& options = {}, const Execution& execution = {});
  Denoiser(Denoiser&& other) noexcept;
  Denoiser& operator=(Denoiser&& other) noexcept;
  ~Denoiser();

  const DenoiserOptions& options() const;
  void set_options(const DenoiserOptions& options);

  /// The filter for impulses: at first "auto", or else one that was trained for the camera.
  const StackFilter& filter() const;
  /// Throws InvalidArgument if its window reaches into other frames.
  void set_filter(const StackFilter& filter);

  /// The backend in use: never `automatic`.
  Backend backend() const;

  /// Cleans a still image. It forgets any video.
  void apply(const Image& image, const FrameBuffer& result);

  /// Cleans the next frame of a video, with the help of those before it. A new size or format
  /// starts afresh. The two fields of an interlaced frame are cleaned apart.
  void next(const Image& frame, const FrameBuffer& result, bool is_interlaced = false);

  /// Of the last call.
  const DenoiserFindings& findings() const;

  /// Forgets the video's frames, and its noise.
  void reset();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// What a CameraTrainer has found.
struct CameraTraining {
  StackFilter filter;  ///< For Denoiser::set_filter.
  int stuck_pixels = 0;
  double noise = 0;  ///< As in DenoiserFindings.

  /// The scores are of a training that left these frames out. If 0, there are too few to spare any.
  int held_out_frames = 0;
  /// PSNR in decibels. With no clean frames it is against the next frame, moved along the flow. The
  /// noise of that one then counts as error, so all three are lower and closer than the true ones.
  /// The stuck pixels are then left out.
  double noisy = 0;
  double untrained = 0;
  double trained = 0;
};

/// Learns a camera's stuck pixels, its noise, and a stack filter, with or without clean frames. It
/// works on the CPU, and keeps a copy of every frame. Use one object on one thread at a time.
class CELLULAR_API CameraTrainer {
 public:
  /// Without clean frames, it needs this many that each follow another.
  static constexpr int kLeastFrames = 7;

  explicit CameraTrainer(const DenoiserOptions& options = {}, const Execution& execution = {});
  CameraTrainer(CameraTrainer&& other) noexcept;
  CameraTrainer& operator=(CameraTrainer&& other) noexcept;
  ~CameraTrainer();

  Backend backend() const;

  /// All frames have one format, and either all have a `clean` one or none does. `follows` says
  /// that it comes next after the last in a video. Throws InvalidArgument, and then adds nothing.
  void add(const Image& noisy, const Image* clean, bool follows);

  /// With `stages`, that is the stack filter, and none is fitted.
  CameraTraining train(const std::optional<StackFilter>& stages = {});

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace cellular
