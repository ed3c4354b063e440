// The command with `devices` as its only subcommand, for scripts/pack-cuda-check. The others need
// libraries for their files that are many times the size of the core.
#include <iostream>

#include "commands/commands.h"

int main(int argc, char** argv) try {
  CLI::App program("Lists and checks the processors that cellmat can use.", "cellmat");
  program.set_version_flag("--version", "cellmat " CELLMAT_VERSION);
  program.require_subcommand(1);
  cellmat::add_devices(program);
  CLI11_PARSE(program, argc, argv);
  return 0;
} catch (const std::exception& error) {
  std::cerr << "cellmat: " << error.what() << '\n';
  return 1;
}
