#include "stack/binary_file.h"

#include <zlib.h>

#include <cstring>

#include "runtime/input_file.h"

namespace cellular {
namespace {

uint32_t checksum_of(std::string_view bytes) {
  return crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
}

[[noreturn]] void refuse_kind(std::string_view file, const FileFormat& wanted,
                              const std::string& path) {
  for (const FileFormat& other : {kFilterFile, kObservationFile}) {
    if (!file.starts_with(other.magic)) continue;
    throw FileError(text("'", path, "' is a stack ", other.name, " file, and not a stack ",
                         wanted.name, " file"));
  }
  throw FileError(text("'", path, "' is not a stack ", wanted.name, " file"));
}

std::string read_rest(InputFile file, const FileFormat& format, const std::string& path) {
  const std::string_view start = file.start(format.magic.size());
  if (!start.starts_with(format.magic)) refuse_kind(start, format, path);
  return std::move(file).whole(format.most_bytes);
}

}  // namespace

void require_record_fits(std::string_view name, const StackFilter::Record& record, size_t limit) {
  size_t bytes = 0;
  for (const auto& [key, value] : record) bytes += 2 * sizeof(uint32_t) + key.size() + value.size();
  require_range(text("the size of ", name), bytes, 0, limit);
}

std::string read_file(const std::string& path, const FileFormat& format) {
  return read_rest(InputFile(path), format, path);
}

Writer::Writer(const FileFormat& format, uint32_t version) : format_(format), bytes_(format.magic) {
  number<uint32_t>(version);
  number<uint32_t>(0);  // The length.
}

void Writer::block(std::string_view block) {
  number<uint32_t>(block.size());
  bytes_ += block;
}

void Writer::window(const StackWindow& window) {
  number<uint8_t>(window.samples.size());
  for (const StackSample sample : window.samples) {
    for (const int offset : {sample.dx, sample.dy, sample.frame}) number<int8_t>(offset);
  }
}

void Writer::gate(const StackGate& gate) {
  number<uint8_t>(static_cast<uint8_t>(gate.kind));
  number<uint16_t>(gate_steps(gate));
}

void Writer::record(const StackFilter::Record& record) {
  for (const auto& [key, value] : record) {
    block(key);
    block(value);
  }
}

std::string Writer::sealed() && {
  const size_t length = bytes_.size() + sizeof(uint32_t);
  require_range(text("the size of the ", format_.name, " file"), length, 0, format_.most_bytes);
  std::memcpy(&bytes_[format_.magic.size() + sizeof(uint32_t)], &length, sizeof(uint32_t));
  number<uint32_t>(checksum_of(bytes_));
  return std::move(bytes_);
}

Reader::Reader(std::string_view file, const FileFormat& format, const std::string& path) {
  if (!file.starts_with(format.magic)) refuse_kind(file, format, path);
  rest_ = file.substr(format.magic.size());
  version_ = number<uint32_t>();
  if (version_ > format.version) {
    throw FileError(text("'", path, "' is a version ", version_, ' ', format.name,
                         " file, and needs a newer cellmat; this one reads version ",
                         format.version));
  }
  if (version_ == 0) reject("its version is 0");
  const auto length = number<uint32_t>();
  if (length != file.size()) reject("it has ", file.size(), " bytes, and should have ", length);
  if (rest_.size() < sizeof checksum_) reject("it has no checksum");
  const std::string_view body = take(rest_.size() - sizeof checksum_);
  checksum_ = number<uint32_t>();
  if (checksum_ != checksum_of(file.substr(0, length - sizeof checksum_))) {
    reject("its checksum is wrong");
  }
  rest_ = body;
}

std::string_view Reader::take(size_t count) {
  if (count > rest_.size()) reject("it ends too soon");
  const std::string_view taken = rest_.substr(0, count);
  rest_.remove_prefix(count);
  return taken;
}

StackWindow Reader::window() {
  const int samples = number<uint8_t>();
  require_range("the number of samples in the window", samples, 1, kMaxStackSamples);
  StackWindow window{std::vector<StackSample>(samples)};
  for (StackSample& s : window.samples) s = {number<int8_t>(), number<int8_t>(), number<int8_t>()};
  validate(window);
  return window;
}

StackGate Reader::gate() {
  const StackGate gate{static_cast<StackGate::Kind>(number<uint8_t>()),
                       static_cast<double>(number<uint16_t>()) / kGateStepsPerLevel};
  validate(gate);
  return gate;
}

StackFilter::Record Reader::record() {
  require_range("the size of the record", rest_.size(), 0, kMaxRecordBytes);
  StackFilter::Record record;
  while (!rest_.empty()) {
    const std::string_view key = block();
    record.emplace_back(key, block());
  }
  return record;
}

StackFileInfo StackFileInfo::of(const std::string& path) {
  InputFile input(path);
  const std::string_view magic = kObservationFile.magic;
  const bool is_filter = !input.start(magic.size()).starts_with(magic);
  const FileFormat& format = is_filter ? kFilterFile : kObservationFile;
  const std::string file = read_rest(std::move(input), format, path);
  return parse_file(file, format, path, [&](const Reader& reader) {
    return StackFileInfo{is_filter, reader.version(), file.size(), reader.checksum()};
  });
}

}  // namespace cellular
