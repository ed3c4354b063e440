// The bytes of an observation file. docs/observation-file.md is the specification.
#pragma once

#include "stack/binary_file.h"
#include "stack/training/observations.h"

namespace cellular {

/// What a shard is known by in a sum.
uint64_t fingerprint_of(const ObservationSet& set);

std::string encode_observations(const ObservationSet& set);

/// Throws FileError, naming `path`.
ObservationSet decode_observations(std::string_view bytes, const std::string& path);

}  // namespace cellular
