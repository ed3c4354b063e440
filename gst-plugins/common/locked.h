#pragma once

#include <mutex>

namespace cellmat {

/// A value that one thread changes while others take snapshots of it.
template <class T>
class Locked {
 public:
  T snapshot() const {
    const std::lock_guard lock(mutex_);
    return value_;
  }

  void set(T value) {
    update([&](T& held) { held = std::move(value); });
  }

  template <class Change>
  void update(const Change& change) {
    const std::lock_guard lock(mutex_);
    change(value_);
  }

 private:
  mutable std::mutex mutex_;
  T value_;
};

}  // namespace cellmat
