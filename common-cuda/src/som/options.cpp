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

Descriptors<SomSchedule> schedule_descriptors(const std::string& som, bool needs_rounds) {
  using Option = Descriptor<SomSchedule>;
  constexpr float kLeastRate = 1e-6F;
  Descriptors<SomSchedule> all{
      Option::of(som + "_first_rate", AT(o.first_rate),
                 "the share of the way that a winner moves at first.", kLeastRate, 1),
      Option::of(som + "_last_rate", AT(o.last_rate),
                 "the share of the way that a winner moves at last.", kLeastRate, 1),
      Option::of(som + "_first_radius", AT(o.first_radius),
                 "how many neurons away a winner pulls at first.", 0, kMaxSomRadius),
      Option::of(som + "_last_radius", AT(o.last_radius),
                 "how many neurons away a winner pulls at last.", 0, kMaxSomRadius),
      Option::of(som + "_rounds", AT(o.rounds), "how many rounds it makes.", 0, kMaxSomRounds)};
  const Condition<SomSchedule> runs{som + "_rounds is not 0", [](auto& o) { return o.rounds > 0; }};
  for (Option& option : all) {
    option.info.help = "Of the " + som + " self-organizing map: " + option.info.help;
    option = std::move(option).effort();
    if (needs_rounds && &option != &all.back()) option = std::move(option).only_if(runs);
  }
  return all;
}

}  // namespace cellular
