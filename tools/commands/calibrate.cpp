#include "calibration/fitting.h"
#include "cellular/error.h"
#include "commands/options.h"
#include "files/calibration_files.h"
#include "files/outputs.h"
#include "files/stereo_footage.h"
#include "report/results.h"

namespace cellmat {
namespace {

using cellular::InvalidArgument;

// Of a video. Neighbouring frames are alike, and looking for a board is slow.
constexpr size_t kMostFramesSearched = 200;
// Beyond these, a calibration draws a warning. The first is in thousandths of the width.
constexpr double kDoubtfulError = 1;
constexpr double kDoubtfulCoverage = 0.3;
constexpr size_t kDoubtfulPairs = 8;

struct CalibrateRequest {
  explicit CalibrateRequest(CLI::App& app) : command(app) {
    app.add_option("-o,--output", output, "The rig file to write, in JSON")->required();
    app.add_option("--lens", lens, "By default a pinhole, unless a fisheye fits clearly better")
        ->check(CLI::IsMember({"pinhole", "rational", "fisheye"}));
    add_json(app, json);

    app.option_defaults()->group("From views of a board");
    app.add_option("--left", left, "The left camera's images, folders or videos");
    CLI::Option* const right_option =
        app.add_option("--right", right, "The right camera's, in the same order");
    app.add_option("--packing", packing, "How --left holds both views, if there is no --right")
        ->check(CLI::IsMember(kPackings))
        ->excludes(right_option);
    app.add_option("--board", board,
                   "A chessboard's inner corners, or a ChArUco board's squares, across and down")
        ->type_name("9x6");
    app.add_option("--square", square, "The side of a square, in metres")->check(positive());
    app.add_option("--marker", marker, "The side of a ChArUco board's marker, in metres")
        ->check(positive());

    app.option_defaults()->group("From another program's calibration");
    app.add_option("--from", from, "Files of OpenCV, ROS, Kalibr, KITTI or Middlebury");
    app.add_option("--size", size, "The size of the frames, if the files do not give it")
        ->type_name("WxH");
    app.add_option("--unit", hints.unit, "OpenCV: the metres in a unit of T, such as 0.001")
        ->check(positive());
    app.add_option("--cameras", hints.cameras, "KITTI and Kalibr: the left and the right camera")
        ->delimiter(',')
        ->type_name("L,R")
        ->check(CLI::Range(0, 99));
  }

  std::optional<cellular::Lens> chosen_lens() const {
    using enum cellular::Lens;
    for (const cellular::Lens each : {pinhole, rational, fisheye}) {
      if (lens == name_of(each)) return each;
    }
    return std::nullopt;
  }

  const CLI::App& command;
  std::string output;
  std::string lens;
  bool json = false;
  std::vector<std::string> left;
  std::vector<std::string> right;
  std::string packing;
  std::string board;
  double square = 0;
  double marker = 0;
  std::vector<std::string> from;
  std::string size;
  CalibrationHints hints;
};

cv::Size two_sides(const std::string& flag, const std::string& word, int least, int most) {
  std::istringstream stream(word);
  cv::Size size;
  char between = 0;
  stream >> size.width >> between >> size.height;
  if (!stream || !stream.eof() || std::tolower(between) != 'x' ||
      std::min(size.width, size.height) < least || std::max(size.width, size.height) > most) {
    throw InvalidArgument(
        cv::format("%s is '%s'; it must be two numbers from %d to %d, with an x "
                   "between",
                   flag.c_str(), word.c_str(), least, most));
  }
  return size;
}

Board board_of(const CalibrateRequest& request) {
  // No board is larger. Whoever gives more has given millimetres.
  constexpr double kLargestSquare = 0.9;
  constexpr int kMostCorners = 100;
  if (request.board.empty() || request.square == 0)
    throw CLI::RequiredError(request.board.empty() ? "--board" : "--square");
  if (request.square > kLargestSquare)
    throw InvalidArgument(cv::format("--square is %g; it must be in metres", request.square));
  if (request.marker >= request.square)
    throw InvalidArgument("--marker must be less than --square");
  return {two_sides("--board", request.board, request.marker > 0 ? 4 : 3, kMostCorners),
          request.square, request.marker};
}

/// Collects the board's corners from the inputs.
struct BoardSearch {
  void search(StereoFootage& footage, size_t expected_in_all) {
    const bool is_video = footage.left().kind() == Footage::Kind::video;
    const size_t step = is_video ? footage.left().expected_frames() / kMostFramesSearched + 1 : 1;
    for (size_t i = 0; const auto pair = footage.next(); ++i) {
      if (i % step == 0) look_at(pair->first, pair->second, is_video);
      progress.step(expected_in_all);
    }
  }

  void look_at(const Frame& left, const Frame& right, bool is_video) {
    BoardView view{left.path + (is_video ? cv::format(" frame %zu", left.number) : ""), {}, {}};
    const std::string obstacle = finder.find(left.pixels, right.pixels, view);
    if (!obstacle.empty()) return left_out.push_back({view.name, obstacle});
    if (views.empty()) first = left;
    require_same_size(first, left.path, left.pixels);
    views.push_back(view);
  }

