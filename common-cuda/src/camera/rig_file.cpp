// The rig file, which docs/rig-file.md specifies.
#include <algorithm>
#include <nlohmann/json.hpp>
#include <span>

#include "cellular/camera.h"
#include "cellular/files.h"
#include "runtime/arguments.h"

namespace cellular {
namespace {

using Json = nlohmann::json;

constexpr const char* kFormat = "cellmat-rig";
constexpr int kVersion = 1;
constexpr size_t kMostBytes = 1 << 20;

/// An object in the file, which knows its name for the errors.
class Section {
 public:
  Section(const Json& json, std::string prefix) : json_(json), prefix_(std::move(prefix)) {}

  bool has(const char* key) const { return json_.contains(key); }

  Section section(const char* key) const {
    if (!at(key).is_object()) reject(prefix_, key, " must be an object");
    return {at(key), prefix_ + key + '.'};
  }

  double number(const char* key) const {
    if (!at(key).is_number()) reject(prefix_, key, " must be a number");
    return at(key).get<double>();
  }

  int whole_number(const char* key) const {
    const double value = number(key);
    if (!(value >= 0 && value <= INT32_MAX) || value != static_cast<int>(value))
      reject(prefix_, key, " is ", value, "; it must be a whole number");
    return static_cast<int>(value);
  }

  void read(const char* key, std::span<double> numbers) const {
    const Json& list = at(key);
    if (!list.is_array() || list.size() != numbers.size() ||
        !std::ranges::all_of(list, &Json::is_number))
      reject(prefix_, key, " must be a list of ", numbers.size(), " numbers");
    for (size_t i = 0; i < numbers.size(); ++i) numbers[i] = list[i].get<double>();
  }

  Lens lens() const {
    for (const Lens each : {Lens::pinhole, Lens::rational, Lens::fisheye}) {
      if (at("lens") == std::string(name_of(each))) return each;
    }
    reject(prefix_, "lens must be pinhole, rational or fisheye");
  }

 private:
  const Json& at(const char* key) const {
    if (!has(key)) reject(prefix_, key, " is missing");
    return json_.at(key);
  }

  const Json& json_;
  std::string prefix_;
};

Camera camera_in(const Section& section) {
  Camera camera{section.lens(),       section.number("fx"),
                section.number("fy"), section.number("cx"),
                section.number("cy"), section.has("skew") ? section.number("skew") : 0};
  section.read("distortion", std::span(camera.distortion).first(coefficients_of(camera.lens)));
  return camera;
}

StereoRig rig_in(const Section& file) {
  if (const int version = file.whole_number("version"); version != kVersion)
    reject("it has version ", version, ", and this cellmat reads version ", kVersion);
  StereoRig rig{.left = camera_in(file.section("left")), .right = camera_in(file.section("right"))};
  if (file.has("width") || file.has("height")) {
    rig.width = file.whole_number("width");
    rig.height = file.whole_number("height");
  }
  file.read("rotation", rig.rotation);
  file.read("translation", rig.translation);
  if (file.has("rectified")) {
    const Section ideal = file.section("rectified");
    rig.rectified = {ideal.number("focal"), ideal.number("cx"), ideal.number("cy"),
                     ideal.number("offset")};
    ideal.read("rotation", rig.rectified->rotation);
  }
  validate(rig);
  return rig;
}

// As few digits as give it back exactly.
std::string written(double number) { return Json(number).dump(); }

std::string written(std::span<const double> numbers) {
  std::vector<std::string> words;
  for (const double number : numbers) words.push_back(written(number));
  return '[' + listed(words) + ']';
}

// An object with a member on each line.
std::string written(const std::vector<std::pair<const char*, std::string>>& members,
                    const std::string& indent) {
  std::string lines;
  for (const auto& [key, value] : members)
    lines += text(lines.empty() ? "{\n" : ",\n", indent, "  \"", key, "\": ", value);
  return text(lines, '\n', indent, '}');
}

std::string written(const Camera& camera) {
  return written(
      {{"lens", text('"', name_of(camera.lens), '"')},
       {"fx", written(camera.fx)},
       {"fy", written(camera.fy)},
       {"cx", written(camera.cx)},
       {"cy", written(camera.cy)},
       {"skew", written(camera.skew)},
       {"distortion", written(std::span(camera.distortion).first(coefficients_of(camera.lens)))}},
      "  ");
}

}  // namespace

StereoRig StereoRig::load(const std::string& path) {
  return from_json(read_file(path, kMostBytes), path);
}

StereoRig StereoRig::from_json(std::string_view json, const std::string& path) try {
  if (json.find(kFormat) == std::string_view::npos) {
    reject("it is not a rig file in UTF-8; cellmat calibrate --from makes one from another ",
           "program's calibration");
  }
  const Json file = Json::parse(json);
  if (!file.contains("format") || file["format"] != kFormat) reject("format must be ", kFormat);
  StereoRig rig = rig_in({file, ""});
  rig.path = path;
  return rig;
} catch (const InvalidArgument& error) {
  throw FileError(text("cannot read '", path, "': ", error.what()));
} catch (const Json::exception& error) {
  // Without the library's own number for the error.
  const std::string_view cause = error.what();
  throw FileError(text("cannot read '", path, "': ", cause.substr(cause.find(' ') + 1)));
}

std::string StereoRig::json() const {
  validate(*this);
  std::vector<std::pair<const char*, std::string>> members{{"format", text('"', kFormat, '"')},
                                                           {"version", text(kVersion)}};
  if (width > 0) members.insert(members.end(), {{"width", text(width)}, {"height", text(height)}});
  members.insert(members.end(), {{"left", written(left)},
                                 {"right", written(right)},
                                 {"rotation", written(rotation)},
                                 {"translation", written(translation)}});
  if (rectified) {
    members.emplace_back("rectified", written({{"focal", written(rectified->focal)},
                                               {"cx", written(rectified->cx)},
                                               {"cy", written(rectified->cy)},
                                               {"offset", written(rectified->offset)},
                                               {"rotation", written(rectified->rotation)}},
                                              "  "));
  }
  return written(members, "") + '\n';
}

}  // namespace cellular
