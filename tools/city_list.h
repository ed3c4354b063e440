// A plain list of cities, as people type it or a spreadsheet saves it.
#pragma once

#include "city_collector.h"
#include "text_lines.h"

namespace cellmat {

/// Reads all of `lines` into `instance`. Throws FileError.
void read_city_list(TextLines& lines, Instance& instance);

}  // namespace cellmat
