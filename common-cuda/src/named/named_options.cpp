#include "runtime/descriptor.h"
#include "runtime/executor.h"

namespace cellular {
namespace {

using Option = Descriptor<OptionValues>;
using Table = Descriptors<OptionValues>;

Option preset(void (*follow)(OptionValues&)) {
  return Option::choice("preset", AT(o.preset),
                        "Trades time for accuracy; reference is the published method.",
                        Preset::reference)
      .then(follow);
}

// The reference preset overrides the model that was set, but does not forget it.
Table stereo_preset_and_model() {
  const auto follow = [](OptionValues& o) {
    o.stereo.effort = StereoEffort::of(o.preset, o.stereo_model);
  };
  Option model =
      Option::choice("model", AT(o.stereo_model),
                     "The energy to minimise: this project's or the thesis's. It sets "
                     "the options of effort anew.",
                     StereoModel::published)
          .then(follow)
          .expert()
          .only_if({"the preset is not reference, whose model is always published",
                    [](const OptionValues& o) { return o.stereo.effort.model == o.stereo_model; }});
  model.get = [](const OptionValues& o) { return std::string(name_of(o.stereo.effort.model)); };
  return {preset(follow), model};
}

Descriptors<SampleFormat> sample_descriptors() {
  using Sample = Descriptor<SampleFormat>;
  return {
      Sample::of("depth", AT(o.depth),
                 "The bits that 16-bit values or floats use, from 8; 0 finds the levels in use. "
                 "Values of 8 bits always use all of theirs.",
                 0, kMaxDepth),
      Sample::of("high_bits", AT(o.high_bits), "Whether those are the high bits of 16, as in P010.")
          .expert()
          .only_if({"depth is set", [](const SampleFormat& o) { return o.depth != 0; }}),
      Sample::of("limited_range", AT(o.limited_range),
                 "Whether black is 16 and white is 235, as in video.")
          .expert(),
      Sample::of("chroma", AT(o.chroma), "Whether the values are U or V, whose top is 240.")
          .expert()
          .only_if({"limited_range is on", [](const SampleFormat& o) { return o.limited_range; }}),
      Sample::of("filtered_channels", AT(o.filtered),
                 "Bit c selects channel c; the others pass unchanged.", 0,
                 (1U << kMaxStackChannels) - 1)
          .expert()};
}

Descriptors<Execution> execution_descriptors() {
  using Place = Descriptor<Execution>;
  return {Place::choice("backend", AT(o.backend), "Where the work runs. All give the same bits.",
                        Backend::cuda),
          Place::of("threads", AT(o.threads),
                    "The most CPU threads to use; 0 is one for each core.", 0, kMaxThreads),
          Place::of("cuda_device_id", AT(o.cuda_device), "Which GPU to use.", 0)
              .expert()
              .only_if({"backend is not cpu",
                        [](const Execution& o) { return o.backend != Backend::cpu; }})};
}

/// A preset of the options at `part`, and those options.
template <auto part, class Options>
Table with_preset(const Descriptors<Options>& descriptors) {
  const auto follow = [](OptionValues& o) {
    (o.*part).effort = decltype(Options::effort)::of(o.preset);
  };
  return Table{preset(follow)}.with(descriptors, AT(o.*part));
}

// A density map comes with a call, so the conditions that ask for one cannot stand with the rest.
Table superpixel_table() {
  const Condition<OptionValues> has_no_map{"there is no density map",
                                           [](auto& o) { return !o.has_density_map; }};
  const Condition<OptionValues> makes_rounds{
      "online_rounds is above 0 (for the robust model, adaptivity too), or the robust model has a "
      "density map",
      [](auto& o) { return online_rounds_made(o.superpixels, o.has_density_map) > 0; }};
  const Condition<OptionValues> heeds_rounds{
      "the model is published, adaptivity is not 0, or there is a density map", [](auto& o) {
        return online_rounds_made(o.superpixels, o.has_density_map) >=
               o.superpixels.effort.online.rounds;
      }};
  Table table = with_preset<&OptionValues::superpixels>(superpixel_descriptors());
  for (Option& option : table) {
    const std::string name = option.info.name;
    if (name == "adaptivity") {
      option = std::move(option).only_if(has_no_map);
    } else if (name == "online_rounds") {
      option = std::move(option).only_if(heeds_rounds);
    } else if (name == "seed" || name.starts_with("online_")) {
      option = std::move(option).only_if(makes_rounds);
    }
  }
  return table;
}

Table interpolation_table() {
  return {Option::choice("preset", AT(o.preset), "Trades time for the flow's accuracy.",
                         Preset::quality)
              .then([](OptionValues& o) { o.interpolation.effort = FlowEffort::of(o.preset); })};
}

Table denoiser_table() {
  return Table{Option::choice("preset", AT(o.preset), "Trades time for accuracy.", Preset::quality)
                   .then([](OptionValues& o) { o.denoiser.effort = DenoiserEffort::of(o.preset); })}
      .with(denoiser_descriptors(), AT(o.denoiser));
}

// In the order of Capability.
std::vector<Table> make_tables() {
  std::vector<Table> tables{stereo_preset_and_model().with(stereo_descriptors(), AT(o.stereo)),
                            with_preset<&OptionValues::flow>(flow_descriptors()),
                            superpixel_table(),
                            Table().with(sample_descriptors(), AT(o.samples)),
                            Table()
                                .with(training_descriptors(), AT(o.training))
                                .with(sample_descriptors(), AT(o.samples)),
                            with_preset<&OptionValues::mesh>(mesh_descriptors()),
                            with_preset<&OptionValues::tour>(tour_descriptors()),
                            interpolation_table(),
                            denoiser_table()};
  for (Table& table : tables) {
    for (Option& option : table.with(execution_descriptors(), AT(o.execution)))
      option.info.default_value = option.get({});
  }
  return tables;
}

const Table& table_of(Capability capability) {
  static const std::vector<Table> tables = make_tables();
  require_range("the capability", static_cast<size_t>(capability), 0, tables.size() - 1);
  return tables[static_cast<size_t>(capability)];
}

const Option& option_named(Capability capability, std::string_view name) {
  for (const Option& option : table_of(capability)) {
    if (option.info.name == name) return option;
  }
  std::vector<std::string> known;
  for (const Option& option : table_of(capability)) known.push_back(option.info.name);
  reject("there is no option '", name, "'; the options are ", listed(known));
}

OptionValue in_its_type(const OptionInfo& info, const OptionValue& value) {
  constexpr std::array kTypes{"true or false", "a whole number", "a number", "text"};
  const OptionValue& like = info.default_value;
  if (std::holds_alternative<double>(like) && std::holds_alternative<std::int64_t>(value)) {
    return static_cast<double>(std::get<std::int64_t>(value));
  }
  if (value.index() != like.index()) {
    reject(info.name, " is ", kTypes[value.index()], "; it must be ", kTypes[like.index()]);
  }
  if (!info.choices.empty() &&
      std::ranges::count(info.choices, std::get<std::string>(value)) == 0) {
    reject(info.name, " is '", std::get<std::string>(value), "'; it must be one of ",
           listed(info.choices));
  }
  return value;
}

void validate(const OptionValues& values) {
  validate(values.stereo);
  validate(values.flow);
  validate(values.superpixels);
  validate(values.mesh);
  validate(values.tour);
  validate(values.interpolation);
  validate(values.denoiser);
  validate(values.training);
  validate(values.samples);
  validate(values.execution);
}

[[noreturn]] void refuse(const OptionInfo& option) {
  reject(option.name, " has no effect; it applies only if ", option.condition);
}

}  // namespace

NamedOptions::NamedOptions(Capability capability) : capability_(capability) {
  table_of(capability);
}

std::vector<OptionInfo> NamedOptions::list() const {
  std::vector<OptionInfo> all;
  for (const Option& option : table_of(capability_)) all.push_back(option.info);
  return all;
}

NamedOptions::Changes NamedOptions::stored() const {
  Changes all;
  for (const Option& option : table_of(capability_)) all[option.info.name] = option.get(values_);
  if (capability_ == Capability::stereo) all["model"] = std::string(name_of(values_.stereo_model));
  return all;
}

const OptionInfo& NamedOptions::info(std::string_view name) const {
  return option_named(capability_, name).info;
}

OptionValue NamedOptions::get(std::string_view name) const {
  return option_named(capability_, name).get(values_);
}

bool NamedOptions::applies(std::string_view name, std::optional<bool> has_density_map) const {
  if (!has_density_map) return applies(name, false) || applies(name, true);
  OptionValues in_call = values_;
  in_call.has_density_map = *has_density_map;
  return option_named(capability_, name).applies(in_call);
}

void NamedOptions::set(const Changes& changes) {
  for (const auto& change : changes) option_named(capability_, change.first);
  OptionValues changed = values_;
  for (const Option& option : table_of(capability_)) {
    const auto change = changes.find(option.info.name);
    if (change != changes.end()) option.set(changed, in_its_type(option.info, change->second));
  }
  validate(changed);
  values_ = std::move(changed);

  // What an option would be if it had not been set.
  OptionValues unset{.stereo_model = values_.stereo_model};
  if (const Option& first = table_of(capability_).front(); first.info.name == "preset")
    first.set(unset, first.get(values_));
  for (const auto& change : changes) ignored_.insert(change.first);
  std::erase_if(ignored_, [&](const std::string& name) {
    return (applies(name, false) && applies(name, true)) ||
           stored().at(name) == option_named(capability_, name).get(unset);
  });
}

void NamedOptions::set_calibration(const StereoRig& rig) {
  option_named(capability_, "calibration");
  validate(rig);
  values_.stereo.calibration = rig;
}

void NamedOptions::restore(const Changes& settings) {
  set(settings);
  for (const auto& setting : settings) ignored_.erase(setting.first);
}

void NamedOptions::require_effective() const {
  for (const std::string& name : ignored_) {
    if (!applies(name)) refuse(info(name));
  }
}

void NamedOptions::require_effective_in_call(bool has_density_map) {
  for (const std::string& name : ignored_) {
    if (!applies(name, has_density_map)) refuse(info(name));
  }
  ignored_.clear();
}

}  // namespace cellular
