project('cellmat', 'cpp',
  version: '0.2.0',
  license: 'MIT',
  meson_version: '>= 0.61',
  default_options: ['cpp_std=c++20', 'buildtype=release', 'warning_level=2', 'b_ndebug=if-release'],
)

cpp = meson.get_compiler('cpp')
fs = import('fs')
pkgconfig = import('pkgconfig')

# Results are the same bits everywhere only if no compiler fuses a multiplication with an addition.
add_project_arguments('-ffp-contract=off', '-Wpedantic', '-Wshadow', language: 'cpp')
add_project_arguments(cpp.get_supported_arguments('-Wunused-const-variable=1'), language: 'cpp')
# Its first number is the sonames', and rises whenever a binary would not keep working.
library_version = '1.0.0'
version_define = '-DCELLMAT_VERSION="@0@"'.format(meson.project_version())

# Most of a file's time goes on the templates that its neighbours use too. So a library, or a folder
# of the core, is compiled as one file, and its private names must differ.
as_one = ['unity=on', 'unity_size=100']
as_one_args = cpp.get_supported_arguments('-Wno-subobject-linkage')

# Only the product is instrumented. The tests' own objects take most of the time to compile, and are
# then the same as in any other build.
sanitizer_args = []
if get_option('sanitize') != 'none'
  sanitizers = get_option('sanitize') == 'thread' ? 'thread' : 'address,undefined,float-cast-overflow'
  sanitizer_args = ['-fsanitize=' + sanitizers, '-fno-sanitize-recover=all', '-O1', '-g1', '-w']
  add_project_link_arguments('-fsanitize=' + sanitizers, language: ['c', 'cpp'])
endif
if get_option('sanitize') == 'fuzzer'
  sanitizer_args += '-fsanitize=fuzzer-no-link'
endif

# Installed programs find the libraries beside them, under any prefix.
program_rpath = '$ORIGIN/..' / get_option('libdir')
# Outside /usr the loader may not know that folder, so pkg-config tells a user's program.
is_system_prefix = get_option('prefix') == '/usr'
user_rpath = is_system_prefix ? [] : ['-Wl,-rpath,${libdir}']
library_folder = get_option('prefix') / get_option('libdir')

subdir('common-cuda')
subdir('gst-plugins')
subdir('opencv-module')
subdir('packaging')
# Another project's build takes only the libraries.
if not meson.is_subproject()
  subdir('python')
  subdir('tools')
  subdir('samples')
  subdir('benchmarks')
  subdir('tests')
endif

summary({'CPU layers': lane_layers.keys(), 'GPU architectures': with_cuda ? gpu_archs : 'none'}, list_sep: ' ')
