core_sources += files('binary_file.cpp', 'denoiser.cpp', 'filter.cpp', 'native_code.cpp',
                      'pattern_set.cpp', 'program.cpp', 'sample_range.cpp', 'stage_runner.cpp',
                      'window.cpp')
core_kernels += ['stack/kernels-inl.h']
subdir('measuring')
subdir('training')

# The end of native_code.cpp says why stderr is wrapped.
asmjit = declare_dependency(dependencies: cpp.find_library('asmjit'), link_args: '-Wl,--wrap=stderr')
core_dependencies += [asmjit, dependency('libzstd'), dependency('zlib')]

# Each file of trained filters becomes a list of numbers, for a source file to include.
as_numbers = {
  'command': ['sh', '-c', 'od -An -v -tu1 "$0" | sed -E "s/[0-9]+/&,/g"', '@INPUT@'],
  'capture': true,
}
foreach file : ['auto.repertoire', 'impulse.stackfilter', 'salt-pepper.stackfilter']
  core_sources += custom_target(input: 'built_in' / file, output: '@BASENAME@.inc', kwargs: as_numbers)
endforeach
