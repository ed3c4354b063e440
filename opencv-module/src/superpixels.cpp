#include <optional>

#include "arrays.hpp"
#include "engine.hpp"

namespace cv::cellmat {
namespace {

using Segmenter = cellular::SuperpixelSegmenter;

bool isPicture(const Mat& density) { return density.depth() == CV_8U || density.depth() == CV_16U; }

// A picture as it is, and any other map as floats.
Input densityOf(InputArray array) {
  Input density(array);
  const Mat& mat = density.mat();
  if (mat.empty() || isPicture(mat)) return density;
  requirePlane("density", mat);
  if (mat.channels() != 1) {
    CV_Error_(Error::StsUnsupportedFormat,
              ("density is %s; with that depth it must have one channel",
               typeToString(mat.type()).c_str()));
  }
  if (mat.depth() == CV_32F) return density;
  return Input(Mat1f(density.download()));
}

std::optional<float> invalidIn(int type) {
  switch (type) {
    case CV_16UC1: return 0;
    case CV_16SC1: return -static_cast<int>(StereoMatcher::DISP_SCALE);
    case CV_32FC1:
    case CV_64FC1: return -1;
    default: return std::nullopt;
  }
}

class SuperpixelSPASMImpl final : public WithSettings<SuperpixelSPASM> {
 public:
  explicit SuperpixelSPASMImpl(std::optional<Input> ownImage = {})
      : WithSettings(cellular::Capability::superpixels, "cellmat_SuperpixelSPASM"),
        ownImage_(std::move(ownImage)) {}

  void compute(InputArray image, OutputArray labels, InputArray density) override {
    const Input input(image);
    const cellular::Image picture = input.image("image");
    const Input map = densityOf(density);
    Result result("labels", labels, input.mat().size(), CV_32SC1);
    segment(settings_.values().superpixels, picture, {.labels = result.view<int32_t>()}, map);
    ownImage_.reset();
    result.deliver();
  }

  void iterate(int num_iterations) override {
    if (num_iterations < 0) {
      CV_Error_(Error::StsBadArg, ("num_iterations is %d; it must be 0 or more", num_iterations));
    }
    cellular::SuperpixelOptions options = settings_.values().superpixels;
    if (num_iterations > 0) {
      options.effort.batch.rounds = std::min(num_iterations, cellular::kMaxClusteringRounds);
    }
    segment(options, ownImage(), {});
  }

  void enforceLabelConnectivity(int min_element_size) override {
    if (min_element_size < 0 || min_element_size > 100) {
      CV_Error_(Error::StsBadArg,
                ("min_element_size is %d; it must be from 0 to 100", min_element_size));
    }
    const cellular::Image image = ownImage();
    Segmenter& segmenter = lastSegmenter();
    const auto leastArea =
        static_cast<int>(int64_t{last_.size.area()} * min_element_size / (100 * last_.count));
    last_.count = guarded([&] { return segmenter.absorb_small(image, leastArea); });
  }

  void getLabels(OutputArray labels_out) const override {
    Segmenter& segmenter = lastSegmenter();
    Result result("labels_out", labels_out, last_.size, CV_32SC1);
    guarded([&] { segmenter.labels(result.view<int32_t>()); });
    result.deliver();
  }

  int getNumberOfSuperpixels() const override {
    if (ownImage_) lastSegmenter();
    return last_.count;
  }

  void getLabelContourMask(OutputArray mask, bool thickLine) const override {
    Segmenter& segmenter = lastSegmenter();
    Result result("mask", mask, last_.size, CV_8UC1);
    guarded([&] { segmenter.contour_mask(result.view<uint8_t>(), thickLine); });
    result.deliver();
  }

  void getStats(InputArray image, OutputArray centers, OutputArray colors,
                OutputArray areas) const override {
    Segmenter& segmenter = lastSegmenter();
    const Input colored(image);
    const cellular::Image input = colored.image("image");
    Mat1f places(0, 2);
    Mat1f means(0, 3);
    Mat1i sizes(0, 1);
    for (const auto& [x, y, area, rgb] : guarded([&] { return segmenter.superpixels(input); })) {
      places.push_back(Mat1f({1, 2}, {x, y}));
      means.push_back(Mat1f({1, 3}, {rgb[2], rgb[1], rgb[0]}));
      sizes.push_back(area);
    }
    deliverRows(places, centers);
    deliverRows(means, colors);
    deliverRows(sizes, areas);
  }

  void getMeans(InputArray map, OutputArray means) const override {
    Segmenter& segmenter = lastSegmenter();
    const Input given(map);
    requirePlane("map", given.mat());
    Mat floats;
    given.download().convertTo(floats, CV_32F);
    std::vector<float> all = guarded([&] {
      return segmenter.means(viewOf<const float>(floats), floats.channels(),
                             invalidIn(given.mat().type()));
    });
    deliverRows(Mat1f(last_.count, floats.channels(), all.data()), means);
  }

  void getAges(OutputArray ages) const override {
    Segmenter& segmenter = lastSegmenter();
    deliverRows(Mat(guarded([&] { return segmenter.ages(); }), true), ages);
  }

  void getAdjacency(OutputArray pairs) const override {
    Segmenter& segmenter = lastSegmenter();
    std::vector<cellular::Adjacency> all = guarded([&] { return segmenter.adjacency(); });
    deliverRows(Mat(static_cast<int>(all.size()), 2, CV_32S, all.data()), pairs);
  }

