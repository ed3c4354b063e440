// How kernels are declared, and what executors know of them. docs/architecture.md is the guide.
//
// A kernel is a plain struct of arguments with a `Shape`, in an ordinary header. Its body is an
// overload of `run` in an -inl.h file, which the build compiles once for each lane layer.
//
// A kernel that ptxas would make spill says how many registers a thread may have, as `kRegisters`.
#pragma once

#include "runtime/portable.h"

namespace cellular {

/// The lanes of a warp, and so the side of a cell.
inline constexpr int kLanes = 32;

/// The extent of a launch: pixels for Strips, else items or teams.
struct Grid {
  int width = 1;
  int height = 1;
  int layers = 1;

  bool operator==(const Grid&) const = default;
};

/// Shape: `run(kernel, Strip<Widest>)` handles a run of neighbouring pixels of one row, one in each
/// lane. A strip has as many lanes as fill a CPU's register with `Widest`, and on a GPU 4 or 32, so
/// its result must not depend on their number.
template <class Widest>
struct Strips {
  using Lane = Widest;
};

/// Shape: `run(kernel, Item)` is scalar code for one item. `Cost` is roughly its time in
/// nanoseconds on a CPU, from which the host executor judges whether threads are worth waking.
template <int Cost = 10>
struct Items {
  static constexpr int kCost = Cost;
};

/// Shape: `run(kernel, Team, Scratch&)` handles one cell or tile in phases. On a GPU a team is a
/// block of `Warps` warps and Scratch is shared memory. A kernel that needs more has a member
/// `arena_bytes()`. Both start with arbitrary contents. If it also has `kTakesSpareMemory` and
/// `kRegisters`, its Scratch is followed by whatever shared memory would otherwise lie idle.
template <class TeamScratch, int Warps>
struct Teams {
  using Scratch = TeamScratch;
  static constexpr int kWarps = Warps;
};

/// For a team that needs none.
struct NoScratch {};

template <class K>
concept StripKernel = requires {
  typename K::Shape::Lane;
};
template <class K>
concept TeamKernel = requires {
  typename K::Shape::Scratch;
};

/// Scratch and arenas start on a multiple of this many bytes.
inline constexpr size_t kAlignment = 128;

/// Some of a launch, for one CPU thread. Units are numbered in raster order: they are rows for
/// Strips, else items or teams.
struct HostShare {
  const void* kernel;
  Grid grid;
  int64_t begin;
  int64_t end;
  void* scratch;
  void* arena;
  int spare_bytes = 0;
};

class CudaLauncher;
class Executor;

/// X(name) for each of the host's lane layers. Those of one processor run from the slowest to the
/// fastest.
#define CELLULAR_SIMD_LAYERS(X) X(plain) X(sse4) X(avx2) X(avx512) X(neon)

// The compiled forms of a kernel, which CELLULAR_KERNEL instantiates. Those that a build leaves out
// are null.
#define CELLULAR_OPTIONAL_FORM(layer, parameter)                  \
  namespace layer {                                               \
  template <class K>                                              \
  [[gnu::weak, gnu::visibility("hidden")]] void enter(parameter); \
  }
#define CELLULAR_HOST_FORM(layer) CELLULAR_OPTIONAL_FORM(layer, const HostShare& share)
CELLULAR_SIMD_LAYERS(CELLULAR_HOST_FORM)
CELLULAR_HOST_FORM(checked)
CELLULAR_OPTIONAL_FORM(warp, CudaLauncher& launcher)
#undef CELLULAR_HOST_FORM
#undef CELLULAR_OPTIONAL_FORM

/// The host's lane layers.
#define CELLULAR_LISTED(layer) layer,
enum class Simd { CELLULAR_SIMD_LAYERS(CELLULAR_LISTED) count };
#undef CELLULAR_LISTED

/// A kernel with its type erased.
struct Launch {
  using HostForm = void (*)(const HostShare&);

  const void* kernel = nullptr;
  size_t kernel_bytes = 0;
  const char* name = nullptr;  ///< Mangled.
  Grid grid;
  bool has_strips = false;
  int64_t unit_cost = 0;  ///< Roughly, in nanoseconds.
  size_t scratch_bytes = 0;
  size_t arena_bytes = 0;
  Array<HostForm, static_cast<int>(Simd::count)> host{};
  HostForm checked = nullptr;
  void (*cuda)(CudaLauncher&) = nullptr;
  /// Only for a Sequence, which has no form but CUDA's: launches its steps one by one.
  void (*replay)(const void* kernel, Executor& executor) = nullptr;

  /// As HostShare counts them.
  int64_t units() const {
    return int64_t{grid.height} * grid.layers * (has_strips ? 1 : grid.width);
  }
};

/// The second argument of every CUDA kernel. The first is the struct that was launched.
struct CudaLayout {
  Grid grid;
  /// For teams: each resident block has `team_bytes` of `memory`, which start with its arena.
  char* memory = nullptr;
  size_t team_bytes = 0;
  size_t arena_bytes = 0;
  int spare_bytes = 0;

  bool operator==(const CudaLayout&) const = default;
};

/// A launch, in CUDA's terms.
struct CudaKernel {
  const void* function = nullptr;
  Grid blocks;
  Grid threads;
  size_t shared_bytes = 0;
  CudaLayout layout;
  bool is_cooperative = false;  ///< Whether its blocks wait for one another.

  bool operator==(const CudaKernel&) const = default;
};

/// What a kernel's CUDA form needs from the executor. It keeps CUDA's host API, and the checking of
/// its results, out of the kernels' translation units.
class CudaLauncher {
 public:
  virtual const Launch& launch() const = 0;
  virtual int multiprocessors() const = 0;
  /// The most shared memory that a block can have.
  virtual size_t shared_limit() const = 0;
  /// How many blocks of `function` the device can hold at once.
  virtual int resident_blocks(const void* function, int threads, size_t shared_bytes) = 0;
  /// Device memory for the teams of this launch.
  virtual char* team_memory(size_t bytes) = 0;
  virtual void start(const CudaKernel& kernel) = 0;

 protected:
  ~CudaLauncher() = default;
};

}  // namespace cellular
