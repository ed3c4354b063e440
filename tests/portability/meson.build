executable('digests', 'digests.cpp', dependencies: open_core, override_options: test_options)
executable('repeat', 'repeat.cpp', dependencies: open_core, override_options: test_options)
shared_module('instruction-counter', 'instruction_counter.cpp')

probes = []
foreach layer, settings : lane_layers
  probes += static_library('probes-' + layer, test_stubs[0], kwargs: test_kernel_library + settings)
endforeach
executable('lanes', 'lanes.cpp', '../runtime/lane_conformance.cpp',
  '../../common-cuda/src/runtime/host_executor.cpp',
  cpp_args: core_defines,
  include_directories: [core_include, test_include],
  link_whole: probes,
  dependencies: dependency('tbb', include_type: 'system'),
  override_options: 'optimization=0',
  build_by_default: false,
)
