#include "stack/training/observations.h"

#include "cellular/files.h"

namespace cellular {
namespace {

std::string names_of(const std::vector<GateTallies>& gates) {
  return gates.size() == 1 ? name_of(gates[0].gate) : "auto";
}

template <class Setting>
[[noreturn]] void reject_setting(const char* name, const Setting& observed, const Setting& wanted) {
  reject("the observations have ", name, ' ', observed, ", but the training has ", name, ' ',
         wanted);
}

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
  set.baselines.pixels = read_total(reader);
  for (Errors& errors : set.baselines.errors) errors = {read_total(reader), read_total(reader)};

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

void Baselines::add(const Baselines& other) {
  pixels = checked_sum(pixels, other.pixels);
  for (size_t i = 0; i < errors.size(); ++i) {
    errors[i] = {checked_sum(errors[i].absolute, other.errors[i].absolute),
                 checked_sum(errors[i].squared, other.errors[i].squared)};
  }
}

void ObservationSet::require_fit(const StackWindow& wanted,
                                 const StackTrainingOptions& options) const {
  if (window != wanted) {
    if (name_of(window) == name_of(wanted)) reject("the observations have another drawn window");
    reject_setting("window", name_of(window), name_of(wanted));
  }
  if (loss != options.loss) reject_setting("loss", name_of(loss), name_of(options.loss));
  const auto stages_of = [](const std::optional<StackFilter>& filter) {
    return filter ? StackDefinition::of(*filter).stages : std::vector<StackStage>();
  };
  if (stages_of(after) != stages_of(options.after)) {
    reject("the observations and the training do not come after the same filter");
  }
  const auto is_wanted = [&](const GateTallies& g) { return g.gate == rounded(*options.gate); };
  if (options.gate && std::none_of(gates.begin(), gates.end(), is_wanted)) {
    reject("the observations lack gate ", name_of(*options.gate), "; observe again with that gate");
  }
  if (options.stages > 1) {
    reject("stages is ", options.stages,
           ", but observations serve one stage; train that, and then "
           "observe again after it");
  }
}

bool ObservationSet::add(const ObservationSet& other) {
  other.require_fit(window, {.loss = loss, .after = after});
  require_same_range("the observations", other.range, range);
  const auto same_gate = [](const auto& a, const auto& b) { return a.gate == b.gate; };
  if (!std::equal(gates.begin(), gates.end(), other.gates.begin(), other.gates.end(), same_gate)) {
    reject("the observations have gate ", names_of(other.gates), ", but those before have gate ",
           names_of(gates));
  }
  if (std::ranges::includes(shards, other.shards)) return false;
  if (std::ranges::includes(other.shards, shards)) {
    *this = other;
    return false;
  }
  ObservationSet total = *this;
  total.shards.insert(other.shards.begin(), other.shards.end());
  if (const size_t both = shards.size() + other.shards.size() - total.shards.size()) {
    reject(both, " of the ", other.shards.size(),
           " shards in this sum were added already, and would count twice; leave those out");
  }
  total.pixels = checked_sum(pixels, other.pixels);
  total.baselines.add(other.baselines);
  for (size_t i = 0; i < gates.size(); ++i) {
    for (int part = 0; part < GateTallies::parts; ++part) {
      total.gates[i].of[part].add(other.gates[i].of[part]);
    }
  }
  add_notes(total.notes, other.notes);
  *this = std::move(total);
  return true;
}

void add_notes(StackFilter::Record& notes, const StackFilter::Record& more) {
  const StackFilter::Record known = notes;
  for (const auto& note : more) {
    if (std::find(known.begin(), known.end(), note) == known.end()) notes.push_back(note);
  }
  std::sort(notes.begin(), notes.end());
}

StackObservations ObservationSet::share(ObservationSet set) {
  StackObservations shared;
  shared.set_ = std::make_shared<const ObservationSet>(std::move(set));
  return shared;
}

StackObservations StackObservations::load(const std::string& path) {
  return ObservationSet::share(decode_observations(read_file(path, kObservationFile), path));
}

void StackObservations::save(const std::string& path) const {
  write_file(path, encode_observations(*set_));
}

const StackWindow& StackObservations::window() const { return set_->window; }
StackLoss StackObservations::loss() const { return set_->loss; }
const std::optional<StackFilter>& StackObservations::after() const { return set_->after; }
int64_t StackObservations::pixels() const { return set_->pixels; }
const StackFilter::Record& StackObservations::notes() const { return set_->notes; }

std::vector<StackGate> StackObservations::gates() const {
  std::vector<StackGate> gates;
  gates.reserve(set_->gates.size());
  for (const GateTallies& tallies : set_->gates) gates.push_back(tallies.gate);
  return gates;
}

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
  writer.number<int64_t>(set.baselines.pixels);
  for (const Errors& errors : set.baselines.errors) {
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
