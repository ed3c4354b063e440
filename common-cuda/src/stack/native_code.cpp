#include "stack/program.h"

#include <asmjit/x86.h>

#include <cstddef>
#include <cstdio>

namespace cellular {
namespace {

namespace x86 = asmjit::x86;
namespace Inst = x86::Inst;
using Run = NativeCode::Run;

/// The instructions for lanes of one size.
struct Instructions {
  asmjit::InstId min, max, subtract, subtract_saturated, broadcast, equal, blend, compare;
};
constexpr Instructions kByteInstructions{
    Inst::kIdVpminub,      Inst::kIdVpmaxub,  Inst::kIdVpsubb,    Inst::kIdVpsubusb,
    Inst::kIdVpbroadcastb, Inst::kIdVpcmpeqb, Inst::kIdVpblendmb, Inst::kIdVpcmpub};
constexpr Instructions kWordInstructions{
    Inst::kIdVpminuw,      Inst::kIdVpmaxuw,  Inst::kIdVpsubw,    Inst::kIdVpsubusw,
    Inst::kIdVpbroadcastw, Inst::kIdVpcmpeqw, Inst::kIdVpblendmw, Inst::kIdVpcmpuw};

// Intel's cores do a 512-bit min or max on one port only, and a comparison and a blend on another.
// Sending every third that way keeps both busy.
constexpr int kBlendPeriod = 3;

/// Writes the function `void(const Run*)`. asmjit assigns the registers.
class Emitter {
 public:
  Emitter(asmjit::CodeHolder& code, const StackStage& stage, int value_bytes, Simd simd)
      : cc_(&code),
        stage_(stage),
        window_rows_(NativeCode::rows_of(stage.window)),
        value_bytes_(value_bytes),
        is_wide_(simd == Simd::avx512),
        blends_(is_wide_ && asmjit::CpuInfo::host().isVendor("INTEL")),
        use_(value_bytes == 1 ? kByteInstructions : kWordInstructions) {}

  bool emit(const MinMaxProgram& program) {
    asmjit::FuncNode* const function = cc_.addFunc(asmjit::FuncSignatureT<void, const Run*>());
    if (function == nullptr) return false;
    function->frame().setAvxEnabled();
    function->frame().setAvxCleanup();
    if (is_wide_) function->frame().setAvx512Enabled();
    run_ = cc_.newIntPtr();
    function->setArg(0, run_);

    for (size_t i = 0; i < window_rows_.size(); ++i) {
      rows_.push_back(field(offsetof(Run, rows) + i * sizeof(void*)));
    }
    const x86::Gp output = field(offsetof(Run, output));
    const x86::Gp upcoming = field(offsetof(Run, upcoming));
    const x86::Gp bytes = field(offsetof(Run, bytes));
    load_gate();
    position_ = cc_.newIntPtr();
    cc_.xor_(position_, position_);

    const asmjit::Label loop = cc_.newLabel();
    cc_.bind(loop);
    cc_.prefetcht0(x86::ptr(upcoming, position_));
    const x86::Vec result = gated(evaluate(program));
    cc_.vmovups(x86::ptr(output, position_), result);
    cc_.add(position_, result.size());
    cc_.cmp(position_, bytes);
    cc_.jb(loop);
    cc_.endFunc();
    return cc_.finalize() == asmjit::kErrorOk;
  }

 private:
  x86::Gp field(size_t offset) {
    const x86::Gp value = cc_.newIntPtr();
    cc_.mov(value, x86::ptr(run_, static_cast<int32_t>(offset)));
    return value;
  }

  template <class... Operands>
  x86::Vec compute(asmjit::InstId instruction, const Operands&... operands) {
    const x86::Vec result = is_wide_ ? x86::Vec(cc_.newZmm()) : x86::Vec(cc_.newYmm());
    cc_.emit(instruction, result, operands...);
    return result;
  }

  x86::Vec load(StackSample s) {
    const auto row =
        std::find(window_rows_.begin(), window_rows_.end(), StackSample{0, s.dy, s.frame});
    return compute(Inst::kIdVmovups,
                   x86::ptr(rows_[row - window_rows_.begin()], position_, 0, s.dx * value_bytes_));
  }

