core_public_include = include_directories('include')
core_include = include_directories('include', 'src')
highway = dependency('libhwy', include_type: 'system')

# Each folder of src adds its sources, its kernel files and what it links with.
core_sources = []
core_kernels = []
core_dependencies = [highway, dependency('tbb', include_type: 'system'), dependency('threads')]
core_defines = []

subdir('kernels')
foreach folder : ['runtime', 'imaging', 'matrix', 'som', 'dls', 'superpixels', 'mesh', 'tour',
                 'camera', 'stereo', 'flow', 'stack', 'denoise', 'named']
  subdir('src' / folder)
endforeach

kernel_stubs = []
cuda_kernel_objects = []
foreach file : core_kernels
  stub = configure_file(input: kernel_stub, configuration: {'FILE': file},
                        output: file.replace('-inl.h', '').underscorify() + '_kernels.cpp')
  kernel_stubs += stub
  if with_cuda
    cuda_kernel_objects += custom_target(input: stub, kwargs: nvcc_rule)
  endif
endforeach

kernel_libraries = []
foreach layer, settings : lane_layers
  kernel_libraries += static_library('kernels-' + layer, kernel_stubs,
                                     kwargs: kernel_library + settings)
endforeach

# The tests link this, to reach what the shared library hides.
core_static = static_library('cellular-static', core_sources, cuda_kernel_objects,
  cpp_args: core_defines + sanitizer_args,
  include_directories: core_include,
  dependencies: core_dependencies,
  gnu_symbol_visibility: 'inlineshidden',
)

# For every shared library. The file says why.
one_unwinder = declare_dependency(
  link_whole: static_library('unwinding', 'src/runtime/unwinding.cpp', gnu_symbol_visibility: 'hidden'),
  link_args: '-Wl,--wrap=_Unwind_Resume',
)

whole_core = declare_dependency(link_whole: [core_static] + kernel_libraries,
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
