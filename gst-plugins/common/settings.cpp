#include "common/settings.h"

namespace cellmat {

GType backend_type() {
  using cellular::Backend;
  static const GType type = register_enum<Backend>(
      "GstCellmatBackend",
      {named(Backend::automatic, "The GPU if it can be used, else the CPU"),
       named(Backend::cpu, "The CPU"), named(Backend::cuda, "An NVIDIA GPU, or else an error")});
  return type;
}

GType output_type() {
  static const GType type = register_enum<Output>(
      "GstCellmatOutput",
      {{Output::picture, "picture", "Ordinary video, to look at"},
       {Output::raw, "raw", "The numbers"},
       {Output::meta, "meta", "The input, untouched, with the numbers attached as a custom meta"}});
  return type;
}

GType preset_type() {
  using cellular::Preset;
  static const GType type = register_enum<Preset>(
      "GstCellmatSpeedPreset",
      {named(Preset::fast, "The least time"), named(Preset::balanced, "Between fast and quality"),
       named(Preset::quality, "The most accurate"),
       named(Preset::reference, "The published method")});
  return type;
}

}  // namespace cellmat
