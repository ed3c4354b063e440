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
    if (!core_ || placement != placement_) {
      core_ = Core(argument, {.backend = placement.backend,
                              .threads = static_cast<int>(placement.threads),
                              .cuda_device = placement.cuda_device});
      placement_ = placement;
      owner.set_active_backend(core_->backend());
    }
    return *core_;
  }

  /// `Settings` is an AnalysisSettings, or extends one.
  template <class Settings>
  void configure(Element& owner, const Settings& settings) {
    const auto options = settings.options_with_preset();
    place(owner, settings.placement, options).set_options(options);
  }

  void release() { core_.reset(); }

  Core& operator*() { return *core_; }
  Core* operator->() { return &*core_; }

 private:
  std::optional<Core> core_;
  Placement placement_;
};

}  // namespace cellmat
