// Joins small superpixels of a finished result to their neighbours, on the host.
#pragma once

#include <cstdint>
#include <vector>

#include "cellular/superpixels.h"

namespace cellular {

/// The new name of each label, from 0 up. The smallest region joins its neighbour with the nearest
/// colour, until none has fewer than `least_area` pixels or one is left.
std::vector<std::int32_t> absorb(std::vector<Superpixel> regions,
                                 const std::vector<Adjacency>& pairs, int least_area);

}  // namespace cellular
