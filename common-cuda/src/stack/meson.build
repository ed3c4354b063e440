core_sources += files('binary_file.cpp', 'denoiser.cpp', 'filter.cpp', 'pattern_set.cpp',
                      'program.cpp', 'sample_range.cpp', 'stage_runner.cpp', 'window.cpp')
core_kernels += ['stack/kernels-inl.h']
subdir('measuring')
subdir('training')

core_dependencies += [dependency('libzstd'), dependency('zlib')]

asmjit = cpp.find_library('asmjit', required: false)
# Ubuntu 22.04's has no such type, and its headers are not valid C++20.
with_native_code = (asmjit.found() and host_machine.cpu_family() == 'x86_64' and
                    cpp.has_type('asmjit::InstId', prefix: '#include <asmjit/core.h>'))
core_sources += files(with_native_code ? 'native_code.cpp' : 'no_native_code.cpp')
if with_native_code
  # The end of native_code.cpp says why stderr is wrapped.
  core_dependencies += declare_dependency(dependencies: asmjit, link_args: '-Wl,--wrap=stderr')
endif

# Each file of trained filters becomes a list of numbers, for a source file to include.
as_numbers = {
  'command': ['sh', '-c', 'od -An -v -tu1 "$0" | sed -E "s/[0-9]+/&,/g"', '@INPUT@'],
  'capture': true,
}
foreach file : ['auto.repertoire', 'impulse.stackfilter', 'salt-pepper.stackfilter']
  core_sources += custom_target(input: 'built_in' / file, output: '@BASENAME@.inc', kwargs: as_numbers)
endforeach
