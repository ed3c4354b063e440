#pragma once

#include <optional>

#include "common/element.h"
#include "common/settings.h"

namespace cellmat {

/// An element's core object. Its Execution is fixed for life, so a new placement replaces it.
template <class Core>
class Engine {
 public:
  /// Makes the object from `argument`, unless there is one with this placement already.
  template <class Argument>
  Core& place(Element& owner, const Placement& placement, const Argument& argument) {
    const Gpu gpu = owner.sharing().gpu_for_work(placement.backend, placement.cuda_device);
    if (!core_ || placement != placement_ || gpu != gpu_) {
      const auto log = [&](cellular::LogLevel level, const std::string& message) {
        GST_CAT_LEVEL_LOG(owner.category(),
                          level == cellular::LogLevel::warning ? GST_LEVEL_WARNING : GST_LEVEL_INFO,
                          owner.element(), "%s", message.c_str());
      };
      core_ = Core(argument, {.backend = placement.backend,
                              .threads = static_cast<int>(placement.threads),
                              .cuda_device = placement.cuda_device,
                              .cuda_stream = gpu.stream_handle(),
                              .cuda_context = gpu.context_handle(),
                              .log = log,
                              .should_stop = [&owner] { return owner.should_stop(); }});
      placement_ = placement;
      gpu_ = gpu;
      owner.set_active_backend(core_->backend());
      owner.sharing().work_on(core_->backend() == cellular::Backend::cuda ? gpu : Gpu());
    }
    return *core_;
  }

  /// `Settings` is an AnalysisSettings, or extends one.
  template <class Settings>
  void configure(Element& owner, const Settings& settings) {
    const auto options = settings.options_with_preset();
    place(owner, settings.placement, options).set_options(options);
  }

  void release() {
    core_.reset();
    gpu_ = {};
  }

  Core& operator*() { return *core_; }
  Core* operator->() { return &*core_; }

 private:
  Gpu gpu_;  ///< It outlives the core object.
  std::optional<Core> core_;
  Placement placement_;
};

}  // namespace cellmat
