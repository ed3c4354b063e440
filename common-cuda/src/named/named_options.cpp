#include <algorithm>

#include "named/table.h"
#include "runtime/executor.h"

namespace cellular {
namespace {

const NamedOption& option_named(Capability capability, std::string_view name) {
  for (const NamedOption& option : table_of(capability)) {
    if (option.info.name == name) return option;
  }
  std::vector<std::string> known;
  for (const NamedOption& option : table_of(capability)) known.push_back(option.info.name);
  reject("there is no option '", name, "'; the options are ", listed(known));
}

// `value` in the type of `like`.
OptionValue in_its_type(const OptionInfo& info, const OptionValue& value, const OptionValue& like) {
  constexpr std::array kTypes{"true or false", "a whole number", "a number", "text"};
  if (std::holds_alternative<double>(like) && std::holds_alternative<std::int64_t>(value)) {
    return static_cast<double>(std::get<std::int64_t>(value));
  }
  if (value.index() != like.index()) {
    reject(info.name, " is ", kTypes[value.index()], "; it must be ", kTypes[like.index()]);
  }
  if (!info.choices.empty() &&
      std::count(info.choices.begin(), info.choices.end(), std::get<std::string>(value)) == 0) {
    reject(info.name, " is '", std::get<std::string>(value), "'; it must be one of ",
           listed(info.choices));
  }
  return value;
}

void validate(const OptionValues& values) {
  validate(values.stereo);
  validate(values.flow);
  validate(values.superpixels);
  validate(values.training);
  validate(values.samples);
  validate(values.execution);
}

}  // namespace

NamedOptions::NamedOptions(Capability capability) : capability_(capability) {
  table_of(capability);
}

std::vector<OptionInfo> NamedOptions::list() const {
  std::vector<OptionInfo> all;
  for (const NamedOption& option : table_of(capability_)) all.push_back(option.info);
  return all;
}

NamedOptions::Changes NamedOptions::stored() const {
  OptionValues copy = values_;
  Changes all;
  for (const NamedOption& option : table_of(capability_)) {
    all[option.info.name] = (option.get_as_set ? option.get_as_set : option.get)(copy);
  }
  return all;
}

const OptionInfo& NamedOptions::info(std::string_view name) const {
  return option_named(capability_, name).info;
}

// Getters share their way to an option with setters, and change nothing.
OptionValue NamedOptions::get(std::string_view name) const {
  return option_named(capability_, name).get(const_cast<OptionValues&>(values_));
}

void NamedOptions::set(const Changes& changes) {
  for (const auto& change : changes) option_named(capability_, change.first);
  OptionValues changed = values_;
  for (const NamedOption& option : table_of(capability_)) {
    const auto change = changes.find(option.info.name);
    if (change == changes.end()) continue;
    option.set(changed, in_its_type(option.info, change->second, option.get(changed)));
  }
  validate(changed);
  values_ = std::move(changed);
}

}  // namespace cellular
