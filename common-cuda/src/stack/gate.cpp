#include "stack/gate.h"

#include "runtime/arguments.h"
#include "runtime/parse.h"
#include "stack/definition.h"
#include "stack/keys.h"

namespace cellular {
namespace {

constexpr int kLevels = 255;

}  // namespace

StackGate StackGate::named(std::string_view name) {
  if (name == "none") return {};
  if (name == "extremes") return {Kind::extremes};
  const std::optional<double> levels = parse_number<double>(name);
  if (!levels) reject("gate is '", name, "'; it must be none, extremes, or a number of levels");
  const StackGate gate{Kind::levels, *levels};
  validate(gate);
  return gate;
}

std::string name_of(const StackGate& gate) {
  validate(gate);
  if (gate.kind == StackGate::Kind::levels) return text(gate.levels);
  return gate.kind == StackGate::Kind::none ? "none" : "extremes";
}

void validate(const StackGate& gate) {
  require_range("the gate's kind", static_cast<int>(gate.kind), 0,
                static_cast<int>(StackGate::Kind::levels));
  if (gate.kind == StackGate::Kind::levels) return require_range("gate", gate.levels, 0, kLevels);
  if (gate.levels != 0) reject("the gate has ", gate.levels, " levels, but its kind takes none");
}

GateLimits GateLimits::of(const StackGate& gate, const SampleRange& range) {
  if (gate.kind == StackGate::Kind::extremes) {
    const auto key = range.step == 0 ? key_of_level<float> : key_of_level<uint16_t>;
    const uint32_t first = range.step == 0 ? key(range.black) + 1 : key(range.black + range.step);
    return {.first_kept = first, .kept = key(range.white) - first};
  }
  const double within = gate_steps(gate) * range.span() / (kLevels * kGateStepsPerLevel);
  return {.within = key_of_level<uint16_t>(within),
          .float_within = static_cast<float>(min<double>(within, FLT_MAX))};
}

}  // namespace cellular
