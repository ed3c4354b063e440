#include "stack/filter_file.h"

#include <zstd.h>

namespace cellular {
namespace {

// Higher levels take seconds on the largest tables, to save a tenth.
constexpr int kCompressionLevel = 15;
// From this version on, a file with no stages stands for "auto".
constexpr uint32_t kAutomaticVersion = 2;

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

}  // namespace

std::string encode_filter(const StackFilter& filter) {
  Writer writer(kFilterFile, filter.is_automatic() ? kAutomaticVersion : 1);
  writer.number<uint8_t>(filter.stages());
  for (const StackStage& stage : filter.definition().stages) write_stage(writer, stage);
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
    definition.record = reader.record();
    return StackFilter(std::move(definition));
  });
}

}  // namespace cellular
