// Stereo, flow, interpolation, the denoiser and superpixels.
#include "bindings.h"
#include "cellular/disparity.h"

namespace cellmat {
namespace {

using cellular::Denoiser, cellular::FlowEstimator, cellular::NamedOptions, cellular::OptionValues;
using cellular::FrameInterpolator, cellular::StereoMatcher, cellular::SuperpixelSegmenter;
using py::literals::operator""_a;

template <class Core, class Options>
py::class_<Core> bind_estimator(py::module_& module, const char* name,
                                Options OptionValues::*options) {
  py::class_<Core> binding = bind_core<Core>(module, name);
  binding
      .def(py::init([=](const NamedOptions& named) {
        return unlocked([&] { return Core(named.values().*options, execution_of(named)); });
      }))
      .def(
          "configure",
          [=](Core& core, const NamedOptions& named) { core.set_options(named.values().*options); })
      .def("reset", &Core::reset);
  return binding;
}

template <class Core>
py::list energies(const Core& core) {
  py::list all;
  for (const auto& [level, round, energy] : core.energies()) {
    all.append(py::make_tuple(level, round, energy));
  }
  return all;
}

py::tuple as_tuple(cellular::Levels levels) { return py::make_tuple(levels.black, levels.white); }

template <class Core>
py::tuple levels(Core& core) {
  return as_tuple(core.levels());
}

void compute_stereo(StereoMatcher& matcher, bool is_rgb, const Array& left, const Array& right,
                    const Wanted& disparity, const Wanted& sixteenths, const Wanted& mask,
                    const Wanted& picture, const Wanted& confidence, const Wanted& depth,
                    const Wanted& encoded_depth, const Wanted& rectified) {
  Borrowed arrays(is_rgb);
  const std::array views{arrays.image(left), arrays.image(right)};
  const cellular::StereoOutputs outputs{.disparity = arrays.view<float>(disparity),
                                        .sixteenths = arrays.view<int16_t>(sixteenths),
                                        .consistent = arrays.view<uint8_t>(mask),
                                        .picture = arrays.picture(picture),
                                        .confidence = arrays.view<uint8_t>(confidence),
                                        .depth = arrays.view<float>(depth),
                                        .encoded_depth = arrays.view<uint16_t>(encoded_depth),
                                        .rectified = arrays.picture(rectified)};
  arrays.lend_to([&] { matcher.compute(views[0], views[1], outputs); });
}

py::tuple stereo_report(StereoMatcher& matcher) {
  const cellular::StereoReport report = unlocked([&] { return matcher.report(); });
  return py::make_tuple(report.num_disparities, report.consistent_share, as_tuple(report.levels),
                        name_of(report.fault), report.warning,
                        py::make_tuple(report.drift.offset, report.drift.roll, report.drift.zoom));
}

py::tuple stereo_geometry(const StereoMatcher& matcher, int width, int height) {
  const auto [focal, baseline, cx, cy, offset] =
      matcher.options().calibration.value().geometry(width, height);
  return py::make_tuple(focal, baseline, cx, cy, offset);
}

void compute_flow(FlowEstimator& estimator, bool is_rgb, const Array& first, const Array& second,
                  const Wanted& initial, const Array& flow, const Wanted& mask,
                  const Wanted& picture, const Wanted& confidence, int style, float picture_range) {
  Borrowed arrays(is_rgb);
  const std::array frames{arrays.image(first), arrays.image(second)};
  const auto start = arrays.view<const cellular::FlowVector>(initial);
  const cellular::FlowOutputs outputs{.flow = arrays.view<cellular::FlowVector>(flow),
                                      .consistent = arrays.view<uint8_t>(mask),
                                      .picture = arrays.picture(picture),
                                      .picture_range = picture_range,
                                      .style = cellular::FlowStyle{style},
                                      .confidence = arrays.view<uint8_t>(confidence)};
  arrays.lend_to([&] { estimator.compute(frames[0], frames[1], outputs, start); });
}

void next_flow(FlowEstimator& estimator, bool is_rgb, const Array& frame, const Array& flow,
               const Wanted& confidence, int direction) {
  Borrowed arrays(is_rgb);
  const cellular::Image image = arrays.image(frame);
  const cellular::FlowOutputs outputs{.flow = arrays.view<cellular::FlowVector>(flow),
                                      .confidence = arrays.view<uint8_t>(confidence)};
  arrays.lend_to([&] { estimator.next(image, outputs, cellular::FlowDirection{direction}); });
}

void interpolate(FrameInterpolator& interpolator, bool is_rgb, const Array& first,
                 const Array& second, double time, const Array& out) {
  Borrowed arrays(is_rgb);
  const std::array frames{arrays.image(first), arrays.image(second)};
  const auto result = cellular::FrameBuffer::of(arrays.image(out));
  arrays.lend_to([&] { interpolator.compute(frames[0], frames[1], time, result); });
}

void next_frame(FrameInterpolator& interpolator, bool is_rgb, const Array& frame) {
  Borrowed arrays(is_rgb);
  const cellular::Image image = arrays.image(frame);
  arrays.lend_to([&] { interpolator.next(image); });
}

void draw_frame(FrameInterpolator& interpolator, double time, const Array& out) {
  Borrowed arrays;
  const auto result = cellular::FrameBuffer::of(arrays.image(out));
  arrays.lend_to([&] { interpolator.draw(time, result); });
}

py::tuple denoise(Denoiser& denoiser, bool is_rgb, const Array& frame, const Array& out,
                  bool is_video) {
  Borrowed arrays(is_rgb);
  const cellular::Image image = arrays.image(frame);
  const auto result = cellular::FrameBuffer::of(arrays.image(out));
  arrays.lend_to([&] { is_video ? denoiser.next(image, result) : denoiser.apply(image, result); });
  const auto [noise, color_noise, impulses, share, is_cut] = denoiser.findings();
  return py::make_tuple(noise, color_noise, name_of(impulses), share, is_cut);
}

std::vector<float> means(SuperpixelSegmenter& segmenter, const Array& map,
                         std::optional<float> invalid) {
  Borrowed arrays;
  const auto values = arrays.view<const float>(map);
  return arrays.lend_to([&] { return segmenter.means(values, arrays.channels(), invalid); });
}

int compute_superpixels(SuperpixelSegmenter& segmenter, bool is_rgb, const Array& image,
                        const Wanted& brightness, const Wanted& weights, const Array& labels,
                        const Wanted& picture, int style) {
  Borrowed arrays(is_rgb);
  const cellular::Image input = arrays.image(image);
  const cellular::Image map = brightness ? arrays.image(*brightness) : cellular::Image();
  const auto floats = arrays.view<const float>(weights);
  const cellular::SuperpixelOutputs outputs{.labels = arrays.view<int32_t>(labels),
                                            .picture = arrays.picture(picture),
                                            .style = cellular::SuperpixelStyle{style}};
  return arrays.lend_to([&] {
    return floats ? segmenter.compute(input, outputs, floats)
                  : segmenter.compute(input, outputs, brightness ? &map : nullptr);
  });
}

int absorb_small(SuperpixelSegmenter& segmenter, bool is_rgb, const Array& image, int least_area,
                 const Array& labels) {
  Borrowed arrays(is_rgb);
  const cellular::Image input = arrays.image(image);
  const auto output = arrays.view<int32_t>(labels);
  return arrays.lend_to([&] {
    const int count = segmenter.absorb_small(input, least_area);
    segmenter.labels(output);
    return count;
  });
}

py::list regions(SuperpixelSegmenter& segmenter, bool is_rgb, const Array& image) {
  Borrowed arrays(is_rgb);
  const cellular::Image input = arrays.image(image);
  py::list all;
  for (const auto& [x, y, area, rgb] :
       arrays.lend_to([&] { return segmenter.superpixels(input); })) {
    all.append(py::make_tuple(x, y, area, rgb[is_rgb ? 0 : 2], rgb[1], rgb[is_rgb ? 2 : 0]));
  }
  return all;
}

void contour_mask(SuperpixelSegmenter& segmenter, const Array& mask, bool thick) {
  Borrowed arrays;
  const auto output = arrays.view<uint8_t>(mask);
  arrays.lend_to([&] { segmenter.contour_mask(output, thick); });
}

}  // namespace

void bind_estimators(py::module_& module) {
  bind_estimator<StereoMatcher>(module, "Stereo", &OptionValues::stereo)
      .def("compute", compute_stereo, py::arg(), py::arg(), py::arg(), "disparity"_a = py::none(),
           "sixteenths"_a = py::none(), "mask"_a = py::none(), "picture"_a = py::none(),
           "confidence"_a = py::none(), "depth"_a = py::none(), "encoded_depth"_a = py::none(),
           "rectified"_a = py::none())
      .def("geometry", stereo_geometry)
      .def("report", stereo_report)
      .def("energies", energies<StereoMatcher>);
  bind_estimator<FlowEstimator>(module, "Flow", &OptionValues::flow)
      .def("compute", compute_flow)
      .def("next", next_flow)
      .def("levels", levels<FlowEstimator>)
      .def("is_cut", &FlowEstimator::is_cut, py::call_guard<py::gil_scoped_release>())
      .def("energies", energies<FlowEstimator>);
  bind_estimator<FrameInterpolator>(module, "Interpolator", &OptionValues::interpolation)
      .def("compute", interpolate)
      .def("next", next_frame)
      .def("draw", draw_frame)
      .def("is_cut", &FrameInterpolator::is_cut, py::call_guard<py::gil_scoped_release>());
  bind_estimator<Denoiser>(module, "Denoiser", &OptionValues::denoiser)
      .def("set_filter", &Denoiser::set_filter)
      .def("clean", denoise);
  bind_estimator<SuperpixelSegmenter>(module, "Superpixels", &OptionValues::superpixels)
      .def("compute", compute_superpixels)
      .def("levels", levels<SuperpixelSegmenter>)
      .def("absorb_small", absorb_small)
      .def("regions", regions)
      .def("means", means)
      .def("ages", &SuperpixelSegmenter::ages)
      .def("adjacency", &SuperpixelSegmenter::adjacency, py::call_guard<py::gil_scoped_release>())
      .def("contour_mask", contour_mask);
  module.def("superpixels_of_size", cellular::superpixels_of_size);
  module.def("remove_speckles", [](const Array& disparity, int invalid, int area, int step) {
    Borrowed arrays(false);
    const auto view = arrays.view<int16_t>(disparity);
    unlocked([&] { cellular::remove_speckles(view, invalid, area, step); });
  });
  module.attr("max_disparities") = cellular::kMaxDisparities;
  module.attr("least_window") = cellular::kMinStereoWindow;
  module.attr("widest_window") = cellular::kMaxStereoWindow;
  module.attr("max_clustering_rounds") = cellular::kMaxClusteringRounds;
}

}  // namespace cellmat
