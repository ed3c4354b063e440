#pragma once

#include <string_view>

#include "cellular/export.h"

namespace cellular {

/// Trades time for accuracy. A preset only sets options, and each can also be set alone.
enum class Preset {
  fast,
  balanced,
  quality,
  reference,  ///< The published operators and parameters.
};

inline constexpr Preset kDefaultPreset = Preset::balanced;

/// "fast", "balanced", "quality" or "reference".
CELLULAR_API std::string_view name_of(Preset preset);

}  // namespace cellular
