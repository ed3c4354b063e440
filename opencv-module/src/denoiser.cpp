#include "stack_filter.hpp"

namespace cv::cellmat {
namespace {

class DenoiserImpl final : public WithSettings<Denoiser> {
 public:
  DenoiserImpl(int preset, cellular::StackFilter filter)
      : WithSettings(cellular::Capability::denoiser, "cellmat_Denoiser"),
        filter_(std::move(filter)) {
    setPreset(preset);
  }

  void apply(InputArray src, OutputArray dst) override { run(src, dst, false); }
  void applyNext(InputArray src, OutputArray dst) override { run(src, dst, true); }
  void clear() override { engine_.forgetLastFrame(); }

  double getNoise() const override { return findings_.noise; }
  double getColorNoise() const override { return findings_.color_noise; }
  String getImpulses() const override { return String(name_of(findings_.impulses)); }
  double getShare() const override { return findings_.share; }
  bool isCut() const override { return findings_.is_cut; }

  CELLMAT_OPTION(int, Preset, "preset")
  CELLMAT_OPTION(float, Strength, "strength")
  CELLMAT_OPTION(int, Bayer, "bayer")

  void write(FileStorage& storage) const override {
    WithSettings::write(storage);
    writeFilter(storage, kFilter, filter_);
  }

  void read(const FileNode& node) override {
    const std::optional<cellular::StackFilter> filter = readFilter(node, kFilter);
    settings_.read(node, {kFilter});
    filter_ = filter.value_or(filter_);
    engine_.discard();
  }

 private:
  void run(InputArray src, OutputArray dst, bool isVideo) {
    const Input input(src);
    const cellular::Image image = input.image("src");
    Result result("dst", dst, input.mat().size(), input.mat().type());
    guarded([&] {
      cellular::Denoiser& denoiser = *engine_.core(settings_.values().denoiser, settings_);
      const auto buffer = cellular::FrameBuffer::of(result.image("dst"));
      denoiser.set_filter(filter_);
      isVideo ? denoiser.next(image, buffer) : denoiser.apply(image, buffer);
      findings_ = denoiser.findings();
    });
    result.deliver();
  }

  cellular::StackFilter filter_;
  cellular::DenoiserFindings findings_;
  Engine<cellular::Denoiser> engine_;
};

}  // namespace

Ptr<Denoiser> Denoiser::create(int preset) {
  return makePtr<DenoiserImpl>(preset, cellular::StackFilter::built_in());
}

Ptr<Denoiser> Denoiser::fromFile(const String& path, int preset) {
  return makePtr<DenoiserImpl>(preset, guarded([&] { return cellular::StackFilter::load(path); }));
}

}  // namespace cv::cellmat
