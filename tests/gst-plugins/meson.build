if not with_gstreamer
  subdir_done()
endif

gstreamer_test = executable('gstreamer_test',
  'support/harness.cpp', 'support/pipeline.cpp', 'support/video.cpp',
  'dlsflow_test.cpp', 'dlsstereo_test.cpp', 'elements_test.cpp', 'pipelines_test.cpp',
  'spasm_test.cpp', 'stackfilter_test.cpp', 'temporal_filter_test.cpp',
  include_directories: [core_include, test_include, gstreamer_plugin_include],
  link_with: scenarios,
  dependencies: [core, gstreamer, gtest, gmock,
                 dependency('gstreamer-check-1.0', include_type: 'system')],
  override_options: test_options,
)
test('gstreamer', gstreamer_test, depends: gstreamer_plugin, timeout: 600, suite: 'gstreamer',
     env: {'GST_PLUGIN_PATH_1_0': fs.parent(gstreamer_plugin.full_path()),
           'GST_REGISTRY_1_0': meson.current_build_dir() / 'registry.bin'})
