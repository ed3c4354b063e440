#include "stack/training/observations.h"

#include "cellular/files.h"
#include "stack/training/observation_file.h"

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

}  // namespace

void Rivals::add(const Rivals& other) {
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
    return filter ? filter->definition().stages : std::vector<StackStage>();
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
  total.rivals.add(other.rivals);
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

StackObservations::StackObservations(ObservationSet set)
    : set_(std::make_shared<const ObservationSet>(std::move(set))) {}

StackObservations StackObservations::load(const std::string& path) {
  return StackObservations(decode_observations(read_file(path, kObservationFile), path));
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

}  // namespace cellular
