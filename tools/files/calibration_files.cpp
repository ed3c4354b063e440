#include "files/calibration_files.h"

#include <algorithm>
#include <opencv2/calib3d.hpp>

#include "cellular/error.h"
#include "cellular/files.h"
#include "files/named_numbers.h"
#include "files/text_lines.h"

namespace cellmat {
namespace {

using cellular::Camera, cellular::InvalidArgument, cellular::Lens, cellular::StereoRig;

constexpr size_t kMostBytes = 16 << 20;
// OpenCV's files do not say their unit. A baseline beyond this is not in metres.
constexpr double kLongestLikelyBaseline = 1.5;

template <int Rows, int Columns>
cv::Matx<double, Rows, Columns> matrix_in(const NamedNumbers& file, const std::string& name) {
  return cv::Matx<double, Rows, Columns>(file.numbers(name, Rows * Columns).data());
}

cv::Vec3d vector_in(const NamedNumbers& file, const std::string& name) {
  return cv::Vec3d(file.numbers(name, 3).data());
}

cellular::Rotation as_rotation(const cv::Matx33d& matrix) { return std::to_array(matrix.val); }

void set_size(StereoRig& rig, const std::vector<double>& sides) {
  for (const double side : sides) {
    if (side < 1 || side > cellular::kMaxImageSide || side != std::floor(side))
      throw InvalidArgument(cv::format("the frames' size is %gx%g", sides[0], sides[1]));
  }
  rig.width = static_cast<int>(sides[0]);
  rig.height = static_cast<int>(sides[1]);
}

// In any of the ways in which people store it, if at all.
void read_size(const NamedNumbers& file, StereoRig& rig) {
  if (const auto both = file.first_of({"image_size", "size", "resolution"}); file.has(both))
    return set_size(rig, file.numbers(both, 2));
  if (const auto width = file.first_of({"image_width", "width"}); file.has(width))
    set_size(rig, {file.number(width), file.number(file.first_of({"image_height", "height"}))});
}

// OpenCV pads a pinhole's coefficients with zeros.
Lens lens_named(const std::string& model, const std::vector<double>& distortion) {
  const auto beyond_pinhole = distortion.begin() + std::min(std::ssize(distortion), ptrdiff_t{5});
  const bool is_rational = std::any_of(beyond_pinhole, distortion.end(), std::identity());
  for (const char* name : {"equidistant", "equi", "fisheye"}) {
    if (model == name) return Lens::fisheye;
  }
  for (const char* name : {"", "none", "plumb_bob", "radtan", "rational_polynomial"}) {
    if (model == name) return is_rational ? Lens::rational : Lens::pinhole;
  }
  throw InvalidArgument("the distortion model " + in_quotes(model) +
                        " is not one of a pinhole, a rational or a fisheye lens");
}

// The translation from the left rectified camera to the right one, by their projections.
cv::Vec3d rectified_translation(const cv::Matx34d& left, const cv::Matx34d& right) {
  const auto differ = [&](int row, int column) {
    return std::abs(left(row, column) - right(row, column)) > 1e-6 * std::abs(left(0, 0));
  };
  if (differ(0, 0) || differ(1, 1) || differ(1, 2))
    throw InvalidArgument("the projection matrices are not those of two cameras side by side");
  if (!differ(0, 3)) {
    throw InvalidArgument(
        "the projection matrices hold no baseline; the cameras must be calibrated as a pair, side "
        "by side");
  }
  return {(right(0, 3) - left(0, 3)) / left(0, 0), 0, 0};
}

// The views stay on the grid that the other program's have.
void keep_rectification(StereoRig& rig, const cv::Matx33d& left_rotation, const cv::Matx34d& left,
                        const cv::Matx34d& right) {
  rig.rectified = {left(0, 0), left(0, 2), left(1, 2), right(0, 2) - left(0, 2),
                   as_rotation(left_rotation)};
  // Ours has square pixels.
  if (left(0, 0) != left(1, 1)) rig.rectified.reset();
}

StereoRig from_projections(const cv::Matx34d& left, const cv::Matx34d& right) {
  StereoRig rig{.left = camera_of(Lens::pinhole, left.get_minor<3, 3>(0, 0), {}),
                .right = camera_of(Lens::pinhole, right.get_minor<3, 3>(0, 0), {})};
  set_pose(rig, cv::Matx33d::eye(), rectified_translation(left, right));
  return rig;
}

Calibration from_middlebury(const NamedNumbers& file) {
  constexpr double kMillimetre = 0.001;
  StereoRig rig{.left = camera_of(Lens::pinhole, matrix_in<3, 3>(file, "cam0"), {}),
                .right = camera_of(Lens::pinhole, matrix_in<3, 3>(file, "cam1"), {}),
                .translation = {-file.number("baseline") * kMillimetre, 0, 0}};
  if (file.has("doffs")) rig.right.cx = rig.left.cx + file.number("doffs");
  read_size(file, rig);
  return {rig, "Middlebury"};
}

Calibration from_kitti(const NamedNumbers& file, const CalibrationHints& hints) {
  const auto projection = [&](int camera) {
    const std::string number = std::to_string(camera);
    return file.first_of({"P" + number, "P_rect_0" + number, "row" + number});
  };
  const bool takes_colour = file.has(projection(2)) && !(hints.is_grey && file.has(projection(0)));
  const auto [left, right] =
      hints.cameras.value_or(takes_colour ? std::pair(2, 3) : std::pair(0, 1));
  const std::string cameras = cv::format("KITTI, cameras %d and %d, ", left, right);
  const auto name = [](const char* stem, int camera) {
    return cv::format("%s_%02d", stem, camera);
  };

  const std::vector<double> frames{1. * hints.frames.width, 1. * hints.frames.height};
  if (!file.has(name("S", left)) || file.numbers(name("S", left)) != frames) {
    StereoRig rig = from_projections(matrix_in<3, 4>(file, projection(left)),
                                     matrix_in<3, 4>(file, projection(right)));
    if (file.has(name("S_rect", left))) set_size(rig, file.numbers(name("S_rect", left), 2));
    return {rig, cameras + "rectified"};
  }
  const auto raw = [&](int camera) {
    return camera_of(Lens::pinhole, matrix_in<3, 3>(file, name("K", camera)),
                     file.numbers(name("D", camera), 5));
  };
  StereoRig rig{hints.frames.width, hints.frames.height, raw(left), raw(right)};
  const cv::Matx33d turn =
      matrix_in<3, 3>(file, name("R", right)) * matrix_in<3, 3>(file, name("R", left)).t();
  set_pose(rig, turn, vector_in(file, name("T", right)) - turn * vector_in(file, name("T", left)));
  return {rig, cameras + "raw"};
}

Calibration from_kalibr(const NamedNumbers& file, const CalibrationHints& hints) {
  const auto [left, right] = hints.cameras.value_or(std::pair(0, 1));
  const auto name = [](int camera, const char* key) { return cv::format("cam%d.%s", camera, key); };
  const auto camera = [&](int index) {
    if (const auto model = file.word(name(index, "camera_model"));
        !model.empty() && model != "pinhole")
      throw InvalidArgument("the camera model " + in_quotes(model) + " is not pinhole");
    const std::vector<double> k = file.numbers(name(index, "intrinsics"), 4);
    const std::string model = file.word(name(index, "distortion_model"));
    const auto distortion =
        model == "none" ? std::vector<double>() : file.numbers(name(index, "distortion_coeffs"));
    return camera_of(lens_named(model, distortion), {k[0], 0, k[2], 0, k[1], k[3], 0, 0, 1},
                     distortion);
  };
  StereoRig rig{.left = camera(left), .right = camera(right)};
  set_size(rig, file.numbers(name(left, "resolution"), 2));
  if (file.numbers(name(left, "resolution")) != file.numbers(name(right, "resolution")))
    throw InvalidArgument("the cameras' frames differ in size");
  // Each camera's pose is from the one before it.
  cv::Matx44d pose = cv::Matx44d::eye();
  for (int i = std::min(left, right) + 1; i <= std::max(left, right); ++i)
    pose = matrix_in<4, 4>(file, name(i, "T_cn_cnm1")) * pose;
  if (left > right) pose = pose.inv();
  set_pose(rig, pose.get_minor<3, 3>(0, 0), {pose(0, 3), pose(1, 3), pose(2, 3)});
  return {rig, cv::format("Kalibr, cameras %d and %d", left, right)};
}

/// A camera_info file, or the message as it is printed.
struct RosCamera {
  static bool is_in(const NamedNumbers& file) {
    return file.has("projection_matrix") || (file.has("K") && file.has("P"));
  }