  BoardFinder finder;
  Progress progress{};
  Frame first{};  ///< That shows the board.
  std::vector<BoardView> views{};
  std::vector<LeftOut> left_out{};
};

void warn_of_doubts(const FittedRig& fit) {
  if (fit.error() > kDoubtfulError * std::max(fit.rig.width / 1000., 1.))
    warn("the error is large; use a flat board, hold it still, or try another --lens");
  if (fit.views.size() < kDoubtfulPairs)
    warn(cv::format("only %zu pairs were used; 15 give a more exact rig", fit.views.size()));
  if (fit.coverage() < kDoubtfulCoverage)
    warn("the board stayed in a small part of the frame; depth elsewhere may be wrong");
}

cellular::StereoRig from_boards(const CalibrateRequest& request, Json& findings) {
  refuse_flags(request.command, {"--size", "--unit", "--cameras"}, "without --from");
  if (request.left.empty()) throw CLI::RequiredError("--left, or --from,");
  if (request.packing.empty() && request.right.size() != request.left.size()) {
    throw InvalidArgument(cv::format("--left names %zu input(s), but --right names %zu",
                                     request.left.size(), request.right.size()));
  }
  const Board board = board_of(request);
  BoardSearch search{BoardFinder(board)};
  for (size_t i = 0; i < request.left.size(); ++i) {
    StereoFootage footage(
        Footage(request.left[i]),
        request.right.empty() ? std::nullopt : std::optional<Footage>(request.right[i]),
        request.packing);
    search.search(footage, request.left.size() * footage.left().expected_frames());
  }
  search.progress.end();
  if (search.views.empty()) {
    throw InvalidArgument("no pair shows a board of " + request.board +
                          (board.marker > 0
                               ? " in both views; count its squares, across and then down"
                               : " in both views; count its inner corners, not its squares, or for "
                                 "a ChArUco board give --marker"));
  }
  const FittedRig fit =
      fit_rig(search.views, search.first.pixels.size(), request.chosen_lens(), search.left_out);
  warn_of_doubts(fit);
  findings = {{"error", fit.error()}, {"coverage", fit.coverage()}, {"left_out", Json::array()}};
  for (size_t i = 0; i < fit.views.size(); ++i)
    findings["used"].push_back({{"pair", fit.views[i].name}, {"error", fit.errors[i]}});
  for (const auto& [name, reason] : search.left_out)
    findings["left_out"].push_back({{"pair", name}, {"reason", reason}});
  return fit.rig;
}

cellular::StereoRig from_files(const CalibrateRequest& request, Json& findings) {
  refuse_flags(request.command,
               {"--left", "--right", "--packing", "--board", "--square", "--marker"},
               "with --from");
  CalibrationHints hints = request.hints;
  hints.lens = request.chosen_lens();
  if (!request.size.empty())
    hints.frames = two_sides("--size", request.size, 1, cellular::kMaxImageSide);
  auto [rig, source] = read_calibration(request.from, hints);
  findings = {{"source", source}};
  if (hints.frames.empty()) return rig;
  if (rig.width == 0)
    std::tie(rig.width, rig.height) = std::pair(hints.frames.width, hints.frames.height);
  return rig.fitted_to(hints.frames.width, hints.frames.height);
}

void print_calibration(const Json& found) {
  const auto line = [](const char* label, const std::string& value) {
    std::cout << cv::format("%-14s", label) << printable(value) << '\n';
  };
  const auto number = [&](const char* key) { return found[key].get<double>(); };
  if (found.contains("source")) line("read", found["source"]);
  if (found.contains("used")) {
    line("pairs",
         cv::format("%zu used, %zu left out", found["used"].size(), found["left_out"].size()));
    line("error", cv::format("%.2f pixels", number("error")));
    line("coverage", cv::format("%.0f%% of the frame", 100 * number("coverage")));
  }
  line("frames", found.contains("width") ? cv::format("%gx%g", number("width"), number("height"))
                                         : "of a size that is not known; --size gives it");
  line("lens", found["lens"]);
  line("focal length", cv::format("%.1f pixels", number("focal")));
  line("baseline", cv::format("%.4f m", number("baseline")));
  constexpr size_t kMostListed = 20;
  const Json left_out = found.value("left_out", Json::array());
  for (size_t i = 0; i < std::min(left_out.size(), kMostListed); ++i) {
    line("left out",
         left_out[i]["pair"].get<std::string>() + ": " + left_out[i]["reason"].get<std::string>());
  }
  if (left_out.size() > kMostListed)
    line("left out", cv::format("%zu more, which --json lists", left_out.size() - kMostListed));
}

void calibrate(const CalibrateRequest& request) {
  Outputs outputs(request.from);
  Output& file = outputs.add(request.output, {.content = Content::rig, .extension = ".json"});
  Json findings;
  cellular::StereoRig rig =
      request.from.empty() ? from_boards(request, findings) : from_files(request, findings);
  if (rig.width > 0) {
    rig = rig.fitted_to(rig.width, rig.height);
    findings.update({{"width", rig.width}, {"height", rig.height}});
  }
  file.put(rig.json());
  outputs.write();
  outputs.finish();
  findings.update({{"lens", name_of(rig.left.lens)},
                   {"focal", rig.rectified ? rig.rectified->focal : rig.left.fx},
                   {"baseline", cv::norm(rig.translation)}});
  request.json ? print(findings) : print_calibration(findings);
}

}  // namespace

void add_calibrate(CLI::App& program) {
  add_command<CalibrateRequest>(program, "calibrate",
                                "Make a stereo camera's rig file, from a board or another file",
                                calibrate);
}

}  // namespace cellmat
