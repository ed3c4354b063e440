#include <opencv2/imgproc.hpp>

#include "cellular/files.h"
#include "commands/options.h"
#include "files/outputs.h"
#include "files/tour_files.h"
#include "report/results.h"

namespace cellmat {
namespace {

using cellular::TourMetric;

struct TourRequest {
  explicit TourRequest(CLI::App& command) : flags(command, cellular::Capability::tour) {
    command.add_option("INSTANCE", input, "A TSPLIB file, or a list of x and y")->required();
    command.add_option("-o,--output", output, "The tour, in TSPLIB's format")->required();
    command
        .add_option("--angles", angles,
                    "For geo: whether 50.30 is decimal degrees, or 50 degrees 30 minutes")
        ->check(CLI::IsMember({"decimal", "minutes"}));
    command.add_option("--picture", picture, "An image of the tour");
    CLI::Option* const truth_option =
        command.add_option("--truth", truth, "The best tour, to print the excess over");
    command.add_option("--optimum", optimum, "The best tour's length, to print the excess over")
        ->check(positive())
        ->excludes(truth_option);
    add_json(command, json);
  }

  CoreFlags flags;
  std::string input;
  std::string output;
  std::string picture;
  std::string truth;
  std::string angles;
  std::optional<double> optimum;
  bool json = false;
};

// To the core's form, which is TSPLIB's: the latitude first, in degrees and minutes.
void convert_angles(Instance& instance, const TourRequest& request) {
  bool has_fractions = false;
  bool has_no_minutes = false;
  for (cellular::City& city : instance.cities) {
    if (instance.is_x_longitude) std::swap(city.x, city.y);
    for (const double angle : {city.x, city.y}) {
      const double minutes = 100 * std::abs(angle - std::trunc(angle));
      has_fractions = has_fractions || minutes > 0;
      has_no_minutes =
          has_no_minutes || minutes > 59.99 || std::abs(minutes - std::round(minutes)) > 1e-6;
    }
  }
  const std::string choice =
      "say --angles decimal, or --angles minutes if 50.30 is 50 degrees 30 minutes";
  if (request.angles.empty() && instance.is_tsplib) {
    if (has_no_minutes) {
      warn("'" + request.input +
           "' looks like decimal degrees, but TSPLIB's GEO has minutes, and is read so; " + choice);
    }
    return;
  }
  if (request.angles.empty() && has_fractions && !has_no_minutes) {
    throw cellular::InvalidArgument("'" + request.input +
                                    "' may have decimal degrees or minutes; " + choice);
  }
  if (request.angles == "minutes") return;
  for (cellular::City& city : instance.cities) {
    for (double* angle : {&city.x, &city.y}) *angle -= 0.4 * (*angle - std::trunc(*angle));
  }
}

// With y, or north, upwards.
cv::Mat3b draw_tour(const Instance& instance, const std::vector<int>& order) {
  std::vector<cv::Point2d> places;
  for (const int city : order) {
    const auto [x, y] = instance.cities[city];
    const auto degrees = [](double angle) { return angle + (angle - std::trunc(angle)) * 2 / 3; };
    places.push_back(instance.metric == TourMetric::geo ? cv::Point2d(degrees(y), -degrees(x))
                                                        : cv::Point2d(x, -y));
  }
  cv::Point2d low = places.front();
  cv::Point2d high = low;
  for (const cv::Point2d& at : places) {
    low = {std::min(low.x, at.x), std::min(low.y, at.y)};
    high = {std::max(high.x, at.x), std::max(high.y, at.y)};
  }
  constexpr int kMargin = 16;
  constexpr int kBits = 4;  // Of the fraction in a line's ends.
  const double side = std::clamp(14 * std::sqrt(places.size()), 800.0, 4096.0);
  const double longest = std::max({high.x - low.x, high.y - low.y, DBL_MIN});
  const auto scaled = [&](cv::Point2d at) {
    return (at - low) / longest * side + cv::Point2d(kMargin, kMargin);
  };
  std::vector<cv::Point> corners;
  corners.reserve(places.size());
  for (const cv::Point2d& at : places) corners.emplace_back(scaled(at) * (1 << kBits));

  cv::Mat3b picture(cv::Size(cv::Point(scaled(high))) + cv::Size(kMargin, kMargin),
                    {255, 255, 255});
  cv::polylines(picture, corners, true, {170, 90, 20}, 1, cv::LINE_AA, kBits);
  const int radius = (places.size() < 2000 ? 2 : 1) << kBits;
  for (const cv::Point& at : corners)
    cv::circle(picture, at, radius, {30, 30, 190}, cv::FILLED, cv::LINE_AA, kBits);
  return picture;
}

void report(const Instance& instance, double length, std::optional<double> optimum, bool as_json) {
  Json json{{"name", instance.name},
            {"cities", instance.cities.size()},
            {"metric", name_of(instance.metric)},
            {"length", length}};
  std::string text = cv::format("cities   %zu\nlength   %s\n", instance.cities.size(),
                                length_as_text(length).c_str());
  if (optimum) {
    const double excess = length == *optimum ? 0 : 100 * (length / *optimum - 1);
    json.update({{"optimum", *optimum}, {"excess", excess}});
    text += cv::format("optimum  %s\nexcess   %.2f %%\n", length_as_text(*optimum).c_str(), excess);
  }
  as_json ? print(json) : void(std::cout << text);
}

void solve(const TourRequest& request) {
  Outputs outputs({request.input, request.truth});
  Output& tour = outputs.add(request.output, {Content::tour});
  Output& picture = outputs.add(request.picture, {.type = CV_8UC3});
  Instance instance =
      parse_instance(request.input, cellular::read_file(request.input, kMaxTourFileBytes));
  const cellular::OptionValues values =
      request.flags.values({{"metric", std::string(name_of(instance.metric))}});
  instance.metric = values.tour.metric;
  if (instance.metric == TourMetric::geo) {
    convert_angles(instance, request);
  } else if (!request.angles.empty()) {
    throw cellular::InvalidArgument("--angles has no effect without --metric geo");
  }
  const auto length_of = [&](const std::vector<int>& order) {
    return tour_length(instance.cities, order, instance.metric);
  };
  std::optional<double> optimum = request.optimum;
  if (!request.truth.empty()) {
    optimum = length_of(
        parse_tour(request.truth, cellular::read_file(request.truth, kMaxTourFileBytes), instance));
  }

  cellular::TourSolver solver(values.tour, values.execution);
  const std::vector<int> order =
      naming_file(request.input, [&] { return solver.solve(instance.cities); });
  tour.put(encode_tour(instance, order));
  if (picture) picture.put(draw_tour(instance, order));
  outputs.write();
  outputs.finish();
  report(instance, length_of(order), optimum, request.json);
}

}  // namespace

void add_tour(CLI::App& program) {
  add_command<TourRequest>(program, "tour", "Find a short round trip through cities", solve);
}

}  // namespace cellmat