  Vec2d getLevels() const override {
    return vecOf(guarded([&] { return lastSegmenter().levels(); }));
  }

  void clear() override { engine_.forgetLastFrame(); }

  CELLMAT_OPTION(int, Preset, "preset")
  CELLMAT_OPTION(int, Model, "model")
  CELLMAT_OPTION(bool, Temporal, "temporal")
  CELLMAT_OPTION(int, Seed, "seed")
  CELLMAT_OPTION(int, NumSuperpixels, "num_superpixels")
  CELLMAT_OPTION(float, Compactness, "compactness")
  CELLMAT_OPTION(float, Adaptivity, "adaptivity")
  CELLMAT_OPTION(int, Topology, "topology")
  CELLMAT_OPTION(int, SearchRange, "search_range")
  CELLMAT_OPTION(float, OnlineFirstRate, "online_first_rate")
  CELLMAT_OPTION(float, OnlineLastRate, "online_last_rate")
  CELLMAT_OPTION(float, OnlineFirstRadius, "online_first_radius")
  CELLMAT_OPTION(float, OnlineLastRadius, "online_last_radius")
  CELLMAT_OPTION(int, OnlineRounds, "online_rounds")
  CELLMAT_OPTION(float, BatchFirstRate, "batch_first_rate")
  CELLMAT_OPTION(float, BatchLastRate, "batch_last_rate")
  CELLMAT_OPTION(float, BatchFirstRadius, "batch_first_radius")
  CELLMAT_OPTION(float, BatchLastRadius, "batch_last_radius")
  CELLMAT_OPTION(int, BatchRounds, "batch_rounds")
  CELLMAT_OPTION(int, SeedSpacing, "seed_spacing")
  CELLMAT_OPTION(int, Sweeps, "sweeps")
  CELLMAT_OPTION(int, CoarseSweeps, "coarse_sweeps")

 private:
  void segment(const cellular::SuperpixelOptions& options, const cellular::Image& image,
               const cellular::SuperpixelOutputs& outputs, const Input& map = Input(noArray()),
               const char* function = __builtin_FUNCTION()) const {
    const auto run = [&](Segmenter& segmenter) {
      if (map.mat().empty()) return segmenter.compute(image, outputs);
      if (!isPicture(map.mat())) return segmenter.compute(image, outputs, map.view<const float>());
      const cellular::Image picture = map.image("density");
      return segmenter.compute(image, outputs, &picture);
    };
    guarded(
        [&] {
          settings_.requireEffectiveInCall(!map.mat().empty());
          const std::shared_ptr<Segmenter>& segmenter = engine_.core(options, settings_);
          const int count = run(*segmenter);
          last_ = {segmenter, {image.width, image.height}, count};
        },
        function);
  }

  cellular::Image ownImage() const {
    if (!ownImage_) {
      CV_Error(Error::StsError,
               "there is no image: createSuperpixelSPASM gives one, until compute is called");
    }
    return ownImage_->image("image");
  }

  Segmenter& lastSegmenter() const {
    if (!last_.segmenter && ownImage_) segment(settings_.values().superpixels, ownImage(), {});
    if (!last_.segmenter) CV_Error(Error::StsError, "there are no labels yet; call compute first");
    return *last_.segmenter;
  }

  // The segmenter holds the labels, so it is kept here to outlive a change of backend.
  struct LastResult {
    std::shared_ptr<Segmenter> segmenter;
    Size size;
    int count = 0;
  };

  std::optional<Input> ownImage_;
  // A getter segments that image, if nothing has.
  mutable Engine<Segmenter> engine_;
  mutable LastResult last_;
};

}  // namespace

Ptr<SuperpixelSPASM> SuperpixelSPASM::create(int numSuperpixels, int preset) {
  const auto segmenter = makePtr<SuperpixelSPASMImpl>();
  segmenter->setNumSuperpixels(numSuperpixels);
  segmenter->setPreset(preset);
  return segmenter;
}

Ptr<SuperpixelSPASM> createSuperpixelSPASM(InputArray image, int region_size, Preset preset) {
  const Input input(image);
  const cellular::Image picture = input.image("image");
  const int count = guarded(
      [&] { return cellular::superpixels_of_size(region_size, picture.width, picture.height); });
  const auto segmenter = makePtr<SuperpixelSPASMImpl>(input.clone());
  segmenter->setNumSuperpixels(count);
  segmenter->setPreset(preset);
  return segmenter;
}

Ptr<SuperpixelSPASM> createSuperpixelSPASM(InputArray image, int algorithm, int region_size,
                                           float /*ruler*/) {
  constexpr int kSlic = 100;
  constexpr int kMslic = 102;
  if (algorithm < kSlic || algorithm > kMslic) {
    CV_Error_(Error::StsBadArg,
              ("algorithm is %d; it must be SLIC, SLICO or MSLIC. If that is a region size, the "
               "preset after it must have the type cellmat::Preset",
               algorithm));
  }
  return createSuperpixelSPASM(image, region_size);
}

Ptr<SuperpixelSPASM> createSuperpixelSPASM(InputArray image, int region_size) {
  return createSuperpixelSPASM(image, region_size, PRESET_BALANCED);
}

}  // namespace cv::cellmat
