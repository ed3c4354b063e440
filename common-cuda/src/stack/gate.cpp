#include "stack/gate.h"

#include "runtime/arguments.h"
#include "runtime/parse.h"
#include "stack/definition.h"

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
    const int first = range.black + range.step;
    return {.first_kept = first, .kept = range.white - first};
  }
  const std::int64_t scaled = std::int64_t{gate_steps(gate)} * range.highest;
  return {.within = static_cast<int>(scaled / (kLevels * kGateStepsPerLevel))};
}

}  // namespace cellular
