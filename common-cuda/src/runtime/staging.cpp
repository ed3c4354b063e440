#include "runtime/staging.h"

namespace cellular {

void Staging::begin() {
  copies_.rewind();
  deliveries_.clear();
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

  Executor& executor = copies_.executor();
  if (view.memory == executor.memory()) return view;
  if (view.memory == Memory::device) {
    reject(name, " is in device memory, which the cpu backend cannot use");
  }

  const auto pitch = static_cast<ptrdiff_t>(round_up(row_bytes, kAlignment));
  char* const copy = copies_.array<char>(pitch * view.height);
  if (use == Use::input) {
    executor.copy({copy, pitch, view.data, view.pitch, row_bytes, view.height});
  } else {
    deliveries_.push_back({view.data, view.pitch, copy, pitch, row_bytes, view.height});
  }
  return {copy, view.width, view.height, pitch, Memory::device};
}

void Staging::finish() {
  for (const Transfer& delivery : deliveries_) copies_.executor().copy(delivery);
  copies_.executor().finish();
}

}  // namespace cellular
