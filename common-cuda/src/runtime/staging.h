#pragma once

#include <array>
#include <string_view>
#include <vector>

#include "runtime/arguments.h"
#include "runtime/workspace.h"

namespace cellular {

/// Checks the caller's views and gives kernels planes for them: the views themselves where the
/// executor can reach them, else copies. Such planes have no slack. `channels` is the number of T
/// in a pixel; a plane's width still counts pixels.
class Staging {
 public:
  explicit Staging(Executor& executor) : executor_(executor) {}

  /// The scope of a public call.
  class [[nodiscard]] Call {
   public:
    Call(const Call&) = delete;
    Call& operator=(const Call&) = delete;
    ~Call();

    /// Delivers the outputs. A call that ends without this is abandoned.
    void finish();

   private:
    friend class Staging;
    explicit Call(Staging& staging) : staging_(staging) {}

    Staging& staging_;
    bool is_finished_ = false;
  };

  Call begin();

  template <class T>
  Plane<const T> input(std::string_view name, View<const T> view, int channels = 1) {
    return stage(name, view, channels, Use::input);
  }

  /// A null plane for a view with no data. Any other view must have size `expected`.
  template <class T>
  Plane<T> output(std::string_view name, View<T> view, Size expected, int channels = 1) {
    if (!view) return {};
    require_same_size(name, {view.width, view.height}, "the input", expected);
    return stage(name, view, channels, Use::output);
  }

  enum class Use { input, output };

  template <class T>
  Plane<T> stage(std::string_view name, View<T> view, int channels, Use use) {
    auto* const bytes = reinterpret_cast<char*>(const_cast<std::remove_const_t<T>*>(view.data));
    const View<char> staged = stage_bytes(
        name, {bytes, view.width, view.height, view.pitch, view.memory}, sizeof(T), channels, use);
    return {reinterpret_cast<T*>(staged.data), view.width, view.height,
            staged.pitch / static_cast<ptrdiff_t>(sizeof(T))};
  }

 private:
  View<char> stage_bytes(std::string_view name, View<char> view, size_t element_bytes, int channels,
                         Use use);

  Executor& executor_;
  /// Two sets take turns, so that a frame is uploaded while kernels still read the one before.
  std::array<Workspace, 2> copies_{Workspace(executor_), Workspace(executor_)};
  int turn_ = 0;
  bool has_uploaded_ = false;
  std::vector<Transfer> deliveries_;
};

}  // namespace cellular
