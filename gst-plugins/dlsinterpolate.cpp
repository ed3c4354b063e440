// dlsinterpolate: changes the frame rate or the speed of video, with new frames that follow the
// optical flow. The output has the input's format, and the rate that downstream asks for.
//
//   gst-launch-1.0 filesrc location=in.mp4 ! decodebin ! dlsinterpolate !
//       video/x-raw,framerate=60/1 ! videoconvert ! autovideosink
//   gst-launch-1.0 filesrc location=in.mp4 ! decodebin ! dlsinterpolate rate=0.25 !
//       videoconvert ! autovideosink
#include "cellular/interpolation.h"
#include "common/retimer.h"

namespace cellmat {
namespace {

class DlsInterpolate : public Retimer {
 public:
  static Declaration declare() {
    return {
        .name = "dlsinterpolate",
        .type_name = "GstDlsInterpolate",
        .long_name = "Frame interpolation",
        .classification = "Filter/Effect/Video",
        .description =
            "Changes the frame rate, which comes from the caps, or the speed. New frames follow "
            "the optical flow, and input frames that fall on an output time pass untouched",
        .capability = cellular::Capability::interpolation,
        .properties = {g_param_spec_double(
            "rate", nullptr,
            "The speed: 0.25 is four times slower. A change takes effect at the next flushing seek",
            1e-3, 1e3, 1, G_PARAM_READWRITE)}};
  }

 private:
  void configure(const Settings& wanted) override {
    place(interpolator_, wanted.options().interpolation, wanted)
        .set_options(wanted.options().interpolation);
  }
  void restart() override { interpolator_->reset(); }
  void release() override { interpolator_.reset(); }

  // Asking for a cut finds the flow, which so counts as this frame's work.
  void process(const Frame& input, Target& /*target*/) override {
    interpolator_->next(input.image());
    const bool is_cut = has_frames_between() && interpolator_->is_cut();
    if (is_cut) announce_cut(GST_BUFFER_PTS(input.buffer()));
    report({{"cut", is_cut ? 1 : 0}});
  }

  void draw(double time, const Frame& result) override {
    interpolator_->draw(time, cellular::FrameBuffer::of(result.image()));
  }

  std::optional<cellular::FrameInterpolator> interpolator_;
};

const Registration<DlsInterpolate> kDlsInterpolate;

}  // namespace
}  // namespace cellmat
