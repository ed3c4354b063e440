#include "stack/training/footage.h"

#include "stack/stage_runner.h"

namespace cellular {

Frames<uint16_t> Footage::frames_around(size_t clip, size_t frame,
                                        const StackWindow& window) const {
  const Clip& frames = clips_[clip];
  return {window, [&](int i) {
            return frames[clamp(static_cast<ptrdiff_t>(frame) + i, 0, std::ssize(frames) - 1)];
          }};
}

Plane<uint16_t> Footage::allocate(Size size) {
  const size_t pixels = static_cast<size_t>(size.width) * size.height;
  return {memory_.emplace_back(*executor_).reserve<uint16_t>(pixels), size.width, size.height,
          size.width};
}

void Footage::append(size_t clip, Plane<const uint16_t> frame) {
  (clip < clips_.size() ? clips_[clip] : clips_.emplace_back()).push_back(frame);
}

Footage Footage::filtered(const StackStage& stage, const SampleRange& range) const {
  Footage result(*executor_);
  if (clips_.empty()) return result;
  StageRunner runner(*executor_, stage);
  for (size_t clip = 0; clip < clips_.size(); ++clip) {
    for (size_t frame = 0; frame < clips_[clip].size(); ++frame) {
      const Plane<uint16_t> output =
          result.allocate({clips_[clip][0].width, clips_[clip][0].height});
      runner.run(frames_around(clip, frame, stage.window), output, range);
      result.append(clip, output);
    }
  }
  return result;
}

}  // namespace cellular
