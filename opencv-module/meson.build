opencv = dependency('opencv5', 'opencv4', required: get_option('opencv'), include_type: 'system')
if not opencv.found()
  subdir_done()
endif

# views.hpp, for the programs that hand OpenCV's arrays to the core.
opencv_views = declare_dependency(include_directories: 'src', dependencies: [core, opencv])

opencv_module_include = include_directories('include')
opencv_module_objects = static_library('opencv-module',
  'src/arrays.cpp', 'src/denoiser.cpp', 'src/errors.cpp', 'src/flow.cpp', 'src/settings.cpp',
  'src/stack_filter.cpp', 'src/stereo.cpp', 'src/superpixels.cpp', 'src/trainer.cpp',
  # CV_EXPORTS exports a class only while a module is being built.
  cpp_args: ['-DCVAPI_EXPORTS', sanitizer_args, as_one_args],
  override_options: as_one,
  include_directories: [opencv_module_include, core_public_include],
  dependencies: opencv,
  gnu_symbol_visibility: 'inlineshidden',
)
opencv_module_library = shared_library('opencv_cellmat',
  link_whole: opencv_module_objects,
  dependencies: [core, one_unwinder, opencv],
  link_args: '-Wl,--version-script=' + meson.current_source_dir() / 'exports.map',
  link_depends: 'exports.map',
  version: library_version,
  install: true,
  install_rpath: '$ORIGIN',
)
opencv_module = declare_dependency(link_with: opencv_module_library,
                                   include_directories: opencv_module_include, dependencies: opencv)
meson.override_dependency('opencv-cellmat', opencv_module)

install_subdir('include/opencv2', install_dir: get_option('includedir'))

pkgconfig.generate(name: 'opencv-cellmat',
                   description: 'Stereo, optical flow, superpixels and stack filters for OpenCV',
                   requires: 'opencv' + opencv.version().split('.')[0],
                   libraries: ['-L${libdir}', '-lopencv_cellmat'] + user_rpath)
