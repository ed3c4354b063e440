// What stereo and flow share: the options of a local search, and its energies.
#pragma once

#include "arrays.hpp"
#include "engine.hpp"

namespace cv::cellmat {

template <class Interface, class Core>
class WithSearch : public WithSettings<Interface> {
 public:
  CELLMAT_OPTION(int, Preset, "preset")
  CELLMAT_OPTION(int, Model, "model")
  CELLMAT_OPTION(bool, Temporal, "temporal")
  CELLMAT_OPTION(int, Seed, "seed")
  CELLMAT_OPTION(String, Operators, "operators")
  CELLMAT_OPTION(int, Frontiers, "frontiers")
  CELLMAT_OPTION(int, CellSide, "cell_side")
  CELLMAT_OPTION(int, Start, "start")
  CELLMAT_OPTION(int, Rounds, "rounds")
  CELLMAT_OPTION(int, CoarseRounds, "coarse_rounds")
  CELLMAT_OPTION(int, Patience, "patience")
  CELLMAT_OPTION(int, GradientPercent, "gradient_percent")
  CELLMAT_OPTION(bool, RecordEnergies, "record_energies")

  void getEnergies(OutputArray energies) const override {
    Mat1d rows(0, 3);
    if (const Core* const core = engine_.existingCore()) {
      for (const auto& [level, round, energy] : core->energies()) {
        rows.push_back(Mat1d(Matx13d(level, round, static_cast<double>(energy))));
      }
    }
    deliverRows(rows, energies);
  }

  void clear() override { engine_.forgetLastFrame(); }

 protected:
  using WithSettings<Interface>::WithSettings;

  Core& lastCore() const {
    if (engine_.existingCore() == nullptr) CV_Error(Error::StsError, "there is no result yet");
    return *engine_.existingCore();
  }

  Engine<Core> engine_;
};

}  // namespace cv::cellmat
