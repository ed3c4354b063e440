// `cellmat train`, and `cellmat observe`, which does its first half.
#include <filesystem>
#include <map>

#include "cellular/files.h"
#include "commands/material.h"
#include "commands/options.h"
#include "files/outputs.h"
#include "report/results.h"

namespace cellmat {
namespace {

using cellular::InvalidArgument, cellular::StackObservations, cellular::StackWindow;

constexpr size_t kMaxMaskBytes = 1 << 20;

// A name or a drawing, or else a file with a drawing.
StackWindow find_window(const std::string& name_or_file) {
  try {
    return StackWindow::named(name_or_file);
  } catch (const InvalidArgument&) {
    const std::filesystem::path path = name_or_file;
    std::error_code unknown;
    if (path.extension() != ".txt" && !std::filesystem::exists(path, unknown)) throw;
  }
  try {
    return StackWindow::drawn(cellular::read_file(name_or_file, kMaxMaskBytes));
  } catch (const InvalidArgument& error) {
    throw InvalidArgument("cannot use '" + name_or_file + "': " + error.what());
  }
}

StackObservations load_observations(const std::string& path) try {
  return StackObservations::load(path);
} catch (const cellular::FileError& error) {
  const std::string cause = error.what();
  if (!cause.ends_with("is not a stack observation file") && !std::filesystem::is_directory(path))
    throw;
  throw cellular::FileError(cause +
                            " (images and videos need --noise MODEL, or --pair CLEAN NOISY)");
}

// These are for solving, which `observe` leaves to `train`.
const std::set<std::string> kSolving{"symmetry", "stages", "solver", "tolerance", "iterations"};

template <Content kResult>
class TrainingRequest {
 public:
  explicit TrainingRequest(CLI::App& command)
      : command_(command),
        flags_(command, cellular::Capability::training,
               kResult == Content::filter ? std::set<std::string>() : kSolving) {
    CLI::Option* const inputs = command.add_option(
        "INPUT", inputs_, "With --noise: clean images, folders or videos. Else: observation files");
    command.add_option("--pair", material_.pairs, "Two images, folders or videos; may be repeated")
        ->type_name("CLEAN NOISY")
        ->allow_extra_args(false);
    command
        .add_option("--noise", material_.noises,
                    "impulse:P, salt-pepper:P, gaussian:SIGMA or poisson:GAIN, or a sum of those "
                    "with +; may be repeated")
        ->allow_extra_args(false)
        ->needs(inputs);
    command.add_option("--seed", material_.seed, "The seed of the noise")->capture_default_str();
    command
        .add_option("--frames", material_.frames, "The most frames to take of each video; 0 is all")
        ->check(CLI::Range(0, INT32_MAX).description(""))
        ->capture_default_str();
    command
        .add_option("-o,--output", output,
                    kResult == Content::filter ? "The filter file to write"
                                               : "The observation file to write")
        ->required();
    command
        .add_option(
            "--window", window_,
            "WxH, diamond13 or round21; across frames, WxHxFRAMES, ball7 or ball19; a drawing "
            "such as .x./xxx/.x., or a file with one")
        ->capture_default_str();
    command.add_option("--after", after_, "A filter to add stages to: a file, or a built-in one");
    if (kResult != Content::filter) return;
    add_json(command, json);
    command
        .add_option("--noisy", material_.noisy,
                    "A video or a folder of frames, to learn a camera with no clean footage; may "
                    "be repeated")
        ->type_name("CLIP")
        ->allow_extra_args(false)
        ->excludes(inputs)
        ->excludes("--pair");
    camera_flags_.emplace(command, cellular::Capability::denoiser,
                          std::set<std::string>{"preset", "strength"});
  }

  bool has_only_noisy() const { return !material_.noisy.empty(); }

  /// Of the noisy videos; or of the pairs, after `loaded_trainer`, if those have a camera's noise.
  /// Impulses leave most values as they were.
  std::optional<cellular::CameraTraining> learn_camera(
      const std::optional<cellular::StackFilter>& stages) {
    constexpr double kLeastNoisyShare = 0.6;
    if (!stages) {
      refuse_flags(command_,
                   {"--window", "--after", "--seed", "--loss", "--gate", "--symmetry", "--stages",
                    "--solver", "--tolerance", "--iterations", "--depth", "--high-bits",
                    "--limited-range", "--chroma", "--filtered-channels"},
                   "with --noisy");
      Outputs outputs({});
      outputs.protect(material_.noisy);
      outputs.add(output, {kResult});
    } else if (!material_.noises.empty() || !inputs_.empty() || stages->is_temporal() ||
               noisy_share_ < kLeastNoisyShare) {
      refuse_flags(command_, {"--bayer"}, "unless a camera is learnt");
      return std::nullopt;
    }
    const cellular::DenoiserOptions options = camera_flags_->values().denoiser;
    cellular::Execution execution = flags_.values().execution;
    if (stages) execution.backend = cellular::Backend::cpu;
    cellular::CameraTrainer trainer(options, execution);
    add_material(trainer, material_);
    std::cerr << "learning the camera\n";
    return trainer.train(stages);
  }

