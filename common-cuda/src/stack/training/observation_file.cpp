#include "stack/training/observation_file.h"

#include "stack/filter_file.h"
#include "stack/training/choice.h"

namespace cellular {
namespace {

int64_t read_total(Reader& reader) {
  const auto total = reader.number<int64_t>();
  if (total < 0) reject("a count or an error is negative");
  return total;
}

std::optional<StackFilter> read_filter(Reader& reader) try {
  const std::string_view file = reader.block();
  if (file.empty()) return std::nullopt;
  return decode_filter(file, "its earlier filter");
} catch (const FileError& fault) {
  reject(fault.what());
}

SampleRange read_range(Reader& reader) {
  const auto next = [&]() -> double { return reader.number<uint16_t>(); };
  const SampleRange range{next(), next(), next(), next()};
  require_range("white", range.white, range.black + 1, range.highest);
  return range;
}

ObservationSet read_observations(Reader& reader) {
  ObservationSet set{reader.window(), static_cast<StackLoss>(reader.number<uint8_t>()),
                     read_filter(reader), read_range(reader), read_total(reader)};
  name_of(set.loss);
  set.rivals.pixels = read_total(reader);
  for (Errors& errors : set.rivals.errors) errors = {read_total(reader), read_total(reader)};

  const int gates = reader.number<uint8_t>();
  if (gates == 0) reject("it has no gate");
  const StackWindow small = trial_window(set.window);
  for (int i = 0; i < gates; ++i) {
    GateTallies& tallies = set.gates.emplace_back(GateTallies{reader.gate()});
    for (int part = 0; part < GateTallies::parts; ++part) {
      const size_t samples = (part < GateTallies::learning ? small : set.window).samples.size();
      tallies.of[part] = {read_total(reader),
                          PackedGains(std::string(reader.block()), static_cast<int>(samples))};
    }
  }
  if (reader.version() == 1) set.shards = {fingerprint_of(set)};
  for (auto left = reader.version() == 1 ? 0 : reader.number<uint32_t>(); left > 0; --left)
    set.shards.insert(reader.number<uint64_t>());
  if (set.shards.empty()) reject("it has no shard");
  set.notes = reader.record();
  return set;
}

}  // namespace

// FNV-1a.
uint64_t fingerprint_of(const ObservationSet& set) {
  uint64_t hash = 0xCBF29CE484222325;
  const auto mix = [&](uint64_t value) { hash = (hash ^ value) * 0x100000001B3; };
  mix(set.pixels);
  for (const GateTallies& tallies : set.gates) {
    for (const Tally& tally : tallies.of) {
      mix(tally.base_error);
      for (const char byte : tally.gains.bytes()) mix(static_cast<uint8_t>(byte));
    }
  }
  return hash;
}

std::string encode_observations(const ObservationSet& set) {
  const bool is_sum = set.shards != std::set{fingerprint_of(set)};
  Writer writer(kObservationFile, is_sum ? 2 : 1);
  writer.window(set.window);
  writer.number<uint8_t>(static_cast<uint8_t>(set.loss));
  writer.block(set.after ? encode_filter(*set.after) : "");
  for (const double value : {set.range.black, set.range.white, set.range.highest, set.range.step}) {
    writer.number<uint16_t>(static_cast<uint16_t>(value));
  }
  writer.number<int64_t>(set.pixels);
  writer.number<int64_t>(set.rivals.pixels);
  for (const Errors& errors : set.rivals.errors) {
    writer.number<int64_t>(errors.absolute);
    writer.number<int64_t>(errors.squared);
  }
  writer.number<uint8_t>(set.gates.size());
  for (const GateTallies& tallies : set.gates) {
    writer.gate(tallies.gate);
    for (const Tally& tally : tallies.of) {
      writer.number<int64_t>(tally.base_error);
      writer.block(tally.gains.bytes());
    }
  }
  if (is_sum) {
    writer.number<uint32_t>(set.shards.size());
    for (const uint64_t shard : set.shards) writer.number<uint64_t>(shard);
  }
  require_record_fits("the notes", set.notes, kMaxRecordBytes);
  writer.record(set.notes);
  return std::move(writer).sealed();
}

ObservationSet decode_observations(std::string_view bytes, const std::string& path) {
  return parse_file(bytes, kObservationFile, path, read_observations);
}

}  // namespace cellular
