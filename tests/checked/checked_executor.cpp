#include "checked/checked_executor.h"

#include <sys/mman.h>

#include <algorithm>
#include <cstring>
#include <numeric>
#include <vector>

#include "runtime/arguments.h"
#include "runtime/host_executor.h"
#include "runtime/workspace.h"
#include "support/kernel_name.h"

namespace cellular::testing {
namespace {

constexpr size_t kCapacity = size_t{1} << 30;  // Address space only.
constexpr size_t kGap = 4096;                  // Unallocated bytes around each block.

thread_local CheckedExecutor* running = nullptr;

template <class T>
T* reserve_address_space(int protection) {
  void* memory = mmap(nullptr, kCapacity * sizeof(T), protection,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (memory == MAP_FAILED) throw std::bad_alloc();
  return static_cast<T*>(memory);
}

}  // namespace

// Opens the memory for a scope.
class CheckedExecutor::Unlocked {
 public:
  explicit Unlocked(CheckedExecutor& executor) : memory_(executor.memory_) {
    mprotect(memory_, kCapacity, PROT_READ | PROT_WRITE);
  }
  Unlocked(const Unlocked&) = delete;
  Unlocked& operator=(const Unlocked&) = delete;
  ~Unlocked() { mprotect(memory_, kCapacity, PROT_NONE); }

 private:
  char* memory_;
};

CheckedExecutor::CheckedExecutor(std::uint32_t seed)
    : random_(seed),
      memory_(reserve_address_space<char>(PROT_NONE)),
      histories_(reserve_address_space<AccessTracker::History>(PROT_READ | PROT_WRITE)),
      allocated_(reserve_address_space<bool>(PROT_READ | PROT_WRITE)) {}

CheckedExecutor::~CheckedExecutor() {
  munmap(memory_, kCapacity);
  munmap(histories_, kCapacity * sizeof(AccessTracker::History));
  munmap(allocated_, kCapacity);
}

void CheckedExecutor::poison(char* memory, size_t bytes) {
  for (size_t i = 0; i < bytes; i += sizeof(uint64_t)) {
    const uint64_t noise = random_();
    std::memcpy(memory + i, &noise, std::min(sizeof noise, bytes - i));
  }
}

void* CheckedExecutor::allocate(size_t bytes) {
  const size_t start = round_up(used_ + kGap, kAlignment);
  if (start + bytes + kGap > kCapacity) throw std::bad_alloc();
  used_ = start + bytes;
  std::fill_n(allocated_ + start, bytes, true);
  blocks_[memory_ + start] = bytes;
  const Unlocked unlocked(*this);
  poison(memory_ + start, bytes);
  return memory_ + start;
}

void CheckedExecutor::release(void* memory) noexcept {
  std::fill_n(allocated_ + (static_cast<char*>(memory) - memory_), blocks_.extract(memory).mapped(),
              false);
}

void CheckedExecutor::fill(void* memory, uint8_t value, size_t bytes) {
  const Unlocked unlocked(*this);
  std::memset(memory, value, bytes);
}

void CheckedExecutor::copy(const Transfer& transfer) {
  const Unlocked unlocked(*this);
  copy_rows(transfer);
}

void CheckedExecutor::run(const Launch& launch) {
  std::vector<int64_t> order(launch.units());
  std::iota(order.begin(), order.end(), 0);
  std::shuffle(order.begin(), order.end(), random_);

  // Two blocks, so that running off the end of either is seen.
  Buffer scratch_buffer(*this);
  Buffer arena_buffer(*this);
  const size_t used_before = used_;
  const size_t spare_bytes = random_() % 2 * (random_() % (launch.arena_bytes / 2 + 1));
  const size_t scratch_bytes = launch.scratch_bytes + spare_bytes;
  char* const scratch = scratch_buffer.reserve<char>(scratch_bytes);
  char* const arena = arena_buffer.reserve<char>(launch.arena_bytes);
  used_ = used_before;  // Only these are reused: every page in use makes unlocking slower.
  const auto renew = [&](char* memory, size_t bytes) {
    if (bytes == 0) return;
    poison(memory, bytes);
    std::fill_n(histories_ + (memory - memory_), bytes, AccessTracker::History{});
  };

  const Unlocked unlocked(*this);
  running = this;
  launch_ = &launch;
  tracker_.begin_launch(launch.scratch_bytes > 0);
  for (const int64_t unit : order) {
    renew(scratch, scratch_bytes);
    renew(arena, launch.arena_bytes);
    launch.checked({launch.kernel, launch.grid, unit, unit + 1, scratch, arena,
                    static_cast<int>(spare_bytes)});
  }
}

void CheckedExecutor::access(const void* address, size_t bytes, AccessTracker::Kind kind,
                             int lane) {
  const size_t first = reinterpret_cast<uintptr_t>(address) - reinterpret_cast<uintptr_t>(memory_);
  if (first > kCapacity - bytes) fail("an access to host memory");
  if (bytes <= 4 && first % bytes != 0) fail("a misaligned access");
  for (size_t at = first; at < first + bytes; ++at) {
    if (!allocated_[at]) fail("an access out of bounds");
    if (const char* fault = tracker_.access(histories_[at], kind, lane)) fail(fault);
  }
}

int CheckedExecutor::shuffling_step(int count) {
  auto step = static_cast<int>(random_() % std::max(count, 1)) + 1;
  while (count > 0 && std::gcd(step, count) != 1) ++step;
  return step;
}

void CheckedExecutor::fail(const char* fault) const {
  throw KernelFault(text(fault, " in ", kernel_name(*launch_)));
}

}  // namespace cellular::testing

namespace cellular::check_hooks {

using testing::running;
using Kind = testing::AccessTracker::Kind;

void begin(Scope scope) { running->begin_scope(scope); }
void read(const void* address, size_t bytes, int lane) {
  running->access(address, bytes, Kind::read, lane);
}
void write(const void* address, size_t bytes, int lane) {
  running->access(address, bytes, Kind::write, lane);
}
void atomic(const void* address, size_t bytes) {
  running->access(address, bytes, Kind::atomic, kEveryLane);
}
int shuffling_step(int count) { return running->shuffling_step(count); }

}  // namespace cellular::check_hooks
