opencv = dependency('opencv4', required: get_option('opencv'), include_type: 'system')
if not opencv.found()
  subdir_done()
endif

# views.hpp, for the programs that hand OpenCV's arrays to the core.
opencv_views = declare_dependency(include_directories: 'src', dependencies: [core, opencv])
