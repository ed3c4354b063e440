if not opencv.found()
  subdir_done()
endif

opencv_module_test = executable('opencv_module_test',
  'contract_test.cpp', 'flow_test.cpp', 'settings_test.cpp', 'slic_test.cpp', 'stack_filter_test.cpp',
  'stereo_test.cpp', 'storage_test.cpp', 'superpixels_test.cpp', 'samples_test.cpp',
  include_directories: test_include,
  dependencies: [core, opencv_module, gtest, gmock],
  # The tests only call libraries, so optimising them would only slow the build.
  override_options: 'optimization=0',
)
test('OpenCV module', opencv_module_test, depends: samples,
     args: '--gtest_filter=-' + ':'.join(forking),
     suite: ['opencv-module', 'address'], timeout: 300)

if with_cuda
  gpu_mat_test = executable('gpu_mat_test', 'gpu_mat_test.cpp',
    dependencies: [simulated_core, opencv_module.partial_dependency(includes: true), opencv, gtest, gmock],
    link_with: opencv_module_objects,
    override_options: 'optimization=0',
  )
  test('GpuMat', gpu_mat_test, suite: ['opencv-module', 'address'], timeout: 300)
endif

if with_gstreamer
  demo_test = executable('demo_test', 'demo_test.cpp',
    cpp_args: source_define,
    include_directories: test_include,
    dependencies: [opencv, gtest, gmock],
    override_options: 'optimization=0',
  )
  test('demo', demo_test, depends: [cellmat_command, gstreamer_plugin, samples],
       suite: 'samples', timeout: 300)
endif
