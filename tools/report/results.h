// What the subcommands print on standard output.
#pragma once

#include <iostream>
#include <opencv2/core.hpp>

#include "cellular/local_search.h"
#include "cellular/stack_training.h"
#include "report/json.h"

namespace cellmat {

inline void print(const std::vector<cellular::RoundEnergy>& energies) {
  for (const auto [level, round, energy] : energies) {
    std::cout << "level " << level << ", round " << round << ": energy " << energy << '\n';
  }
}

inline Json with_energies(Json report, const std::vector<cellular::RoundEnergy>& energies) {
  for (const auto [level, round, energy] : energies)
    report["energies"].push_back({{"level", level}, {"round", round}, {"energy", energy}});
  return report;
}

using Scores = std::vector<std::pair<const char*, cellular::DenoisingScore>>;

inline void print(const Scores& scores) {
  if (!scores.empty()) std::cout << cv::format("%-12s%8s%11s\n", "", "MAE", "PSNR");
  for (const auto& [name, score] : scores) {
    std::cout << cv::format("%-12s%8.3f%8.2f dB\n", name, score.mae, score.psnr);
  }
}

inline Json json_by_method(const Scores& scores) {
  Json json = Json::object();
  for (const auto& [name, score] : scores) json[name] = {{"mae", score.mae}, {"psnr", score.psnr}};
  return json;
}

}  // namespace cellmat
