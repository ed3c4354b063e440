#include <exception>
#include <map>
#include <optional>
#include <utility>

#include "runtime/cuda/context.h"
#include "runtime/cuda/launch_queue.h"
#include "runtime/cuda/pinned_ring.h"
#include "runtime/cuda/status.h"
#include "runtime/cuda_executor.h"
#include "runtime/executor.h"
#include "runtime/workspace.h"

namespace cellular::cuda {
namespace {

class CudaExecutor final : public Executor, private CudaLauncher {
 public:
  explicit CudaExecutor(const Execution& execution)
      : device_(execution.cuda_device),
        multiprocessors_(attribute(cudaDevAttrMultiProcessorCount, device_)),
        shared_limit_(attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin, device_)),
        context_(choose_context(execution)),
        stream_(static_cast<cudaStream_t>(execution.cuda_stream)),
        stream_of_call_(execution.cuda_stream_of_call),
        should_stop_(execution.should_stop) {
    if (stream_ == nullptr) {
      const InContext scope(context_);
      // A blocking stream, so that it follows what the caller has queued on the default one.
      check(cudaStreamCreate(&stream_), "create a stream");
      own_stream_.reset(stream_);
    }
    queue_.emplace(stream_);
  }

  ~CudaExecutor() override {
    team_memory_.reset();
    if (!has_worked_ && !own_stream_) return;  // The caller's stream may be capturing.
    when_idle([&] {
      queue_.reset();
      traffic_.reset();
      own_stream_.reset();
    });
  }

  Backend backend() const override { return Backend::cuda; }
  Memory memory() const override { return Memory::device; }

  bool can_reach(const void* memory) const override {
    const InContext scope(context_);
    return is_reachable(memory);
  }

  void* allocate(size_t bytes) override {
    const InContext scope = enter();
    void* memory = nullptr;
    if (const cudaError_t status = cudaMalloc(&memory, bytes); status != cudaSuccess) {
      check(status, text("allocate ", ceil_div(bytes, 1 << 20), " MiB more on GPU ", device_));
    }
    // Overhanging lanes read slack that nothing writes, which initcheck would report.
    const cudaError_t status = cudaMemsetAsync(memory, 0, bytes, stream_);
    if (status != cudaSuccess) cudaFree(memory);
    check(status, "clear memory");
    is_clearing_ = true;
    return memory;
  }

  void release(void* memory) noexcept override {
    when_idle([&] { cudaFree(memory); });
  }

  void fill(void* memory, uint8_t value, size_t bytes) override {
    const InContext scope = enter();
    queue_->send();
    check(cudaMemsetAsync(memory, value, bytes, stream_), "fill memory");
  }

  void copy(const Transfer& transfer) override {
    const InContext scope = enter();
    queue_->send();
    copy_on(stream_, transfer);
  }

  void upload(const Transfer& transfer) override {
    const InContext scope = enter();
    Traffic& traffic = *traffic_;
    if (!traffic.uploads) {
      cudaStream_t stream = nullptr;
      check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "create a stream");
      traffic.uploads.reset(stream);
    }
    cudaStream_t uploads = traffic.uploads.get();
    if (!std::exchange(has_uploaded_, true)) {
      traffic.before_last_upload.hold_back(uploads);
      traffic.before_last_upload.set(stream_);
    }
    if (is_clearing_) traffic.passing.order(stream_, uploads);
    is_clearing_ = false;
    copy_on(uploads, transfer);
    traffic.passing.order(uploads, stream_);
  }

  bool runs_sequences(size_t shared_bytes) const override { return shared_bytes <= shared_limit_; }

  void begin() override {
    if (open_calls_ == 0) {
      has_uploaded_ = false;
      callers_stream_ = static_cast<cudaStream_t>(stream_of_call_ ? stream_of_call_() : nullptr);
      if (callers_stream_ != nullptr) {
        const InContext scope = enter();
        traffic_->passing.order(callers_stream_, stream_);
      }
    }
    ++open_calls_;
  }

  void finish() override {
    if (open_calls_ <= 1) {
      const InContext scope = enter();
      queue_->send();
      if (callers_stream_ != nullptr) {
        traffic_->passing.order(stream_, std::exchange(callers_stream_, nullptr));
      } else if (own_stream_) {
        wait(stream_);
      }
    }
    open_calls_ = max(open_calls_ - 1, 0);
  }

  void abandon() noexcept override {
    open_calls_ = 0;
    callers_stream_ = nullptr;
    when_idle([] {});
    unreported_ = nullptr;
  }

