// The StackFilter class, and what its trainer shares with it.
#pragma once

#include <optional>

#include "arrays.hpp"
#include "engine.hpp"

namespace cv::cellmat {

/// The key of a filter among saved settings.
inline constexpr const char* kFilter = "filter";

/// Raises, with `name`, unless `array` holds values that a stack filter takes.
Input samplesOf(const char* name, InputArray array);

/// Calls `run` with a value of the type of `samples`.
template <class Run>
void withSampleType(const Mat& samples, const Run& run) {
  guarded([&] {
    if (samples.depth() == CV_32F) return run(float{});
    samples.depth() == CV_8U ? run(uint8_t{}) : run(uint16_t{});
  });
}

void writeFilter(FileStorage& storage, const char* key, const cellular::StackFilter& filter);
/// Nothing if there is no such key.
std::optional<cellular::StackFilter> readFilter(const FileNode& parent, const char* key);

template <class Interface>
class WithSamples : public WithSettings<Interface> {
 public:
  CELLMAT_OPTION(int, Depth, "depth")
  CELLMAT_OPTION(bool, HighBits, "high_bits")
  CELLMAT_OPTION(bool, LimitedRange, "limited_range")
  CELLMAT_OPTION(bool, Chroma, "chroma")
  CELLMAT_OPTION(int, FilteredChannels, "filtered_channels")

 protected:
  using WithSettings<Interface>::WithSettings;

  cellular::SampleFormat formatOf(const Mat& samples) const {
    cellular::SampleFormat format = this->settings_.values().samples;
    format.channels = samples.channels();
    return format;
  }
};

class StackFilterImpl final : public WithSamples<StackFilter> {
 public:
  explicit StackFilterImpl(cellular::StackFilter filter)
      : WithSamples(cellular::Capability::denoising, "cellmat_StackFilter"),
        filter_(std::move(filter)) {}

  const cellular::StackFilter& filter() const { return filter_; }
  void adopt(const Settings& trainers) { settings_.adopt(trainers); }

  void toFile(const String& path) const override;
  void apply(InputArray src, OutputArray dst) override { run(src, dst, false); }
  void applyNext(InputArray src, OutputArray dst) override { run(src, dst, true); }
  void clear() override { engine_.forgetLastFrame(); }

  Vec2d getLevels() const override { return {findings_.levels.black, findings_.levels.white}; }
  String getImpulses() const override { return String(name_of(findings_.impulses)); }
  double getShare() const override { return findings_.share; }
  bool isMosaic() const override { return findings_.is_mosaic; }
  String getChoice() const override { return findings_.choice; }

  void write(FileStorage& storage) const override;
  void read(const FileNode& node) override;

 private:
  void run(InputArray src, OutputArray dst, bool isVideo);

  cellular::StackFilter filter_;
  cellular::StackFindings findings_;
  Engine<cellular::StackDenoiser> engine_;
};

}  // namespace cv::cellmat
