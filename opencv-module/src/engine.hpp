// What the classes share: the translation of presets and backends, and the core object's life.
#pragma once

#include <memory>
#include <utility>

#include "cellular/execution.h"
#include "cellular/preset.h"
#include "errors.hpp"
#include "opencv2/cellmat.hpp"

namespace cv::cellmat {

cellular::Preset presetOf(int preset);

/// On `backend`, with OpenCV's threads.
cellular::Execution executionOn(int backend);

/// One of the core's objects, with its options and its backend. The object is made when it is first
/// needed, so that create() followed by setBackend(BACKEND_CPU) never wakes a GPU.
template <class Core, class Options>
class Engine {
 public:
  explicit Engine(Options options = {}) : options_(std::move(options)) {}

  const Options& options() const { return options_; }
  int backend() const { return backend_; }

  /// Changes one option, or raises and changes nothing.
  template <class T>
  void set(T Options::*option, T value, const char* function = __builtin_FUNCTION()) {
    Options changed = options_;
    changed.*option = value;
    guarded([&] { core_ ? core_->set_options(changed) : validate(changed); }, function);
    options_ = changed;
  }

  void setBackend(int backend) {
    core_ = guarded([&] { return make(backend); });
    backend_ = backend;
  }

  /// May throw the core's errors.
  const std::shared_ptr<Core>& core() {
    if (!core_) core_ = make(backend_);
    return core_;
  }

  /// Null until it is needed.
  Core* existingCore() const { return core_.get(); }

  void freeMemory() { core_.reset(); }

 private:
  std::shared_ptr<Core> make(int backend) const {
    return std::make_shared<Core>(options_, executionOn(backend));
  }

  Options options_;
  int backend_ = BACKEND_AUTO;
  std::shared_ptr<Core> core_;
};

/// The part of `Interface` that every class with presets implements alike.
template <class Interface, class Core, class Options>
class WithPresets : public Interface {
 public:
  void setPreset(int preset) final {
    engine_.set(&Options::effort, guarded([&] { return effortOf(presetOf(preset)); }));
    preset_ = preset;
  }
  int getPreset() const final { return preset_; }

  void setBackend(int backend) final { engine_.setBackend(backend); }
  int getBackend() const final { return engine_.backend(); }

 protected:
  using Effort = decltype(Options::effort);

  virtual Effort effortOf(cellular::Preset preset) const { return Effort::of(preset); }

  Engine<Core, Options> engine_;

 private:
  int preset_ = PRESET_BALANCED;
};

}  // namespace cv::cellmat
