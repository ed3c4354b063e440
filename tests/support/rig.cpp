#include "support/rig.h"

namespace cellular::testing {

Rig::Rig(std::shared_ptr<Executor> executor, Memory memory)
    : executor_(std::move(executor)), memory_(memory), device_blocks_(*executor_) {}

void* Rig::poisoned(ptrdiff_t bytes) {
  constexpr uint8_t kPoison = 0xA5;
  if (memory_ == Memory::host) return host_blocks_.emplace_back(bytes, kPoison).data();
  auto* const block = device_blocks_.array<uint8_t>(bytes);
  executor_->fill(block, kPoison, bytes);
  return block;
}

std::vector<uint8_t> Rig::results() {
  std::vector<uint8_t> all;
  for (const Block& block : outputs_) {
    all.resize(all.size() + block.bytes);
    executor_->copy(all.data() + all.size() - block.bytes, block.data, block.bytes);
  }
  return all;
}

}  // namespace cellular::testing
