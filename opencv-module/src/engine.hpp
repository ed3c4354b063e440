// What the classes share: their settings, and the life of the core's object.
#pragma once

#include <memory>
#include <tuple>

#include "errors.hpp"
#include "opencv2/cellmat.hpp"
#include "settings.hpp"

/// Implements setName and getName with the core's `option`.
#define CELLMAT_OPTION(Type, Name, option)                                         \
  void set##Name(Parameter<Type> value) override {                                 \
    this->settings_.set(option, Stored<Type>(value), "set" #Name);                 \
  }                                                                                \
  Type get##Name() const override {                                                \
    return static_cast<Type>(std::get<Stored<Type>>(this->settings_.get(option))); \
  }

namespace cv::cellmat {

template <class T>
using Parameter = std::conditional_t<std::is_class_v<T>, const T&, T>;
/// As a cellular::OptionValue holds a T.
template <class T>
using Stored = std::conditional_t<std::is_same_v<T, int>, int64_t,
                                  std::conditional_t<std::is_same_v<T, float>, double, T>>;

/// The part of `Interface` that every class implements alike.
template <class Interface>
class WithSettings : public Interface {
 public:
  CELLMAT_OPTION(int, Backend, "backend")
  CELLMAT_OPTION(int, CudaDeviceId, "cuda_device_id")
  void setCudaStream(void* stream) override { settings_.stream = stream; }
  void* getCudaStream() const override { return settings_.stream; }

  String getDefaultName() const override { return settings_.name(); }
  void write(FileStorage& storage) const override {
    this->writeFormat(storage);
    settings_.write(storage);
  }
  void read(const FileNode& node) override { settings_.read(node, {}); }

 protected:
  WithSettings(cellular::Capability capability, const char* name) : settings_(capability, name) {}

  Settings settings_;
};

/// One of the core's objects. It is made when it is first needed, so that create() followed by
/// setBackend(BACKEND_CPU) never wakes a GPU, and made again when the work is to run elsewhere.
template <class Core>
class Engine {
 public:
  /// `first` is the constructor's first argument. May throw the core's errors.
  template <class First>
  const std::shared_ptr<Core>& core(const First& first, const Settings& settings) {
    settings.requireEffective();
    const cellular::Execution& wanted = settings.values().execution;
    const Place place{wanted.backend, wanted.cuda_device, settings.stream};
    if (!core_ || place != place_) core_ = std::make_shared<Core>(first, settings.execution());
    place_ = place;
    if constexpr (requires { core_->set_options(first); }) core_->set_options(first);
    return core_;
  }

  /// Null until it is needed.
  Core* existingCore() const { return core_.get(); }

  void forgetLastFrame() {
    if (core_) core_->reset();
  }
  void discard() { core_.reset(); }

 private:
  using Place = std::tuple<cellular::Backend, int, void*>;

  std::shared_ptr<Core> core_;
  Place place_;
};

}  // namespace cv::cellmat
