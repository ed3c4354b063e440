opencv = dependency('opencv4', required: get_option('opencv'), include_type: 'system')
if not opencv.found()
  subdir_done()
endif

# views.hpp, for the programs that hand OpenCV's arrays to the core.
opencv_views = declare_dependency(include_directories: 'src', dependencies: [core, opencv])

opencv_module_include = include_directories('include')
opencv_module_library = shared_library('opencv_cellmat',
  'src/engine.cpp', 'src/errors.cpp', 'src/result.cpp',
  'src/flow.cpp', 'src/stack_filter.cpp', 'src/stereo.cpp', 'src/superpixels.cpp',
  # CV_EXPORTS exports a class only while a module is being built.
  cpp_args: '-DCVAPI_EXPORTS',
  include_directories: opencv_module_include,
  dependencies: [core, opencv],
  gnu_symbol_visibility: 'inlineshidden',
  version: meson.project_version(),
  install: true,
  install_rpath: '$ORIGIN',
)
opencv_module = declare_dependency(link_with: opencv_module_library,
                                   include_directories: opencv_module_include, dependencies: opencv)
meson.override_dependency('opencv-cellmat', opencv_module)

install_headers('include/opencv2/cellmat.hpp', subdir: 'opencv2')

pkgconfig.generate(name: 'opencv-cellmat',
                   description: 'Stereo, optical flow, superpixels and stack filters for OpenCV',
                   requires: 'opencv4', libraries: ['-L${libdir}', '-lopencv_cellmat'] + user_rpath)
