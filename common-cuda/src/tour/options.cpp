#include "runtime/descriptor.h"
#include "tour/neighbours.h"

namespace cellular {

TourEffort TourEffort::of(Preset preset) {
  switch (preset) {
    case Preset::fast: return {10, {1, 0.1F, 4, 1, 10}, {}, 8, 1};
    case Preset::balanced: return {50, {1, 0.1F, 4, 1, 50}, {}, 8, 5};
    case Preset::quality: return {100, {1, 0.1F, 4, 1, 100}, {}, 8, 50};
    case Preset::reference: return {200, {1, 0.01F, 10, 1, 1000}, {}, 0, 0};
  }
  reject_preset(preset);
}

const Descriptors<TourOptions>& tour_descriptors() {
  using Option = Descriptor<TourOptions>;
  static const auto all =
      Descriptors<TourOptions>{
          Option::choice("metric", AT(o.metric),
                         "How edges are measured. A TSPLIB file names its own.", TourMetric::geo),
          Option::of("seed", AT(o.seed), kSeedHelp).expert(),
          Option::of("growth_rounds", AT(o.effort.growth_rounds),
                     "The rounds of the on-line map at each size of the growing ring.", 1, 1000)
              .effort(),
          Option::of("neighbours", AT(o.effort.neighbours),
                     "How many near cities a move may join a city to; 0 skips the local search.", 0,
                     FindNeighbours::kMost)
              .effort()
              .then([](TourOptions& o) {
                o.effort.kicks = o.effort.neighbours > 0 ? o.effort.kicks : 0;
              }),
          Option::of("kicks", AT(o.effort.kicks),
                     "How many random changes the search makes and mends, for each city.", 0, 10000)
              .effort()
              .only_if({"neighbours is not 0",
                        [](const TourOptions& o) { return o.effort.neighbours > 0; }})}
          .with(matrix_descriptors(), AT(o.matrix))
          .with(schedule_descriptors("online"), AT(o.effort.online))
          .with(schedule_descriptors("batch"), AT(o.effort.batch));
  return all;
}

void validate(const TourOptions& options) {
  tour_descriptors().check(options);
  if (options.effort.kicks > 0 && options.effort.neighbours == 0)
    reject("kicks is ", options.effort.kicks, " but neighbours is 0, so nothing could mend a kick");
}

}  // namespace cellular
