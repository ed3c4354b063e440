#pragma once

#include <string_view>

#include "cellular/export.h"

namespace cellular {

/// Trades time for accuracy. A preset only sets options, and each can also be set alone.
enum class Preset { fast, balanced, quality };

inline constexpr Preset kDefaultPreset = Preset::balanced;

/// "fast", "balanced" or "quality".
CELLULAR_API std::string_view name_of(Preset preset);

}  // namespace cellular
