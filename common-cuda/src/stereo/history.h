#pragma once

#include "cellular/stereo.h"
#include "runtime/workspace.h"

namespace cellular {

/// What `temporal` keeps from one pair for the next.
class StereoHistory {
 public:
  /// What must stay the same for the last pair to be of use.
  struct Stream {
    int width = 0;
    int height = 0;
    int views = 0;
    int min_disparity = 0;
    int num_disparities = 0;
    StereoModel model{};

    bool operator==(const Stream&) const = default;
  };

  explicit StereoHistory(Executor& executor) : workspace_(executor) {}

  /// Makes the planes ready for a pair. Until `finish`, the history counts as forgotten.
  void begin(const Stream& stream) {
    pairs_before_ = stream == stream_ ? pairs_ : 0;
    pairs_ = 0;
    stream_ = stream;
    workspace_.rewind();
    labels = workspace_.plane<int16_t>(stream.width, stream.height, stream.views);
    grey = workspace_.plane<uint8_t>(stream.width, stream.height, 2);
    loyalty = workspace_.plane<uint8_t>(stream.width, stream.height, stream.views);
    sixteenths = workspace_.plane<int16_t>(stream.width, stream.height);
  }
  void finish() { pairs_ = pairs_before_ + 1; }
  void forget() { pairs_ = 0; }

  /// If none, the planes hold nothing yet.
  int64_t pairs_before() const { return pairs_before_; }

  Plane<int16_t> labels;   ///< As the search left them.
  Plane<uint8_t> grey;     ///< With RecallDisparities's margin.
  Plane<uint8_t> loyalty;  ///< From the second pair on.
  Plane<int16_t> sixteenths;

 private:
  Workspace workspace_;
  Stream stream_;
  int64_t pairs_ = 0;
  int64_t pairs_before_ = 0;
};

}  // namespace cellular
