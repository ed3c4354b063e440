// The StackFilter class, and what its trainer shares with it.
#pragma once

#include <optional>

#include "arrays.hpp"
#include "engine.hpp"

namespace cv::cellmat {

/// Raises, with `name`, unless `array` holds values that a stack filter takes.
Input samplesOf(const char* name, InputArray array);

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
  void apply(InputArray src, OutputArray dst) override;
  void write(FileStorage& storage) const override;
  void read(const FileNode& node) override;

 private:
  cellular::StackFilter filter_;
  Engine<cellular::StackDenoiser> engine_;
};

}  // namespace cv::cellmat
