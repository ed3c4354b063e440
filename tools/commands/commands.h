// The subcommands. Each adds its options to the program, and a callback that does its work and
// throws on failure.
#pragma once

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

namespace cellmat {

/// `Request` adds its flags as it is made, and `run` takes it once they are parsed.
template <class Request, class Run>
void add_command(CLI::App& program, const char* name, const char* help, Run run) {
  CLI::App& command = *program.add_subcommand(name, help);
  command.callback([request = std::make_shared<Request>(command), run] { run(*request); });
}

void add_train(CLI::App& program);
void add_observe(CLI::App& program);
void add_denoise(CLI::App& program);
void add_inspect(CLI::App& program);
void add_calibrate(CLI::App& program);
void add_stereo(CLI::App& program);
void add_flow(CLI::App& program);
void add_interpolate(CLI::App& program);
void add_superpixels(CLI::App& program);
void add_mesh(CLI::App& program);
void add_tour(CLI::App& program);
void add_devices(CLI::App& program);

}  // namespace cellmat
