#include <iostream>
#include <new>
#include <opencv2/core.hpp>

#include "commands/commands.h"
#include "files/outputs.h"

namespace {

constexpr int kFailure = 1;
constexpr int kBadUsage = 2;

int fail(int status, const std::string& message) {
  std::cerr << "cellmat: " << cellmat::printable(message) << '\n';
  return status;
}

int run(int argc, char** argv) {
  cellmat::handle_interrupts();
  CLI::App program(
      "Trains and applies stack filters; calibrates stereo cameras; finds depth, optical flow, "
      "superpixels, meshes and tours.",
      "cellmat");
  program.set_version_flag("--version", "cellmat " CELLMAT_VERSION);
  program.require_subcommand(0, 1);
  cellmat::add_train(program);
  cellmat::add_observe(program);
  cellmat::add_denoise(program);
  cellmat::add_inspect(program);
  cellmat::add_calibrate(program);
  cellmat::add_stereo(program);
  cellmat::add_flow(program);
  cellmat::add_interpolate(program);
  cellmat::add_superpixels(program);
  cellmat::add_mesh(program);
  cellmat::add_tour(program);
  cellmat::add_devices(program);
  try {
    program.parse(argc, argv);
  } catch (const CLI::Success& request) {
    return program.exit(request);
  }
  if (program.get_subcommands().empty()) {
    return fail(kBadUsage, "a subcommand is required; --help lists them");
  }
  cellmat::give_warnings();
  return std::cout.flush() ? 0 : fail(kFailure, "cannot write to standard output");
}

}  // namespace

int main(int argc, char** argv) try { return run(argc, argv); } catch (const CLI::Error& error) {
  return fail(kBadUsage, error.what());
} catch (const std::bad_alloc&) {
  return fail(kFailure, "out of memory");
} catch (const cv::Exception& error) {
  return fail(kFailure, error.code == cv::Error::StsNoMem ? "out of memory" : error.what());
} catch (const std::exception& error) {
  return fail(kFailure, error.what());
}
