#include "runtime/workspace.h"

#include <utility>

namespace cellular {

Buffer::~Buffer() {
  if (memory_ != nullptr) executor_.release(memory_);
}

void* Buffer::reserve_bytes(size_t bytes) {
  if (bytes > capacity_) {
    capacity_ = 0;
    if (memory_ != nullptr) executor_.release(std::exchange(memory_, nullptr));
    memory_ = executor_.allocate(bytes);
    capacity_ = bytes;
  }
  return memory_;
}

Buffer& Workspace::next_buffer() {
  if (used_ == buffers_.size()) buffers_.emplace_back(executor_);
  return buffers_[used_++];
}

}  // namespace cellular
