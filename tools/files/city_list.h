// A plain list of cities, as people type it or a spreadsheet saves it.
#pragma once

#include "files/city_collector.h"
#include "files/text_lines.h"

namespace cellmat {

/// Reads all of `lines` into `instance`. Throws FileError.
void read_city_list(TextLines& lines, Instance& instance);

}  // namespace cellmat
