if not with_gstreamer
  subdir_done()
endif

gstreamer_test_includes = [core_include, test_include, gstreamer_plugin_include]
gstreamer_test_libraries = [gstreamer, gtest, gmock, dependency('tbb'),
                            dependency('gstreamer-check-1.0', include_type: 'system')]
gstreamer_support = static_library('gstreamer-support',
  'support/harness.cpp', 'support/pipeline.cpp', 'support/video.cpp',
  get_option('sanitize') == 'thread' ? ['support/thread_sanitizer.cpp', no_workers] : [],
  include_directories: gstreamer_test_includes,
  dependencies: gstreamer_test_libraries,
  override_options: test_options,
)

gstreamer_test = executable('gstreamer_test',
  'dlsdenoise_test.cpp', 'dlsflow_test.cpp', 'dlsstereo_test.cpp', 'elements_test.cpp', 'interlaced_test.cpp',
  'depth_test.cpp', 'live_test.cpp', 'meta_test.cpp', 'stopping_test.cpp', 'dlsinterpolate_test.cpp',
  'packed_stereo_test.cpp', 'pipelines_test.cpp', 'properties_test.cpp', 'qos_test.cpp',
  'samples_test.cpp', 'spasm_test.cpp', 'stackfilter_test.cpp', 'streams_test.cpp',
  'stress_test.cpp', 'temporal_filter_test.cpp',
  cpp_args: source_define,
  include_directories: gstreamer_test_includes,
  link_with: scenarios,
  link_whole: gstreamer_support,
  dependencies: [core, gstreamer_test_libraries,
                 dependency('gstreamer-controller-1.0', include_type: 'system')],
  override_options: test_options,
)
gstreamer_environment = {'GST_REGISTRY_1_0': meson.current_build_dir() / 'registry.bin'}
if get_option('sanitize') == 'none'
  gstreamer_environment += {'GST_PLUGIN_PATH_1_0': fs.parent(gstreamer_plugin.full_path())}
else
  # GStreamer's scanner has no sanitizer, so the test loads the plugin itself. GLib's own allocator
  # would hide that memory is used anew.
  gstreamer_environment += {'PLUGIN_FILE': gstreamer_plugin.full_path(), 'G_SLICE': 'always-malloc'}
endif
# This one has a single thread, and would take minutes under ThreadSanitizer.
slow_case = get_option('sanitize') == 'thread' ? ':Qos.*LatencyForTheWork' : ''
test('gstreamer', gstreamer_test, args: '--gtest_filter=-Samples.*' + slow_case, depends: gstreamer_plugin,
     env: gstreamer_environment, timeout: 600, suite: ['gstreamer', 'address', 'thread'])
test('GStreamer samples', gstreamer_test, args: '--gtest_filter=Samples.*',
     depends: [gstreamer_plugin, samples], env: gstreamer_environment, timeout: 300, suite: 'samples')

if gstreamer_cuda.found()
  gstreamer_cuda_test = executable('gstreamer_cuda_test', 'cuda_memory_test.cpp',
    include_directories: gstreamer_test_includes,
    link_with: scenarios,
    link_whole: gstreamer_support,
    dependencies: [simulated_core, gstreamer_test_libraries],
    override_options: test_options,
  )
  # Through env, since Meson would put the real core's folder first. GStreamer's scanner, which has
  # no sanitizer, loads the simulated driver, which may have one.
  test('GStreamer on the simulated GPU', find_program('env'),
       args: ['LD_LIBRARY_PATH=' + simulated_folder, gstreamer_cuda_test],
       depends: [gstreamer_plugin, simulated_drivers], timeout: 600, suite: ['gstreamer', 'address'],
       env: gstreamer_environment + {'GST_REGISTRY_1_0': simulated_folder / 'registry.bin',
                                     'ASAN_OPTIONS': 'verify_asan_link_order=0'})
endif
