// Runs the rounds of a self-organizing map.
#pragma once

#include <string_view>

#include "runtime/workspace.h"
#include "som/training.h"

namespace cellular {

/// Cells are activated by `density`, and draw by `chances`; without those, by `density` too.
PixelSource pixel_source(Workspace& workspace, const SpiralCells& cells,
                         Plane<const uint16_t> density, Plane<const uint16_t> chances = {});

/// Sums of pulls that are zero at the start of each round.
class Pulls {
 public:
  Pulls(Workspace& workspace, const Network& network);

  Pull* sums() const { return sums_; }
  /// Writes where the neurons move to.
  void apply(const Learning& learning, bool by_means, Point* moved);

 private:
  Executor& executor_;
  Network network_;
  Pull* sums_;
  Pull* next_sums_;
};

class Trainer {
 public:
  /// The neurons and the data lie between (0, 0) and `extent`.
  Trainer(Workspace& workspace, const Network& network, const MatrixOptions& matrix, Point extent,
          uint32_t seed)
      : executor_(workspace.executor()),
        network_(network),
        cells_(BufferedCells::make(workspace, matrix, extent, network.count())),
        pulls_(workspace, network),
        seed_(seed) {}

  /// The cells, with the neurons where they are now.
  const BufferedCells& refresh();

  /// A round of the on-line SOM, on about `draws` points. It writes where the neurons move to.
  template <class Source>
  void online_round(const Source& source, int draws, const Learning& learning, Point* moved) {
    executor_.launch(DrawAndCompete<Source>{source, refresh(), static_cast<float>(draws), seed_,
                                            round_++, pulls_.sums()},
                     grid_of(source.lattice()));
    pulls_.apply(learning, false, moved);
  }

  /// A round of the batch SOM.
  template <class Data>
  void batch_round(const Data& data, const Learning& learning, Point* moved) {
    executor_.launch(AllCompete<Data>{data, refresh(), pulls_.sums()}, grid_of(data.lattice()));
    pulls_.apply(learning, true, moved);
  }

  template <class Source>
  void train_online(const Source& source, int draws, const SomSchedule& schedule) {
    for (int round = 0; round < schedule.rounds; ++round)
      online_round(source, draws, Learning::in_round(schedule, round), network_.neurons);
  }

  template <class Data>
  void train_batch(const Data& data, const SomSchedule& schedule) {
    for (int round = 0; round < schedule.rounds; ++round)
      batch_round(data, Learning::in_round(schedule, round), network_.neurons);
  }

 private:
  Executor& executor_;
  Network network_;
  BufferedCells cells_;
  Pulls pulls_;
  uint32_t seed_;
  int round_ = 0;
};

}  // namespace cellular
