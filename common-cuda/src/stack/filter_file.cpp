#include "stack/filter_file.h"

#include <zlib.h>
#include <zstd.h>

#include <bit>

#include "runtime/arguments.h"
#include "stack/definition.h"

namespace cellular {
namespace {

static_assert(std::endian::native == std::endian::little, "numbers and tables are copied whole");

constexpr std::string_view kMagic{"\x89STACK\r\n"};
constexpr uint32_t kVersion = 1;
constexpr size_t kHeaderBytes = kMagic.size() + 2 * sizeof(uint32_t);
// Higher levels take seconds on the largest tables, to save a tenth.
constexpr int kCompressionLevel = 15;

uint32_t checksum(std::string_view bytes) {
  return crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
}

size_t bytes_of(const PatternSet& table) { return table.full() / 8 + 1; }

template <class T>
void append(std::string& out, std::type_identity_t<T> value) {
  out.append(reinterpret_cast<const char*>(&value), sizeof value);
}

void append_block(std::string& out, std::string_view block) {
  append<uint32_t>(out, block.size());
  out += block;
}

void append_stage(std::string& out, const StackStage& stage) {
  append<uint8_t>(out, stage.window.samples.size());
  for (const StackSample sample : stage.window.samples) {
    for (const int offset : {sample.dx, sample.dy, 0}) append<int8_t>(out, offset);
  }
  append<uint8_t>(out, static_cast<uint8_t>(stage.gate.kind));
  append<uint16_t>(out, gate_steps(stage.gate));

  std::string packed(ZSTD_compressBound(bytes_of(stage.table)), '\0');
  const size_t size = ZSTD_compress(packed.data(), packed.size(), stage.table.words().data(),
                                    bytes_of(stage.table), kCompressionLevel);
  if (ZSTD_isError(size) != 0) throw Error(text("cannot compress: ", ZSTD_getErrorName(size)));
  append_block(out, {packed.data(), size});
}

/// Takes fields off the front of some bytes, and throws InvalidArgument when they run out.
class Reader {
 public:
  explicit Reader(std::string_view bytes) : rest_(bytes) {}

  size_t left() const { return rest_.size(); }

  std::string_view bytes(size_t count) {
    if (count > left()) reject("it ends too soon");
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(count);
    return taken;
  }

  template <class T>
  T number() {
    T value;
    bytes(sizeof value).copy(reinterpret_cast<char*>(&value), sizeof value);
    return value;
  }

  std::string_view block() { return bytes(number<uint32_t>()); }

 private:
  std::string_view rest_;
};

[[noreturn]] void refuse(const std::string& path, std::string_view why) {
  throw FileError(text("'", path, "' ", why));
}

// Checks what every version of the file has, and returns what lies between header and checksum.
std::string_view open_envelope(std::string_view bytes, const std::string& path) {
  if (!bytes.starts_with(kMagic)) refuse(path, "is not a stack filter file");
  Reader reader(bytes.substr(kMagic.size()));
  const auto version = reader.number<uint32_t>();
  if (version > kVersion) {
    refuse(path,
           text("is a version ", version, " filter file, and needs a newer cellmat; this one ",
                "reads version ", kVersion));
  }
  if (version == 0) reject("its version is 0");
  const auto length = reader.number<uint32_t>();
  if (length != bytes.size()) reject("it has ", bytes.size(), " bytes, and should have ", length);
  if (reader.left() < sizeof(uint32_t)) reject("it has no checksum");
  const std::string_view body = reader.bytes(reader.left() - sizeof(uint32_t));
  if (reader.number<uint32_t>() != checksum(bytes.substr(0, kHeaderBytes + body.size()))) {
    reject("its checksum is wrong");
  }
  return body;
}

StackStage read_stage(Reader& reader, const std::string& path) {
  const int samples = reader.number<uint8_t>();
  require_range("the number of samples in the window", samples, 1, kMaxStackSamples);
  StackWindow window{std::vector<StackSample>(samples)};
  for (StackSample& sample : window.samples) {
    sample = {reader.number<int8_t>(), reader.number<int8_t>()};
    if (reader.number<int8_t>() != 0) {
      refuse(path, "takes samples from other frames, and needs a newer cellmat");
    }
  }
  validate(window);
  const StackGate gate{static_cast<StackGate::Kind>(reader.number<uint8_t>()),
                       static_cast<double>(reader.number<uint16_t>()) / kGateStepsPerLevel};

  PatternSet table(samples);
  const std::string_view packed = reader.block();
  if (ZSTD_decompress(table.words().data(), bytes_of(table), packed.data(), packed.size()) !=
      bytes_of(table)) {
    reject("a table does not unpack to ", bytes_of(table), " bytes");
  }
  return {std::move(window), gate, std::move(table)};
}

}  // namespace

std::string encode_filter(const StackFilter& filter) {
  std::string body;
  append<uint8_t>(body, filter.stages());
  for (const StackStage& stage : filter.definition().stages) append_stage(body, stage);
  for (const auto& [key, value] : filter.record()) {
    append_block(body, key);
    append_block(body, value);
  }

  std::string out(kMagic);
  append<uint32_t>(out, kVersion);
  append<uint32_t>(out, kHeaderBytes + body.size() + sizeof(uint32_t));
  out += body;
  append<uint32_t>(out, checksum(out));
  return out;
}

StackFilter decode_filter(std::string_view bytes, const std::string& path) try {
  Reader reader(open_envelope(bytes, path));
  StackDefinition definition;
  const int stages = reader.number<uint8_t>();
  require_range("the number of stages", stages, 1, kMaxStackStages);
  for (int i = 0; i < stages; ++i) definition.stages.push_back(read_stage(reader, path));
  require_range("the size of the record", reader.left(), 0, kMaxRecordBytes);
  while (reader.left() > 0) {
    const std::string_view key = reader.block();
    definition.record.emplace_back(key, reader.block());
  }
  return StackFilter(std::move(definition));
} catch (const InvalidArgument& fault) {
  refuse(path, text("is a damaged filter file: ", fault.what()));
}

void require_record_fits(std::string_view name, const StackFilter::Record& record, size_t limit) {
  size_t bytes = 0;
  for (const auto& [key, value] : record) bytes += 2 * sizeof(uint32_t) + key.size() + value.size();
  require_range(text("the size of ", name), bytes, 0, limit);
}

}  // namespace cellular
