// The options that superpixels, meshes and tours share.
#include "runtime/descriptor.h"

namespace cellular {

Descriptors<MatrixOptions> matrix_descriptors() {
  using Option = Descriptor<MatrixOptions>;
  return {Option::choice("topology", AT(o.topology), "The shape of the cellular matrix's cells.",
                         Topology::hexagonal)
              .expert(),
          Option::of("search_range", AT(o.search_range),
                     "How many rings of cells a search may add; 0 is no limit.", 0, kMaxSearchRange)
              .expert()};
}

Descriptors<SomSchedule> schedule_descriptors(const std::string& som) {
  using Option = Descriptor<SomSchedule>;
  constexpr float kLeastRate = 1e-6F;
  return {Option::of(som + "_first_rate", AT(o.first_rate),
                     "The share of the way that a winner moves in the first round.", kLeastRate, 1)
              .effort(),
          Option::of(som + "_last_rate", AT(o.last_rate),
                     "The share of the way that a winner moves in the last round.", kLeastRate, 1)
              .effort(),
          Option::of(som + "_first_radius", AT(o.first_radius),
                     "How many neurons away a winner pulls in the first round.", 0, kMaxSomRadius)
              .effort(),
          Option::of(som + "_last_radius", AT(o.last_radius),
                     "How many neurons away a winner pulls in the last round.", 0, kMaxSomRadius)
              .effort(),
          Option::of(som + "_rounds", AT(o.rounds), "The rounds of this self-organizing map.", 0,
                     kMaxSomRounds)
              .effort()};
}

}  // namespace cellular
