#include "runtime/arguments.h"

#include "cellular/image.h"

namespace cellular {

std::ostream& operator<<(std::ostream& out, Size size) {
  return out << size.width << 'x' << size.height;
}

void require_size(std::string_view name, Size size) {
  if (size.width <= 0 || size.height <= 0) reject(name, " is empty (", size, ")");
  if (size.width > kMaxImageSide || size.height > kMaxImageSide ||
      std::int64_t{size.width} * size.height > kMaxImagePixels) {
    reject(name, " is ", size, "; the limits are ", kMaxImageSide, " a side and ", kMaxImagePixels,
           " pixels");
  }
}

void require_same_size(std::string_view name, Size size, std::string_view other_name, Size other) {
  if (size == other) return;
  reject(name, " is ", size, " but ", other_name, " is ", other, "; they must have the same size");
}

void reject_preset(Preset preset) {
  reject("preset is ", static_cast<int>(preset),
         "; it must be fast, balanced, quality or reference");
}

std::string_view name_of(Preset preset) {
  return name_among({"fast", "balanced", "quality", "reference"}, "preset", preset);
}

}  // namespace cellular
