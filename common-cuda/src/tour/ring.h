// A first tour, from a ring of neurons that learns the places.
#pragma once

#include "tour/atlas.h"

namespace cellular {

/// The places, in the order in which the ring passes them.
std::vector<int> order_by_ring(Workspace& workspace, const Atlas& atlas,
                               const TourOptions& options);

}  // namespace cellular
