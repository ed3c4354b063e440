#include <filesystem>
#include <memory>
#include <opencv2/core.hpp>
#include <sstream>

#include "cellular/stack_training.h"
#include "commands/options.h"
#include "report/results.h"

namespace cellmat {
namespace {

using Record = cellular::StackFilter::Record;

struct InspectRequest {
  std::string file;
  bool json = false;
};

Json json_of(const cellular::StackWindow& window) {
  Json samples = Json::array();
  for (const cellular::StackSample s : window.samples) samples.push_back({s.dx, s.dy, s.frame});
  return {{"window", name_of(window)}, {"drawing", drawing_of(window)}, {"samples", samples}};
}

Json json_of(const cellular::StackFilter& filter) {
  if (filter.is_automatic()) {
    return {{"filter", "auto"},
            {"latency", filter.latency()},
            {"choices", cellular::StackFilter::automatic_choices()}};
  }
  Json stages = Json::array();
  for (int i = 0; i < filter.stages(); ++i) {
    const cellular::StackTableInfo table = filter.table(i);
    Json stage = json_of(filter.window(i));
    stage["gate"] = name_of(filter.gate(i));
    stage["entries"] = table.entries;
    stage["ones"] = table.ones;
    stage["steps"] = table.steps;
    stages.push_back(stage);
  }
  return {{"latency", filter.latency()}, {"stages", stages}, {"record", filter.record()}};
}

Json json_of(const cellular::StackObservations& observations) {
  Json json = json_of(observations.window());
  json["loss"] = name_of(observations.loss());
  for (const cellular::StackGate& gate : observations.gates())
    json["gates"].push_back(name_of(gate));
  json["stage"] = observations.after() ? observations.after()->stages() + 1 : 1;
  json["pixels"] = observations.pixels();
  json["record"] = observations.notes();
  return json;
}

Json facts_of(const std::string& file) {
  if (is_built_in_name(file)) return json_of(cellular::StackFilter::built_in(file));
  if (std::filesystem::is_other(file)) {
    throw cellular::FileError("cannot inspect '" + file +
                              "': it is a pipe or a device; name a file");
  }
  const auto info = cellular::StackFileInfo::of(file);
  Json json{{"kind", info.is_filter ? "filter" : "observations"},
            {"version", info.version},
            {"bytes", info.bytes},
            {"checksum", cv::format("%08x", info.checksum)}};
  json.update(info.is_filter ? json_of(cellular::StackFilter::load(file))
                             : json_of(cellular::StackObservations::load(file)));
  return json;
}

std::string text_of(const Json& value) {
  if (!value.is_array()) return value.is_string() ? value.get<std::string>() : value.dump();
  return CLI::detail::join(value.get<std::vector<std::string>>(), ", ");
}

void print_fact(const std::string& prefix, const std::string& key, const Json& value) {
  if (key == "drawing") {
    std::istringstream rows(text_of(value));
    for (std::string row; std::getline(rows, row);)
      std::cout << (row.empty() ? "" : "  ") << row << '\n';
  } else if (key == "record") {
    for (const auto& [name, text] : value.get<Record>()) {
      std::cout << printable(name) << ": " << printable(text) << '\n';
    }
  } else if (key != "samples") {
    std::cout << prefix << key << ": " << text_of(value) << '\n';
  }
}

void inspect(const InspectRequest& request) {
  const Json facts = facts_of(request.file);
  if (request.json) return print(facts);
  for (const auto& fact : facts.items()) {
    if (fact.key() != "stages") {
      print_fact("", fact.key(), fact.value());
      continue;
    }
    std::cout << "stages: " << fact.value().size() << '\n';
    for (size_t i = 0; i < fact.value().size(); ++i) {
      const std::string prefix = "stage" + std::to_string(i + 1) + '.';
      for (const auto& part : fact.value()[i].items()) print_fact(prefix, part.key(), part.value());
    }
  }
}

}  // namespace

void add_inspect(CLI::App& program) {
  const auto request = std::make_shared<InspectRequest>();
  CLI::App& command =
      *program.add_subcommand("inspect", "Check a filter or observations, and show all about them");
  command.add_option("FILE", request->file, "A filter or observation file, or a built-in filter")
      ->required();
  add_json(command, request->json);
  command.callback([request] { inspect(*request); });
}

}  // namespace cellmat
