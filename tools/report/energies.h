// The report of --energies.
#pragma once

#include <vector>

#include "cellular/local_search.h"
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

}  // namespace cellmat