  // Lane by lane, a <= b ? yes : no.
  x86::Vec choose(const x86::Vec& a, const x86::Vec& b, const x86::Vec& yes, const x86::Vec& no) {
    if (!is_wide_) {
      return compute(Inst::kIdVpblendvb, no, yes, compute(use_.equal, compute(use_.min, a, b), a));
    }
    const x86::KReg mask = cc_.newKq();
    cc_.emit(use_.compare, mask, a, b, asmjit::Imm(x86::VPCmpImm::kLE));
    // asmjit takes a masked instruction to read its destination, which must therefore be written.
    const x86::Vec result = compute(Inst::kIdVmovaps, no);
    cc_.k(mask).emit(use_.blend, result, result, yes);
    return result;
  }

  x86::Vec extreme(asmjit::InstId min_or_max, const x86::Vec& a, const x86::Vec& b) {
    if (!blends_ || ++extremes_ % kBlendPeriod != 0) return compute(min_or_max, a, b);
    return min_or_max == use_.min ? choose(a, b, a, b) : choose(a, b, b, a);
  }

  x86::Vec evaluate(const MinMaxProgram& program) {
    std::vector<x86::Vec> slots(kProgramSlots);
    std::vector<std::optional<x86::Vec>> samples(stage_.window.samples.size());
    x86::Vec value;
    for (const ProgramStep step : program.steps) {
      std::optional<x86::Vec>& sample = samples[step.sample];
      if (!sample) sample = load(stage_.window.samples[step.sample]);
      value = *sample;
      if (step.high != ProgramStep::kWhite) value = extreme(use_.min, value, slots[step.high]);
      if (step.low != ProgramStep::kBlack) value = extreme(use_.max, value, slots[step.low]);
      slots[step.result] = value;
    }
    return value;
  }

  void load_gate() {
    const auto limit = [&](size_t offset) {
      return compute(use_.broadcast,
                     x86::ptr(run_, static_cast<int32_t>(offsetof(Run, gate) + offset)));
    };
    if (stage_.gate.kind == StackGate::Kind::levels) {
      within_ = limit(offsetof(GateLimits, within));
    } else if (stage_.gate.kind == StackGate::Kind::extremes) {
      first_kept_ = limit(offsetof(GateLimits, first_kept));
      kept_ = limit(offsetof(GateLimits, kept));
    }
  }

  x86::Vec gated(const x86::Vec& filtered) {
    if (stage_.gate.kind == StackGate::Kind::none) return filtered;
    const x86::Vec input = load({0, 0});
    if (stage_.gate.kind == StackGate::Kind::extremes) {
      return choose(kept_, compute(use_.subtract, input, first_kept_), filtered, input);
    }
    const x86::Vec down = compute(use_.subtract_saturated, input, filtered);
    const x86::Vec up = compute(use_.subtract_saturated, filtered, input);
    return choose(compute(Inst::kIdVorps, down, up), within_, input, filtered);
  }

  x86::Compiler cc_;
  const StackStage& stage_;
  std::vector<StackSample> window_rows_;
  int value_bytes_;
  bool is_wide_;
  bool blends_;
  const Instructions& use_;
  int extremes_ = 0;

  x86::Gp run_;
  x86::Gp position_;
  std::vector<x86::Gp> rows_;
  x86::Vec within_;
  x86::Vec first_kept_;
  x86::Vec kept_;
};

struct Compiled final : NativeCode {
  void filter(const Run& run) const override { function(&run); }

  asmjit::JitRuntime runtime;  // Owns the code.
  void (*function)(const Run*) = nullptr;
};

}  // namespace

std::unique_ptr<NativeCode> NativeCode::compile(const StackStage& stage,
                                                const MinMaxProgram& program, int value_bytes,
                                                Simd simd) {
  if (simd != Simd::avx2 && simd != Simd::avx512) return nullptr;
  auto compiled = std::make_unique<Compiled>();
  asmjit::CodeHolder code;
  if (code.init(compiled->runtime.environment()) != asmjit::kErrorOk ||
      !Emitter(code, stage, value_bytes, simd).emit(program) ||
      compiled->runtime.add(&compiled->function, &code) != asmjit::kErrorOk) {
    return nullptr;
  }
  return compiled;
}

}  // namespace cellular

// Debian's libasmjit.a is compiled for executables: it expects `stderr` to be in its own module,
// and a shared library cannot link it as it is. The linker's --wrap points it at this copy instead.
extern std::FILE* real_stderr asm("__real_stderr");
std::FILE* wrapped_stderr asm("__wrap_stderr");
// Before any static object is made, since the whole module's `stderr` is wrapped.
[[gnu::constructor(101)]] static void copy_stderr() { wrapped_stderr = real_stderr; }
