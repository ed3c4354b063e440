// What filter files and observation files have in common: numbers, blocks, windows, gates, records,
// and an envelope of magic, version, length and checksum.
#pragma once

#include <bit>
#include <string>
#include <string_view>

#include "runtime/arguments.h"
#include "stack/definition.h"

namespace cellular {

static_assert(std::endian::native == std::endian::little, "numbers and tables are copied whole");

inline constexpr size_t kMaxRecordBytes = size_t{1} << 20;

/// Throws InvalidArgument if the record would take more than `limit` bytes of a file.
void require_record_fits(std::string_view name, const StackFilter::Record& record, size_t limit);

struct FileFormat {
  std::string_view magic;
  uint32_t version;       ///< The newest that is read.
  std::string_view name;  ///< As in "a damaged filter file".
  size_t most_bytes;
};

inline constexpr FileFormat kFilterFile{"\x89STACK\r\n", 3, "filter", size_t{64} << 20};
inline constexpr FileFormat kObservationFile{"\x89STOBS\r\n", 2, "observation", UINT32_MAX};

/// Throws FileError. Of a file of any other kind, only the start is read.
std::string read_file(const std::string& path, const FileFormat& format);

class Writer {
 public:
  /// A file has the oldest version that can hold it, so that older releases read it too.
  explicit Writer(const FileFormat& format, uint32_t version = 1);

  template <class T>
  void number(std::type_identity_t<T> value) {
    bytes_.append(reinterpret_cast<const char*>(&value), sizeof value);
  }
  void block(std::string_view block);
  void window(const StackWindow& window);
  void gate(const StackGate& gate);
  /// It runs to the checksum, so it comes last.
  void record(const StackFilter::Record& record);

  /// The whole file.
  std::string sealed() &&;

 private:
  FileFormat format_;
  std::string bytes_;
};

/// Takes fields off the front of a file's body. Each throws InvalidArgument for a field that is
/// wrong or missing, before it allocates anything.
class Reader {
 public:
  /// Checks the envelope. Throws FileError for another kind of file, or a newer version.
  Reader(std::string_view file, const FileFormat& format, const std::string& path);

  uint32_t version() const { return version_; }
  uint32_t checksum() const { return checksum_; }

  template <class T>
  T number() {
    T value{};
    take(sizeof value).copy(reinterpret_cast<char*>(&value), sizeof value);
    return value;
  }
  std::string_view block() { return take(number<uint32_t>()); }
  StackWindow window();
  StackGate gate();
  StackFilter::Record record();

 private:
  std::string_view take(size_t count);

  std::string_view rest_;
  uint32_t version_ = 0;
  uint32_t checksum_ = 0;
};

/// Returns `parse(reader)`. Throws FileError, naming `path`, if that or the envelope finds a fault.
template <class Parse>
auto parse_file(std::string_view file, const FileFormat& format, const std::string& path,
                const Parse& parse) try {
  Reader reader(file, format, path);
  return parse(reader);
} catch (const InvalidArgument& fault) {
  throw FileError(text("'", path, "' is a damaged ", format.name, " file: ", fault.what()));
}

// The bytes of a filter file. docs/filter-file.md is the specification.

std::string encode_filter(const StackFilter& filter);

/// Throws FileError, naming `path`.
StackFilter decode_filter(std::string_view bytes, const std::string& path);

}  // namespace cellular