  explicit RosCamera(const NamedNumbers& file)
      : rotation(matrix_in<3, 3>(file, file.first_of({"rectification_matrix", "R"}))),
        projection(matrix_in<3, 4>(file, file.first_of({"projection_matrix", "P"}))) {
    const auto distortion = file.numbers(file.first_of({"distortion_coefficients", "D"}));
    const std::string model = file.word(file.first_of({"distortion_model", "camera_model"}));
    alone.left =
        camera_of(lens_named(model, distortion),
                  matrix_in<3, 3>(file, file.first_of({"camera_matrix", "K"})), distortion);
    read_size(file, alone);
  }

  cv::Matx33d rotation;
  cv::Matx34d projection;
  StereoRig alone;  ///< With its size, and it as the left camera.
};

Calibration from_ros(const std::vector<NamedNumbers>& files) {
  if (files.size() != 2) {
    throw InvalidArgument(
        "ROS has a file for each camera; name the left one's and the right one's");
  }
  RosCamera left(files[0]);
  RosCamera right(files[1]);
  // The left camera is the origin.
  if (left.projection(0, 3) != 0 && right.projection(0, 3) == 0) std::swap(left, right);
  StereoRig rig = left.alone;
  if (rig.width != right.alone.width || rig.height != right.alone.height)
    throw InvalidArgument("the cameras' frames differ in size");
  rig.right = right.alone.left;
  set_pose(rig, right.rotation.t() * left.rotation,
           right.rotation.t() * rectified_translation(left.projection, right.projection));
  keep_rectification(rig, left.rotation, left.projection, right.projection);
  return {rig, "ROS"};
}

// OpenCV has no fixed names. The first of each are those of its stereo_calib sample.
std::string opencv_name(const NamedNumbers& file, const std::vector<std::string>& stems, int view) {
  const std::vector<std::string> sides[] = {{"1", "left", "L"}, {"2", "right", "R"}};
  std::vector<std::string> names;
  for (const std::string& stem : stems) {
    for (const std::string& side : sides[view])
      names.insert(names.end(), {stem + side, side + stem});
  }
  return file.first_of(names);
}

std::string opencv_matrix_name(const NamedNumbers& file, int view) {
  return opencv_name(file, {"M", "K", "CM", "mtx", "cameraMatrix", "intrinsics"}, view);
}

Camera opencv_camera(const NamedNumbers& file, int view, std::optional<Lens> lens) {
  const auto matrix = matrix_in<3, 3>(file, opencv_matrix_name(file, view));
  const std::vector<double> distortion = file.numbers(
      opencv_name(file, {"D", "dist", "distCoeffs", "distortion", "distortionCoefficients"}, view));
  std::string model = file.word("distortion_model");
  if (file.has("fisheye_model")) model = file.number("fisheye_model") != 0 ? "fisheye" : "none";
  if (!lens && model.empty() && distortion.size() == 4 && cv::norm(distortion) > 0) {
    throw InvalidArgument(
        "4 coefficients of distortion may be a fisheye's or a pinhole's; say which with cellmat "
        "calibrate --from FILE --lens LENS");
  }
  return camera_of(lens ? *lens : lens_named(model, distortion), matrix, distortion);
}

Calibration from_opencv(const NamedNumbers& file, const CalibrationHints& hints) {
  StereoRig rig{.left = opencv_camera(file, 0, hints.lens),
                .right = opencv_camera(file, 1, hints.lens)};
  read_size(file, rig);
  const std::string turn = file.first_of({"R", "rot", "rotation", "rotation_matrix"});
  if (!file.has(turn)) throw InvalidArgument("R is missing; name the file of extrinsics too");
  cv::Matx33d rotation;
  if (file.numbers(turn).size() == 3) {
    cv::Rodrigues(vector_in(file, turn), rotation);
  } else {
    rotation = matrix_in<3, 3>(file, turn);
  }
  const cv::Vec3d translation =
      vector_in(file, file.first_of({"T", "trans", "translation", "translation_vector"}));
  if (!hints.unit && cv::norm(translation) > kLongestLikelyBaseline) {
    throw InvalidArgument(
        cv::format("the baseline is %g, which seems not to be in metres; give the metres in its "
                   "unit with cellmat calibrate --from FILE --unit METRES",
                   cv::norm(translation)));
  }
  set_pose(rig, rotation, translation * hints.unit.value_or(1));
  if (file.has("R1") && file.has("P1") && file.has("P2")) {
    keep_rectification(rig, matrix_in<3, 3>(file, "R1"), matrix_in<3, 4>(file, "P1"),
                       matrix_in<3, 4>(file, "P2"));
  }
  return {rig, "OpenCV"};
}

// `all` has what the files hold together.
Calibration from_any(const std::vector<NamedNumbers>& files, const NamedNumbers& all,
                     const CalibrationHints& hints) {
  if (all.has(opencv_matrix_name(all, 0)) || all.has(opencv_matrix_name(all, 1)))
    return from_opencv(all, hints);
  if (RosCamera::is_in(files[0])) return from_ros(files);
  if (all.has("cam0.intrinsics")) return from_kalibr(all, hints);
  if (all.has("cam0")) return from_middlebury(all);
  if (all.has("R") && all.has("T") && all.has("Q"))
    throw InvalidArgument("M1 is missing; name the file of intrinsics too");
  if (all.has(all.first_of({"P0", "P2", "P_rect_00", "P_rect_02", "row0"})))
    return from_kitti(all, hints);
  throw InvalidArgument(all.has("camera_matrix")
                            ? "it describes one camera, and not a pair"
                            : "it is no calibration of OpenCV, ROS, Kalibr, KITTI or Middlebury");
}

void refuse_idle_hints(const std::string& source, const CalibrationHints& hints) {
  if (source != "OpenCV" && (hints.unit || hints.lens)) {
    throw InvalidArgument(std::string(hints.unit ? "--unit" : "--lens") +
                          " has no effect; it applies only to OpenCV's files");
  }
  if (hints.cameras && !source.starts_with("KITTI") && !source.starts_with("Kalibr"))
    throw InvalidArgument("--cameras has no effect; it applies only to KITTI's and Kalibr's files");
}

}  // namespace

Camera camera_of(Lens lens, const cv::Matx33d& matrix, std::vector<double> distortion) {
  if (matrix(1, 0) != 0 || matrix(2, 0) != 0 || matrix(2, 1) != 0 || matrix(2, 2) != 1)
    throw InvalidArgument("a camera matrix must have the rows [fx s cx], [0 fy cy] and [0 0 1]");
  while (!distortion.empty() && distortion.back() == 0) distortion.pop_back();
  if (std::ssize(distortion) > coefficients_of(lens)) {
    throw InvalidArgument(cv::format("there are %zu coefficients of distortion; a %s lens has %d",
                                     distortion.size(), name_of(lens).data(),
                                     coefficients_of(lens)));
  }
  Camera camera{lens, matrix(0, 0), matrix(1, 1), matrix(0, 2), matrix(1, 2), matrix(0, 1)};
  std::ranges::copy(distortion, camera.distortion.begin());
  return camera;
}

void set_pose(StereoRig& rig, const cv::Matx33d& rotation, const cv::Vec3d& translation) {
  rig.rotation = as_rotation(rotation);
  rig.translation = std::to_array(translation.val);
}

Calibration read_calibration(const std::vector<std::string>& paths, const CalibrationHints& hints) {
  std::string blamed;
  try {
    std::vector<NamedNumbers> files(paths.size());
    NamedNumbers all;
    std::string names;
    for (size_t i = 0; i < paths.size(); ++i) {
      blamed = "'" + paths[i] + "'";
      names += (i > 0 ? " and " : "") + blamed;
      const std::string text = cellular::read_file(paths[i], kMostBytes);
      if (text.find("cellmat-rig") != std::string::npos) {
        if (paths.size() > 1) throw InvalidArgument("a rig file is whole, so name no other");
        refuse_idle_hints("", hints);
        return {StereoRig::from_json(text, paths[i]), "cellmat"};
      }
      files[i].parse(paths[i], text);
      all.parse(paths[i], text);
    }
    blamed = names;
    Calibration calibration = from_any(files, all, hints);
    refuse_idle_hints(calibration.source, hints);
    validate(calibration.rig);
    calibration.rig.path = paths[0];
    return calibration;
  } catch (const InvalidArgument& error) {
    throw cellular::FileError("cannot read " + blamed + ": " + error.what());
  }
}

}  // namespace cellmat
