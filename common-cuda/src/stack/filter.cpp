#include <array>

#include "cellular/files.h"
#include "runtime/arguments.h"
#include "stack/definition.h"
#include "stack/filter_file.h"
#include "stack/measuring/repertoire.h"
#include "stack/program.h"

namespace cellular {
namespace {

// The files in built_in/.
constexpr unsigned char kImpulseFile[] = {
#include "stack/impulse.inc"
};
constexpr unsigned char kSaltPepperFile[] = {
#include "stack/salt-pepper.inc"
};

template <size_t Size>
StackFilter embedded(const unsigned char (&file)[Size]) {
  return decode_filter({reinterpret_cast<const char*>(file), Size}, "a built-in filter");
}

StackFilter median(std::string_view window_name) {
  const StackWindow window = StackWindow::named(window_name);
  const auto samples = static_cast<int>(window.samples.size());
  return StackFilter({.stages = {{window, {}, PatternSet::majority(samples)}}});
}

struct BuiltIn {
  const char* name;
  StackFilter (*make)();
};
constexpr std::array<BuiltIn, 5> kBuiltIns{{
    {"impulse", [] { return embedded(kImpulseFile); }},
    {"salt-pepper", [] { return embedded(kSaltPepperFile); }},
    {"median3x3", [] { return median("3x3"); }},
    {"median5x5", [] { return median("5x5"); }},
    {"auto", [] { return StackFilter({.stages = {}, .is_automatic = true}); }},
}};

const StackStage& stage_of(const StackFilter& filter, int stage) {
  if (filter.is_automatic())
    reject("the filter auto has no stages; it chooses among other filters");
  require_range("stage", stage, 0, filter.stages() - 1);
  return filter.definition().stages[stage];
}

}  // namespace

const std::vector<std::string>& StackFilter::built_in_names() {
  static const std::vector<std::string> names = [] {
    std::vector<std::string> all;
    all.reserve(kBuiltIns.size());
    for (const BuiltIn& each : kBuiltIns) all.emplace_back(each.name);
    return all;
  }();
  return names;
}

std::vector<std::string> StackFilter::automatic_choices() {
  std::vector<std::string> names;
  for (const Specialist& each : specialists()) names.push_back(each.name);
  return names;
}

StackFilter StackFilter::built_in(std::string_view name) {
  for (const BuiltIn& each : kBuiltIns) {
    if (name == each.name) return each.make();
  }
  for (const Specialist& each : specialists()) {
    if (name == each.name) return each.filter;
  }
  reject("filter is '", name, "'; the built-in filters are ", listed(built_in_names()));
}

StackFilter StackFilter::load(const std::string& path) {
  return decode_filter(read_file(path, kFilterFile), path);
}

void StackFilter::save(const std::string& path) const { write_file(path, bytes()); }

StackFilter StackFilter::from_bytes(std::string_view bytes, const std::string& name) {
  return decode_filter(bytes, name);
}

std::string StackFilter::bytes() const { return encode_filter(*this); }

StackFilter::StackFilter(StackDefinition definition) {
  if (definition.is_automatic) {
    require_range("stages", definition.stages.size(), 0, 0);
  } else {
    require_range("stages", definition.stages.size(), 1, kMaxStackStages);
  }
  for (StackStage& stage : definition.stages) {
    validate(stage.window);
    validate(stage.gate);
    stage.gate = rounded(stage.gate);
    if (stage.table.samples() != std::ssize(stage.window.samples)) {
      reject("a table does not fit its window");
    }
    if (!stage.table.is_stack_filter()) reject("a table is constant or not monotone");
  }
  require_record_fits("the record", definition.record, kMaxRecordBytes);
  definition_ = std::make_shared<const StackDefinition>(std::move(definition));
}

bool StackFilter::is_automatic() const { return definition_->is_automatic; }
int StackFilter::stages() const { return static_cast<int>(definition_->stages.size()); }
const StackWindow& StackFilter::window(int stage) const { return stage_of(*this, stage).window; }
StackGate StackFilter::gate(int stage) const { return stage_of(*this, stage).gate; }
const StackFilter::Record& StackFilter::record() const { return definition_->record; }

StackTableInfo StackFilter::table(int stage) const {
  const PatternSet& table = stage_of(*this, stage).table;
  StackTableInfo info{.entries = table.full() + int64_t{1}};
  for (const PatternSet::Word word : table.words()) info.ones += std::popcount(word);
  if (const auto program = MinMaxProgram::of(table))
    info.steps = static_cast<int>(program->steps.size());
  return info;
}

int StackFilter::latency() const {
  int frames = 0;
  for (const StackStage& stage : definition_->stages) frames += frames_after(stage.window);
  return frames;
}

bool StackFilter::is_temporal() const {
  return std::any_of(definition_->stages.begin(), definition_->stages.end(),
                     [](const StackStage& stage) { return reach_of(stage.window).frame > 0; });
}

}  // namespace cellular
