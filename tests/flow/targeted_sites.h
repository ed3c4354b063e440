// The site search with a data cost that a test can evaluate on its own.
#pragma once

#include "flow/matching.h"

namespace cellular {

/// A site's data cost is the distance of its label from its target.
struct ImproveTargetedSites {
  using Shape = Items<>;
  SiteSearch search;
  Plane<const Label> targets;
};

}  // namespace cellular
