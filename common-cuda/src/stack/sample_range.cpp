#include "stack/sample_range.h"

#include "runtime/arguments.h"
#include "stack/definition.h"

namespace cellular {
namespace {

constexpr int kVideoBlack = 16;
constexpr int kVideoWhite = 235;
constexpr int kVideoChromaTop = 240;

constexpr int kLevels = 255;

}  // namespace

void validate(const SampleFormat& format) {
  require_range("channels", format.channels, 1, kMaxStackChannels);
  if (format.depth != 0 && (format.depth < kMinDepth || format.depth > kMaxDepth)) {
    reject("depth is ", format.depth, "; it must be from ", kMinDepth, " to ", kMaxDepth,
           ", or 0 to find the levels in use");
  }
}

SampleRange SampleRange::of(const SampleFormat& format, int bits) {
  validate(format);
  const bool is_float = bits > kMaxDepth;
  if (is_float && format.depth == 0) return between({0, 1}, bits);
  bits = std::min(bits, kMaxDepth);
  const int depth = format.depth == 0 ? bits : std::min(format.depth, bits);
  const double unit = format.high_bits ? 1 << (bits - depth) : 1;
  const double highest = ((1 << depth) - 1) * unit;
  const double step = is_float ? 0 : unit;
  if (!format.limited_range) return {0, highest, highest, step};
  const double scale = unit * (1 << (depth - 8));
  return {kVideoBlack * scale, (format.chroma ? kVideoChromaTop : kVideoWhite) * scale, highest,
          step};
}

SampleRange SampleRange::between(Levels levels, int bits) {
  return {levels.black, levels.white, levels.white, bits > kMaxDepth ? 0.0 : 1.0, levels.black};
}

bool leaves_levels_open(const SampleFormat& format, size_t value_bytes) {
  return format.depth == 0 && value_bytes > 1;
}

void require_same_range(const char* name, const SampleRange& range, const SampleRange& first) {
  if (range == first) return;
  reject("the values of ", name, " run from ", range.black, " to ", range.white,
         ", but those before from ", first.black, " to ", first.white,
         "; all must have one depth and range");
}

void require_whole_pixels(const SampleFormat& format) {
  if (format.interleaving == Interleaving::pixels) return;
  reject(
      "interleaving is yuyv or uyvy; noise and training need a value of each channel in a pixel");
}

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
