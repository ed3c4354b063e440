#include "cellular/stack_filter.h"

#include "cellular/stack_training.h"
#include "engine.hpp"
#include "result.hpp"
#include "views.hpp"

namespace cv::cellmat {
namespace {

using Training = cellular::StackTrainingOptions;

// The trainer's enumerations are the core's, so a cast converts them.
static_assert(StackFilterTrainer::LOSS_MAE == static_cast<int>(cellular::StackLoss::mae) &&
              StackFilterTrainer::LOSS_MSE == static_cast<int>(cellular::StackLoss::mse));
static_assert(StackFilterTrainer::SYMMETRY_AUTO ==
                  static_cast<int>(cellular::StackSymmetry::automatic) &&
              StackFilterTrainer::SYMMETRY_NONE ==
                  static_cast<int>(cellular::StackSymmetry::none) &&
              StackFilterTrainer::SYMMETRY_GEOMETRIC ==
                  static_cast<int>(cellular::StackSymmetry::geometric) &&
              StackFilterTrainer::SYMMETRY_FULL == static_cast<int>(cellular::StackSymmetry::full));

static_assert(StackFilterTrainer::SOLVER_EXACT == static_cast<int>(cellular::StackSolver::exact) &&
              StackFilterTrainer::SOLVER_ITERATIVE ==
                  static_cast<int>(cellular::StackSolver::iterative));

constexpr const char* kAutomaticGate = "auto";
constexpr int kDefaultDepth = cellular::SampleFormat().depth;

int checkedDepth(int bits) {
  if (bits < 8 || bits > 16) {
    CV_Error_(Error::StsOutOfRange, ("depth is %d; it must be from 8 to 16 bits", bits));
  }
  return bits;
}

Mat samplesOf(const char* name, InputArray array) {
  Mat mat = array.getMat();
  requirePlane(name, mat);
  if (mat.depth() != CV_8U && mat.depth() != CV_16U) {
    CV_Error_(Error::StsUnsupportedFormat,
              ("%s is %s; it must be CV_8U or CV_16U", name, typeToString(mat.type()).c_str()));
  }
  return mat;
}

class StackFilterImpl final : public StackFilter {
 public:
  explicit StackFilterImpl(const cellular::StackFilter& filter) : engine_(filter) {}

  void toFile(const String& path) const override {
    guarded([&] { engine_.options().save(path); });
  }

  void apply(InputArray src, OutputArray dst) override {
    const Mat input = samplesOf("src", src);
    const Result result("dst", dst, input.size(), input.type());
    guarded([&] {
      input.depth() == CV_8U ? filter<uint8_t>(input, result.mat())
                             : filter<uint16_t>(input, result.mat());
    });
    result.deliver();
  }

  void setDepth(int bits) override { depth_ = checkedDepth(bits); }
  int getDepth() const override { return depth_; }

  void setBackend(int backend) override { engine_.setBackend(backend); }
  int getBackend() const override { return engine_.backend(); }

 private:
  template <class T>
  void filter(const Mat& input, const Mat& output) {
    engine_.core()->apply(viewOf<const T>(input), viewOf<T>(output),
                          {.channels = input.channels(), .depth = depth_});
  }

  Engine<cellular::StackDenoiser, cellular::StackFilter> engine_;
  int depth_ = kDefaultDepth;
};

class StackFilterTrainerImpl final : public StackFilterTrainer {
 public:
  explicit StackFilterTrainerImpl(const cellular::StackWindow& window)
      : trainer_(window, {}, executionOn(BACKEND_CPU)) {}

  void add(InputArray clean, InputArray noisy) override {
    const Mat cleanMat = samplesOf("clean", clean);
    const Mat noisyMat = samplesOf("noisy", noisy);
    if (noisyMat.type() != cleanMat.type()) {
      CV_Error_(Error::StsUnmatchedFormats,
                ("noisy is %s but clean is %s; they must have the same type",
                 typeToString(noisyMat.type()).c_str(), typeToString(cleanMat.type()).c_str()));
    }
    guarded([&] {
      cleanMat.depth() == CV_8U ? addPair<uint8_t>(cleanMat, noisyMat)
                                : addPair<uint16_t>(cleanMat, noisyMat);
    });
  }

  Ptr<StackFilter> train() override {
    const auto filter = makePtr<StackFilterImpl>(guarded([&] { return trainer_.train(); }));
    if (backend_ != filter->getBackend()) filter->setBackend(backend_);
    filter->setDepth(depth_);
    return filter;
  }

  void setStages(int value) override { set(&Training::stages, value); }
  int getStages() const override { return trainer_.options().stages; }

  void setLoss(int value) override {
    set(&Training::loss, static_cast<cellular::StackLoss>(value));
  }
  int getLoss() const override { return static_cast<int>(trainer_.options().loss); }

  void setSymmetry(int value) override {
    set(&Training::symmetry, static_cast<cellular::StackSymmetry>(value));
  }
  int getSymmetry() const override { return static_cast<int>(trainer_.options().symmetry); }

  void setSolver(int value) override {
    set(&Training::solver, static_cast<cellular::StackSolver>(value));
  }
  int getSolver() const override { return static_cast<int>(trainer_.options().solver); }

  void setDepth(int bits) override { depth_ = checkedDepth(bits); }
  int getDepth() const override { return depth_; }

  void setGate(const String& name) override {
    std::optional<cellular::StackGate> gate;
    if (name != kAutomaticGate) gate = guarded([&] { return cellular::StackGate::named(name); });
    set(&Training::gate, gate);
  }
  String getGate() const override {
    const auto& gate = trainer_.options().gate;
    return gate ? name_of(*gate) : kAutomaticGate;
  }

  void setBackend(int backend) override {
    // A backend that a filter would refuse is refused now, and not after the training.
    StackFilter::create()->setBackend(backend);
    backend_ = backend;
  }
  int getBackend() const override { return backend_; }

 private:
  template <class T>
  void addPair(const Mat& clean, const Mat& noisy) {
    trainer_.add(viewOf<const T>(clean), viewOf<const T>(noisy),
                 {.channels = clean.channels(), .depth = depth_});
  }

  template <class T>
  void set(T Training::*option, const T& value, const char* function = __builtin_FUNCTION()) {
    Training changed = trainer_.options();
    changed.*option = value;
    guarded([&] { trainer_.set_options(changed); }, function);
  }

  cellular::StackTrainer trainer_;
  int backend_ = BACKEND_AUTO;
  int depth_ = kDefaultDepth;
};

}  // namespace

Ptr<StackFilter> StackFilter::create(const String& builtIn) {
  return guarded(
      [&] { return makePtr<StackFilterImpl>(cellular::StackFilter::built_in(builtIn)); });
}

Ptr<StackFilter> StackFilter::fromFile(const String& path) {
  return guarded([&] { return makePtr<StackFilterImpl>(cellular::StackFilter::load(path)); });
}

Ptr<StackFilterTrainer> StackFilterTrainer::create(const String& window) {
  return guarded(
      [&] { return makePtr<StackFilterTrainerImpl>(cellular::StackWindow::named(window)); });
}

}  // namespace cv::cellmat
