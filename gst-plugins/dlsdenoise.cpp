// dlsdenoise: measures a camera's noise and removes it, by averaging along the optical flow. It
// needs no setting, adds no latency, and its output has the input's format.
//
//   gst-launch-1.0 v4l2src ! videoconvert ! dlsdenoise ! videoconvert ! autovideosink
//   gst-launch-1.0 filesrc location=night.mp4 ! decodebin ! videoconvert !
//       dlsdenoise location=camera.stackfilter strength=1.5 ! videoconvert ! autovideosink
#include <utility>

#include "cellular/denoiser.h"
#include "cellular/error.h"
#include "common/transform.h"

namespace cellmat {
namespace {

using cellular::StackFilter;

class DlsDenoise : public Transform {
 public:
  static Declaration declare() {
    return {.name = "dlsdenoise",
            .type_name = "GstDlsDenoise",
            .long_name = "Denoiser that follows motion",
            .classification = "Filter/Effect/Video",
            .description =
                "Measures a camera's noise, and removes it over time along the optical flow and "
                "within each frame. Impulses go too. The format stays, and there is no latency",
            .capability = cellular::Capability::denoiser,
            .properties = {g_param_spec_string(
                "location", nullptr,
                "A filter file from 'cellmat train'. Setting it while playing reads it again; if "
                "it is bad, the old filter stays and a warning is posted",
                nullptr, kMutablePlaying)}};
  }

 private:
  void configure(const Settings& wanted) override {
    cellular::Denoiser& denoiser = place(denoiser_, wanted.options().denoiser, wanted);
    denoiser.set_options(wanted.options().denoiser);
    const unsigned source = wanted.times_set("location");
    if (std::exchange(last_source_, source) == source && filter_)
      return denoiser.set_filter(*filter_);
    try {
      const auto location = wanted.text("location");
      denoiser.set_filter(location ? StackFilter::load(*location) : StackFilter::built_in());
      filter_ = denoiser.filter();
    } catch (const cellular::Error&) {
      if (!filter_) throw;
      // A running stream is not worth losing to a mistyped path.
      post(GST_MESSAGE_WARNING, current_failure());
    }
  }

  void restart() override { denoiser_->reset(); }

  void release() override {
    denoiser_.reset();
    filter_.reset();
  }

  void process(const Frame& input, Target& target) override {
    denoiser_->next(input.image(), cellular::FrameBuffer::of(target.video().image()),
                    is_interlaced(input.buffer(), input.info()));
    const cellular::DenoiserFindings& found = denoiser_->findings();
    if (found.is_cut) announce_cut(GST_BUFFER_PTS(input.buffer()));
    report({{"noise", found.noise},
            {"color-noise", found.color_noise},
            {"impulses", name_of(found.impulses).data()},
            {"share", found.share},
            {"cut", found.is_cut ? 1 : 0}});
  }

  std::optional<cellular::Denoiser> denoiser_;
  std::optional<StackFilter> filter_;
  unsigned last_source_ = 0;  ///< How often `location` had been set when it was last tried.
};

const Registration<DlsDenoise> kDlsDenoise;

}  // namespace
}  // namespace cellmat
