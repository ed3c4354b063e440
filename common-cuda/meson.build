core_public_include = include_directories('include')
core_include = include_directories('include', 'src')
highway = dependency('libhwy', include_type: 'system')

# Each folder of src adds its sources, its options, its kernel files and what it links with.
core_options = []
kernel_stubs = []
core_dependencies = [dependency('tbb', include_type: 'system'), dependency('threads')]
core_defines = []

subdir('kernels')
# The tests link these, to reach what the shared library hides.
core_folders = []
foreach folder : ['runtime', 'runtime/cuda', 'imaging', 'matrix', 'som', 'dls', 'superpixels', 'mesh',
                  'tour', 'camera', 'stereo', 'flow', 'stack', 'denoise', 'named']
  core_sources = []
  core_kernels = []
  folder_options = as_one
  subdir('src' / folder)
  core_folders += static_library(folder.underscorify(), core_sources,
    cpp_args: [core_defines, sanitizer_args, as_one_args],
    include_directories: core_include,
    dependencies: core_dependencies,
    gnu_symbol_visibility: 'inlineshidden',
    override_options: folder_options,
  )
  if core_kernels.length() > 0
    # One file that includes them all.
    kernel_stubs += configure_file(input: kernel_stub, output: folder + '_kernels.cpp',
                                   configuration: {'FILES': '"\n#include "'.join(core_kernels)})
  endif
endforeach

cuda_kernel_objects = []
foreach stub : with_cuda ? kernel_stubs : []
  cuda_kernel_objects += custom_target(input: stub, kwargs: nvcc_rule)
endforeach
kernel_libraries = []
foreach layer, settings : lane_layers
  kernel_libraries += static_library('kernels-' + layer, kernel_stubs,
                                     kwargs: kernel_library + settings)
endforeach
if with_cuda
  core_folders += static_library('cuda-kernels', cuda_kernel_objects, link_language: 'cpp')
endif

# For every shared library. The file says why.
one_unwinder = declare_dependency(
  link_whole: static_library('unwinding', 'src/runtime/unwinding.cpp', gnu_symbol_visibility: 'hidden'),
  link_args: '-Wl,--wrap=_Unwind_Resume',
)

whole_core = declare_dependency(link_whole: core_folders + kernel_libraries,
                                include_directories: core_public_include,
                                dependencies: core_dependencies)
core_library = shared_library('cellular',
  dependencies: [whole_core, one_unwinder],
  link_args: '-Wl,--version-script=' + meson.current_source_dir() / 'exports.map',
  link_depends: 'exports.map',
  version: library_version,
  install: true,
)
core = declare_dependency(link_with: core_library, include_directories: core_public_include)
meson.override_dependency('cellular', core)

install_subdir('include/cellular', install_dir: get_option('includedir'))
pkgconfig.generate(name: 'cellular', description: 'The core library of cellmat',
                   libraries: ['-L${libdir}', '-lcellular'] + user_rpath)
