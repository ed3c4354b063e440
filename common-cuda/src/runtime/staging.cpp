#include "runtime/staging.h"

namespace cellular {

Staging::Call Staging::begin() {
  if (std::exchange(has_uploaded_, false)) turn_ = 1 - turn_;
  copies_[turn_].rewind();
  deliveries_.clear();
  executor_.begin();
  return Call(*this);
}

View<char> Staging::stage_bytes(std::string_view name, View<char> view, size_t element_bytes,
                                int channels, Use use) {
  require_size(name, {view.width, view.height});
  if (!view) reject(name, " has no data");
  const size_t row_bytes = element_bytes * channels * view.width;
  if (view.pitch < static_cast<ptrdiff_t>(row_bytes)) {
    reject(name, " has a pitch of ", view.pitch, " bytes; its rows need ", row_bytes);
  }
  if (view.pitch % element_bytes != 0 ||
      reinterpret_cast<uintptr_t>(view.data) % element_bytes != 0) {
    reject(name, " is misaligned; its address and pitch must be multiples of ", element_bytes);
  }

  if (view.memory == executor_.memory()) {
    if (executor_.can_reach(view.data)) return view;
    reject(name,
           " is said to be in device memory, but this GPU cannot reach it; it is on the host, "
           "on another GPU than that of cuda_device_id, or in another context");
  }
  if (view.memory == Memory::device) {
    reject(name, " is in device memory, which the cpu backend cannot use");
  }

  const auto pitch = static_cast<ptrdiff_t>(round_up(row_bytes, kAlignment));
  char* const copy = copies_[turn_].array<char>(pitch * view.height);
  if (use == Use::input) {
    has_uploaded_ = true;
    executor_.upload({copy, pitch, view.data, view.pitch, row_bytes, view.height});
  } else {
    deliveries_.push_back({view.data, view.pitch, copy, pitch, row_bytes, view.height});
  }
  return {copy, view.width, view.height, pitch, Memory::device};
}

void Staging::Call::finish() {
  Executor& executor = staging_.executor_;
  for (const Transfer& delivery : staging_.deliveries_) executor.copy(delivery);
  executor.finish();
  is_finished_ = true;
}

Staging::Call::~Call() {
  if (!is_finished_) staging_.executor_.abandon();
}

}  // namespace cellular
