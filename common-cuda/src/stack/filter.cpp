// StackFilter: its file, the built-in ones, and what it tells of itself.
#include <zstd.h>

#include <array>

#include "cellular/files.h"
#include "stack/binary_file.h"
#include "stack/measuring/repertoire.h"
#include "stack/program.h"

namespace cellular {
namespace {

// Higher levels take seconds on the largest tables, to save a tenth.
constexpr int kCompressionLevel = 15;
// From this version on, a file with no stages stands for "auto".
constexpr uint32_t kAutomaticVersion = 2;
// From this one on, a camera follows the stages.
constexpr uint32_t kCameraVersion = 3;

size_t bytes_of(const PatternSet& table) { return table.full() / 8 + 1; }

void write_stage(Writer& writer, const StackStage& stage) {
  writer.window(stage.window);
  writer.gate(stage.gate);
  std::string packed(ZSTD_compressBound(bytes_of(stage.table)), '\0');
  const size_t size = ZSTD_compress(packed.data(), packed.size(), stage.table.words().data(),
                                    bytes_of(stage.table), kCompressionLevel);
  if (ZSTD_isError(size) != 0) throw Error(text("cannot compress: ", ZSTD_getErrorName(size)));
  writer.block({packed.data(), size});
}

StackStage read_stage(Reader& reader) {
  StackWindow window = reader.window();
  const StackGate gate = reader.gate();
  const std::string_view packed = reader.block();
  PatternSet table(static_cast<int>(window.samples.size()));
  if (ZSTD_decompress(table.words().data(), bytes_of(table), packed.data(), packed.size()) !=
      bytes_of(table)) {
    reject("a table does not unpack to ", bytes_of(table), " bytes");
  }
  return {std::move(window), gate, std::move(table)};
}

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
  return StackDefinition::make_filter({.stages = {{window, {}, PatternSet::majority(samples)}}});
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
    {"auto", [] { return StackDefinition::make_filter({.stages = {}, .is_automatic = true}); }},
}};

const StackStage& stage_of(const StackFilter& filter, int stage) {
  if (filter.is_automatic())
    reject("the filter auto has no stages; it chooses among other filters");
  require_range("stage", stage, 0, filter.stages() - 1);
  return StackDefinition::of(filter).stages[stage];
}

}  // namespace

std::string encode_filter(const StackFilter& filter) {
  Writer writer(kFilterFile, filter.has_camera()     ? kCameraVersion
                             : filter.is_automatic() ? kAutomaticVersion
                                                     : 1);
  writer.number<uint8_t>(filter.stages());
  for (const StackStage& stage : StackDefinition::of(filter).stages) write_stage(writer, stage);
  if (filter.has_camera()) writer.block(StackDefinition::of(filter).camera);
  writer.record(filter.record());
  return std::move(writer).sealed();
}

StackFilter decode_filter(std::string_view bytes, const std::string& path) {
  return parse_file(bytes, kFilterFile, path, [](Reader& reader) {
    StackDefinition definition;
    const int stages = reader.number<uint8_t>();
    definition.is_automatic = stages == 0 && reader.version() >= kAutomaticVersion;
    if (!definition.is_automatic) require_range("the number of stages", stages, 1, kMaxStackStages);
    for (int i = 0; i < stages; ++i) definition.stages.push_back(read_stage(reader));
    if (reader.version() >= kCameraVersion) definition.camera = reader.block();
    definition.record = reader.record();
    return StackDefinition::make_filter(std::move(definition));
  });
}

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
  for (const BankFilter& each : filter_bank()) names.push_back(each.name);
  return names;
}

StackFilter StackFilter::built_in(std::string_view name) {
  for (const BuiltIn& each : kBuiltIns) {
    if (name == each.name) return each.make();
  }
  for (const BankFilter& each : filter_bank()) {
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

StackFilter StackDefinition::make_filter(StackDefinition definition) {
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
  StackFilter filter;
  filter.definition_ = std::make_shared<const StackDefinition>(std::move(definition));
  return filter;
}

bool StackFilter::is_automatic() const { return definition_->is_automatic; }
bool StackFilter::has_camera() const { return !definition_->camera.empty(); }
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
