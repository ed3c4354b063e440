core_sources += files(
  'binary_file.cpp', 'channels.cpp', 'denoiser.cpp', 'drawing.cpp', 'filter.cpp',
  'filter_file.cpp', 'frame_stream.cpp', 'gate.cpp', 'native_code.cpp', 'pattern_set.cpp',
  'program.cpp', 'sample_range.cpp', 'stage_runner.cpp', 'window.cpp',
)
core_kernels += ['stack/kernels-inl.h']
subdir('training')

# The end of native_code.cpp says why stderr is wrapped.
asmjit = declare_dependency(dependencies: cpp.find_library('asmjit'), link_args: '-Wl,--wrap=stderr')
core_dependencies += [asmjit, dependency('libzstd'), dependency('zlib')]

# Each trained built-in filter becomes a list of numbers, for filter.cpp to include.
as_numbers = {
  'command': ['sh', '-c', 'od -An -v -tu1 "$0" | sed -E "s/[0-9]+/&,/g"', '@INPUT@'],
  'capture': true,
}
foreach name : ['impulse', 'salt-pepper']
  core_sources += custom_target(input: 'built_in' / name + '.stackfilter', output: name + '.inc',
                                kwargs: as_numbers)
endforeach