 private:
  /// What carries data to the stream and from it, and orders other streams with it.
  struct Traffic {
    PinnedRing ring;
    Owned<cudaStream_t> uploads;
    Marker before_last_upload;  ///< At the start of the last call that uploaded.
    Marker passing;
  };

  InContext enter() {
    has_worked_ = true;
    if (unreported_) std::rethrow_exception(std::exchange(unreported_, nullptr));
    if (const std::string ending = why_ended(); !ending.empty()) throw BackendError(ending);
    return InContext(context_);
  }

  static void wait(cudaStream_t stream) {
    check(cudaStreamSynchronize(stream), "run the queued work");
  }

  void copy_on(cudaStream_t stream, const Transfer& transfer) {
    using enum Residence;
    const Residence to = residence_of(transfer.to);
    const Residence from = residence_of(transfer.from);
    if (to == device && from == pageable) return traffic_->ring.upload(transfer, stream);
    if (to == pageable && from == device) return traffic_->ring.download(transfer, stream);
    check(cudaMemcpy2DAsync(transfer.to, transfer.to_pitch, transfer.from, transfer.from_pitch,
                            transfer.row_bytes, transfer.rows, cudaMemcpyDefault, stream),
          "copy memory");
    if (to != device || from != device) wait(stream);
  }

  // Calls `f` in the context, once no work is left that could use any memory. A failure of that
  // work is reported by the next call that may throw.
  template <class F>
  void when_idle(const F& f) noexcept {
    if (is_cuda_left_in_parent()) return;
    const auto attempt = [&](const auto& step) {
      try {
        step();
      } catch (...) {
        if (!unreported_) unreported_ = std::current_exception();
      }
    };
    attempt([&] {
      const InContext scope(context_);
      attempt([&] { queue_->send_singly(); });
      // The caller may have destroyed its stream by now. Freeing waits for the whole GPU anyway.
      attempt([&] {
        own_stream_ ? wait(stream_) : check(cudaDeviceSynchronize(), "run the queued work");
      });
      f();
    });
  }

  void run(const Launch& launch) override {
    stop_if(should_stop_);
    const InContext scope = enter();
    launch_ = &launch;
    launch.cuda(*this);
    if (open_calls_ == 0) queue_->send_singly();
  }

  const Launch& launch() const override { return *launch_; }
  int multiprocessors() const override { return multiprocessors_; }
  size_t shared_limit() const override { return shared_limit_; }

  int resident_blocks(const void* function, int threads, size_t shared_bytes) override {
    int& blocks = blocks_per_multiprocessor_[{function, shared_bytes}];
    if (blocks == 0) {
      check(cudaFuncSetAttribute(function, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                 static_cast<int>(shared_limit_)),
            "reserve shared memory");
      check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, function, threads, shared_bytes),
            "size a launch");
    }
    return max(blocks, 1) * multiprocessors_;
  }

  char* team_memory(size_t bytes) override { return team_memory_->reserve<char>(bytes); }

  void start(const CudaKernel& kernel) override { queue_->add(*launch_, kernel); }

  int device_;
  int multiprocessors_;
  size_t shared_limit_;
  CUcontext context_;
  cudaStream_t stream_;
  std::function<void*()> stream_of_call_;
  std::function<bool()> should_stop_;
  Owned<cudaStream_t> own_stream_;
  std::optional<LaunchQueue> queue_;
  std::optional<Traffic> traffic_{std::in_place};
  bool has_worked_ = false;
  int open_calls_ = 0;
  cudaStream_t callers_stream_ = nullptr;  ///< Of this call.
  bool has_uploaded_ = false;              ///< In this call.
  bool is_clearing_ = false;               ///< New memory, which an upload must wait for.
  std::exception_ptr unreported_;
  const Launch* launch_ = nullptr;
  std::map<std::pair<const void*, size_t>, int> blocks_per_multiprocessor_;
  std::optional<Buffer> team_memory_{std::in_place, *this};
};

}  // namespace
}  // namespace cellular::cuda

std::shared_ptr<cellular::Executor> cellular::make_cuda_executor(const Execution& execution) {
  return std::make_shared<cuda::CudaExecutor>(execution);
}

void cellular::beside_captures(const Execution& execution, const std::function<void()>& work) {
  const cuda::InContext scope(cuda::choose_context(execution));
  const cuda::RelaxedCapture relaxed;
  work();
}
