if not with_command
  subdir_done()
endif

command_test = executable('command_test', 'command_test.cpp', 'material_test.cpp', 'shards_test.cpp',
  'flow_test.cpp', 'mesh_test.cpp', 'stereo_test.cpp', 'superpixels_test.cpp', 'tour_test.cpp',
  'devices_test.cpp', 'files_test.cpp', 'limits_test.cpp',
  include_directories: test_include,
  dependencies: [file_formats, gtest, gmock, dependency('zlib'), dependency('libtiff-4'),
                 dependency('nlohmann_json', include_type: 'system')],
  override_options: ['optimization=0'],
)
test('command', command_test, args: '--gtest_filter=-Limits.*', depends: cellmat_command,
     timeout: 300, suite: ['tools', 'address'], priority: 1)  # The longest starts first.
# AddressSanitizer cannot start under a cap on memory.
test('limits', command_test, args: '--gtest_filter=Limits.*', depends: cellmat_command,
     timeout: 300, suite: 'tools')
