if not with_gstreamer
  subdir_done()
endif

gstreamer_test = executable('gstreamer_test',
  'support/harness.cpp', 'support/pipeline.cpp', 'support/video.cpp',
  get_option('b_sanitize') == 'thread' ? 'support/thread_sanitizer.cpp' : [],
  'dlsflow_test.cpp', 'dlsstereo_test.cpp', 'elements_test.cpp', 'live_test.cpp', 'meta_test.cpp',
  'packed_stereo_test.cpp', 'pipelines_test.cpp', 'properties_test.cpp', 'qos_test.cpp',
  'samples_test.cpp', 'spasm_test.cpp', 'stackfilter_test.cpp', 'streams_test.cpp',
  'stress_test.cpp', 'temporal_filter_test.cpp',
  cpp_args: '-DSAMPLES_PATH="@0@:@1@"'.format(meson.project_source_root() / 'samples/gstreamer',
                                             samples_folder),
  include_directories: [core_include, test_include, gstreamer_plugin_include],
  link_with: scenarios,
  dependencies: [core, dependency('tbb'), gstreamer, gtest, gmock,
                 dependency('gstreamer-check-1.0', include_type: 'system'),
                 dependency('gstreamer-controller-1.0', include_type: 'system')],
  override_options: test_options,
)
gstreamer_environment = {'GST_PLUGIN_PATH_1_0': fs.parent(gstreamer_plugin.full_path()),
                         'GST_REGISTRY_1_0': meson.current_build_dir() / 'registry.bin'}
if get_option('b_sanitize') != 'none'
  # GStreamer's scanner has no sanitizer, so it cannot load the plugin. GLib's own allocator would
  # hide that memory is used anew.
  gstreamer_environment += {'GST_REGISTRY_FORK': 'no', 'G_SLICE': 'always-malloc'}
endif
test('gstreamer', gstreamer_test, args: '--gtest_filter=-Samples.*', depends: gstreamer_plugin,
     env: gstreamer_environment, timeout: 600, suite: 'gstreamer')
test('GStreamer samples', gstreamer_test, args: '--gtest_filter=Samples.*',
     depends: [gstreamer_plugin, samples], env: gstreamer_environment, timeout: 300, suite: 'samples')