  /// Checks that the output can be written, and loads all the inputs.
  cellular::StackTrainer loaded_trainer(std::function<void(const std::string&)> progress) {
    if (material_.pairs.empty() && inputs_.empty()) {
      throw CLI::RequiredError(
          std::string(kResult == Content::filter ? "--noisy CLIP, " : "") +
          "--pair CLEAN NOISY, --noise MODEL with clean images, or an observation file");
    }
    if (!material_.noises.empty()) material_.clean = std::exchange(inputs_, {});
    if (material_.noises.empty()) refuse_flags(command_, {"--seed"}, "without --noise");
    if (material_.pairs.empty() && material_.noises.empty()) {
      refuse_flags(command_, {"--depth", "--frames", "--limited-range", "--filtered-channels"},
                   "on observation files; give it to observe");
    }
    values_ = flags_.values();
    values_.training.progress = std::move(progress);
    material_.format = values_.samples;
    Outputs outputs({window_});
    outputs.protect(material_.clean);
    for (const auto& [clean, noisy] : material_.pairs) outputs.protect({clean, noisy});
    // A sum may replace one of its parts, unless it drops some of that one's gates.
    if (values_.training.gate) outputs.protect(inputs_);
    outputs.add(output, {kResult});

    std::optional<cellular::StackTrainer> trainer;
    for (const std::string& path : inputs_) {
      const StackObservations observations = load_observations(path);
      if (!trainer) trainer = empty_trainer(&observations);
      try {
        if (!trainer->add(observations))
          warn("'" + path + "' repeats observations that come before it; they count once");
      } catch (const InvalidArgument& error) {
        throw InvalidArgument("cannot use '" + path + "': " + error.what());
      }
    }
    if (!trainer) trainer = empty_trainer(nullptr);
    const std::vector<cellular::StackSample>& samples = trainer->window().samples;
    noisy_share_ = add_material(*trainer, material_);
    if (noisy_share_ == 0 && inputs_.empty() && kResult == Content::filter &&
        std::ranges::count(samples, cellular::StackSample{}) > 0) {
      throw InvalidArgument(
          "the target lies inside the window: every noisy image equals its clean one, so there is "
          "nothing to learn");
    }
    return std::move(*trainer);
  }

  std::string output;
  bool json = false;

 private:
  // What the command line leaves unsaid is taken from the first observations.
  cellular::StackTrainer empty_trainer(const StackObservations* first) {
    cellular::StackTrainingOptions options = values_.training;
    const auto inherits = [&](const char* flag) { return first && command_.count(flag) == 0; };
    if (inherits("--loss")) options.loss = first->loss();
    if (inherits("--after")) options.after = first->after();
    if (command_.count("--after") > 0) options.after = find_filter(after_);
    for (const std::string& noise : material_.noises) options.notes.emplace_back("noise", noise);
    if (!material_.noises.empty())
      options.notes.emplace_back("seed", std::to_string(material_.seed));
    return cellular::StackTrainer(inherits("--window") ? first->window() : find_window(window_),
                                  options, values_.execution);
  }

