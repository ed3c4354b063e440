// More scenes with a known flow, made from those in the data. They show whether a method fits only
// the pairs that it is scored on.
#pragma once

#include "flow_scenes.h"

namespace benchmark {

/// Calls f(scene, name, set).
void for_each_flow_variant(
    const Path& data,
    const std::function<void(const FlowScene&, const std::string&, const std::string&)>& f);

}  // namespace benchmark
