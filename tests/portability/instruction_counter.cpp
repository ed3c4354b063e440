// A plugin for QEMU 7 or 8 that prints how many instructions a program with one thread has run.
// Debian ships no header for plugins, so the little that it uses is declared here.
#include <cinttypes>
#include <cstddef>
#include <cstdio>

extern "C" {

struct Block;
void qemu_plugin_register_vcpu_tb_trans_cb(std::uint64_t id, void (*)(std::uint64_t, Block*));
void qemu_plugin_register_vcpu_tb_exec_cb(Block* block, void (*)(unsigned, std::size_t), int flags,
                                          std::size_t datum);
void qemu_plugin_register_atexit_cb(std::uint64_t id, void (*)(std::uint64_t, void*), void* datum);
std::size_t qemu_plugin_tb_n_insns(const Block* block);

int qemu_plugin_version = 1;

int qemu_plugin_install(std::uint64_t id, const void* /*info*/, int /*argc*/, char** /*argv*/) {
  static std::uint64_t total = 0;
  qemu_plugin_register_vcpu_tb_trans_cb(id, [](std::uint64_t /*id*/, Block* block) {
    qemu_plugin_register_vcpu_tb_exec_cb(
        block, [](unsigned /*cpu*/, std::size_t count) { total += count; }, 0,
        qemu_plugin_tb_n_insns(block));
  });
  qemu_plugin_register_atexit_cb(
      id,
      [](std::uint64_t /*id*/, void* /*datum*/) {
        std::printf("%" PRIu64 "\n", total);
        std::fflush(stdout);
      },
      nullptr);
  return 0;
}
}
