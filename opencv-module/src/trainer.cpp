#include "stack_filter.hpp"

namespace cv::cellmat {
namespace {

constexpr const char* kWindow = "window";
constexpr const char* kNotes = "notes";
constexpr const char* kAfter = "after";
constexpr const char* kNoFilter = "none";

// What is under `key`, as a string or as bytes, or else `absent`.
String readText(const FileNode& parent, const char* key, const String& absent) {
  if (!parent.isMap() || parent[key].empty()) return absent;
  if (!parent[key].isMap()) return parent[key].string();
  const Mat bytes = parent[key].mat();
  return {bytes.datastart, bytes.dataend};
}

class StackFilterTrainerImpl final : public WithSamples<StackFilterTrainer> {
 public:
  explicit StackFilterTrainerImpl(cellular::StackWindow window)
      : WithSamples(cellular::Capability::training, "cellmat_StackFilterTrainer"),
        window_(std::move(window)) {}

  void add(InputArray clean, InputArray noisy) override {
    const Input cleanInput = samplesOf("clean", clean);
    const Input noisyInput = samplesOf("noisy", noisy);
    const Mat& cleanMat = cleanInput.mat();
    const Mat& noisyMat = noisyInput.mat();
    if (noisyMat.type() != cleanMat.type()) {
      CV_Error_(Error::StsUnmatchedFormats,
                ("noisy is %s but clean is %s; they must have the same type",
                 typeToString(noisyMat.type()).c_str(), typeToString(cleanMat.type()).c_str()));
    }
    withSampleType(cleanMat, [&]<class T>(T /*sample*/) {
      trainer().add(cleanInput.view<const T>(), noisyInput.view<const T>(), formatOf(cleanMat));
    });
    hasPairs_ = true;
  }

  Ptr<StackFilter> train() override {
    return guarded([&] {
      settings_.requireEffective();
      trainer().set_options(options());
      const auto filter = makePtr<StackFilterImpl>(trainer().train());
      filter->adopt(settings_);
      return filter;
    });
  }

  void clear() override {
    trainer_.reset();
    hasPairs_ = false;
  }

  String getWindow() const override { return spelling_of(window_); }

  CELLMAT_OPTION(int, Stages, "stages")
  CELLMAT_OPTION(int, Loss, "loss")
  CELLMAT_OPTION(String, Gate, "gate")
  CELLMAT_OPTION(int, Symmetry, "symmetry")
  CELLMAT_OPTION(int, Solver, "solver")
  CELLMAT_OPTION(double, Tolerance, "tolerance")
  CELLMAT_OPTION(int, Iterations, "iterations")

  void setNotes(const String& notes) override { notes_ = notes; }
  String getNotes() const override { return notes_; }

  void setAfter(const Ptr<StackFilter>& after) override {
    const auto* const filter = dynamic_cast<const StackFilterImpl*>(after.get());
    if (after && filter == nullptr) {
      CV_Error(Error::StsBadArg, "after must be from create, fromFile or train");
    }
    after_ = filter ? std::optional(filter->filter()) : std::nullopt;
  }
  Ptr<StackFilter> getAfter() const override {
    return after_ ? makePtr<StackFilterImpl>(*after_) : nullptr;
  }

  void setProgress(const Progress& progress) override { progress_ = progress; }
  Progress getProgress() const override { return progress_; }

  void write(FileStorage& storage) const override {
    WithSamples::write(storage);
    storage.write(kWindow, getWindow());
    // As bytes: OpenCV takes text that starts and ends with a quote for quoted already.
    storage << kNotes << Mat(std::vector<uchar>(notes_.begin(), notes_.end()), true);
    after_ ? writeFilter(storage, kAfter, *after_) : storage.write(kAfter, String(kNoFilter));
  }

  void read(const FileNode& node) override {
    const cellular::StackWindow window =
        guarded([&] { return cellular::StackWindow::named(readText(node, kWindow, getWindow())); });
    if (hasPairs_ && window != window_) {
      CV_Error_(Error::StsBadArg, ("window is %s, but pairs were added for %s; call clear first",
                                   spelling_of(window).c_str(), getWindow().c_str()));
    }
    const String notes = readText(node, kNotes, notes_);
    const bool hasNoFilter = readText(node, kAfter, "") == kNoFilter;
    const auto after = hasNoFilter ? std::nullopt : readFilter(node, kAfter);
    settings_.read(node, {kWindow, kNotes, kAfter});
    window_ = window;
    notes_ = notes;
    if (after || hasNoFilter) after_ = after;
  }

 private:
  cellular::StackTrainingOptions options() const {
    cellular::StackTrainingOptions options = settings_.values().training;
    if (!notes_.empty()) options.notes = {{kNotes, notes_}};
    options.progress = progress_;
    options.after = after_;
    return options;
  }

  // It keeps the pairs in its backend's memory, so it stays once it has any.
  cellular::StackTrainer& trainer() {
    if (!hasPairs_) trainer_.emplace(window_, options(), settings_.execution());
    return trainer_.value();
  }

  cellular::StackWindow window_;
  String notes_;
  std::optional<cellular::StackFilter> after_;
  Progress progress_;
  std::optional<cellular::StackTrainer> trainer_;
  bool hasPairs_ = false;
};

}  // namespace

Ptr<StackFilterTrainer> StackFilterTrainer::create(const String& window) {
  return guarded(
      [&] { return makePtr<StackFilterTrainerImpl>(cellular::StackWindow::named(window)); });
}

}  // namespace cv::cellmat