  const CLI::App& command_;
  CoreFlags flags_;
  std::optional<CoreFlags> camera_flags_;
  double noisy_share_ = 0;
  cellular::OptionValues values_;
  std::vector<std::string> inputs_;
  Material material_;
  std::string window_ = cellular::kDefaultStackWindow;
  std::string after_;
};

// What the record says of each stage that this run trained.
Json proofs_of(const cellular::StackFilter& filter, int trained_stages) {
  const std::map<std::string, std::string> record(filter.record().rbegin(), filter.record().rend());
  Json proofs = Json::array();
  for (int stage = filter.stages() - trained_stages; stage < filter.stages(); ++stage) {
    const std::string prefix = "stage" + std::to_string(stage + 1) + '.';
    Json proof{{"stage", stage + 1},
               {"window", name_of(filter.window(stage))},
               {"gate", name_of(filter.gate(stage))},
               {"symmetry", record.at(prefix + "symmetry")}};
    for (const char* key : {"error", "gain", "bound", "iterations"}) {
      if (record.contains(prefix + key)) proof[key] = std::stoll(record.at(prefix + key));
    }
    proof["gap_percent"] = std::stod(record.at(prefix + "gap"));
    proofs.push_back(proof);
  }
  return proofs;
}

void print_proof(const Json& proof, double tolerance) {
  const auto word = [&](const char* key) { return proof[key].get<std::string>(); };
  const auto gap = proof["gap_percent"].get<double>();
  std::cout << "Stage " << proof["stage"] << " has window " << word("window") << ", gate "
            << word("gate") << " and symmetry " << word("symmetry") << ".\n  ";
  if (gap == 0) {
    std::cout << "It is optimal";
  } else if (std::isinf(gap)) {
    std::cout << "Its gap to the optimum is unbounded";
  } else {
    std::cout << "Its error is within " << gap << "% of the optimum";
  }
  if (proof.contains("iterations"))
    std::cout << " after " << proof["iterations"] << " iteration(s)";
  std::cout << ": it gains " << proof["gain"] << ", and no filter can gain more than "
            << proof["bound"] << ".\n";
  // The gap was rounded up to a thousandth.
  if (gap >= 100 * tolerance + 0.001) std::cout << "  More --iterations would narrow the gap.\n";
}

Json json_of(const cellular::CameraTraining& camera) {
  Json json{{"stuck_pixels", camera.stuck_pixels},
            {"noise", camera.noise},
            {"held_out_frames", camera.held_out_frames}};
  if (camera.held_out_frames > 0) {
    json["psnr"] = {
        {"noisy", camera.noisy}, {"untrained", camera.untrained}, {"trained", camera.trained}};
  }
  return json;
}

void print_camera(const cellular::CameraTraining& camera, bool has_clean) {
  std::cout << cv::format("The camera has %d stuck pixel(s), and noise with a deviation of %.3g.\n",
                          camera.stuck_pixels, camera.noise);
  if (camera.held_out_frames == 0) return;
  std::cout << "The denoiser's PSNR on " << camera.held_out_frames << " held-out frame(s)"
            << (has_clean
                    ? ""
                    : ", against the frame after each. That frame's noise\ncounts as error, "
                      "so the true scores are higher and farther apart. Stuck pixels are left out")
            << cv::format(":\nnoisy     %8.2f dB\nuntrained %8.2f dB\ntrained   %8.2f dB\n",
                          camera.noisy, camera.untrained, camera.trained);
}

void train(TrainingRequest<Content::filter>& request) {
  if (request.has_only_noisy()) {
    const cellular::CameraTraining camera = request.learn_camera({}).value();
    save_whole(request.output, [&] { camera.filter.save(request.output); });
    return request.json ? print(Json{{"camera", json_of(camera)}}) : print_camera(camera, false);
  }
  const char* pass = "trial";
  cellular::StackTrainer trainer = request.loaded_trainer(
      [&](const std::string& step) { std::cerr << pass << ", " << step << '\n'; });
  const cellular::HeldOutScores held_out = trainer.evaluate();
  pass = "final";
  const cellular::StackFilter filter = trainer.train();
  const std::optional<cellular::CameraTraining> camera = request.learn_camera(filter);
  save_whole(request.output, [&] { (camera ? camera->filter : filter).save(request.output); });

  const Json proofs = proofs_of(filter, trainer.options().stages);
  Scores scores{{"noisy", held_out.noisy},
                {"median3x3", held_out.median3x3},
                {"median5x5", held_out.median5x5},
                {"trained", held_out.trained}};
  if (held_out.pixels == 0) scores.clear();
  if (request.json) {
    Json json{{"stages", proofs},
              {"held_out_pixels", held_out.pixels},
              {"scores", json_by_method(scores)}};
    if (camera) json["camera"] = json_of(*camera);
    return print(json);
  }
  for (const Json& proof : proofs) print_proof(proof, trainer.options().tolerance);
  if (scores.empty()) {
    std::cout << "The images are too small to hold any rows out, so there are no scores.\n";
  } else {
    std::cout << "On " << held_out.pixels << " held-out pixels:\n";
  }
  print(scores);
  if (camera) print_camera(*camera, true);
}

void observe(TrainingRequest<Content::observations>& request) {
  const auto progress = [](const std::string& step) { std::cerr << step << '\n'; };
  const cellular::StackObservations observations = request.loaded_trainer(progress).observe();
  save_whole(request.output, [&] { observations.save(request.output); });
}

}  // namespace

void add_train(CLI::App& program) {
  add_command<TrainingRequest<Content::filter>>(
      program, "train", "Learn a camera's noise, or the best stack filter for some noise", train);
}

void add_observe(CLI::App& program) {
  add_command<TrainingRequest<Content::observations>>(
      program, "observe",
      "Reduce a shard of the training images to a file that train can add to others", observe);
}

}  // namespace cellmat
