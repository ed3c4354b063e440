if not with_command
  subdir_done()
endif

command_test = executable('command_test', 'command_test.cpp', 'material_test.cpp', 'shards_test.cpp',
  'flow_test.cpp', 'mesh_test.cpp', 'stereo_test.cpp', 'superpixels_test.cpp', 'tour_test.cpp',
  'devices_test.cpp', '../../tools/output_file.cpp',
  include_directories: [test_include, '../../tools'],
  dependencies: [tour_files, opencv, gtest, gmock,
                 dependency('nlohmann_json', include_type: 'system')],
  override_options: ['optimization=0'],
)
test('command', command_test, depends: cellmat_command, timeout: 300, suite: 'tools')
