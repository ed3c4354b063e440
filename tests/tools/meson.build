if not with_command
  subdir_done()
endif

command_test = executable('command_test', 'command_test.cpp', 'material_test.cpp', 'shards_test.cpp',
  'flow_test.cpp', 'mesh_test.cpp', 'stereo_test.cpp', 'superpixels_test.cpp', 'tour_test.cpp',
  'devices_test.cpp', 'files_test.cpp', 'limits_test.cpp',
  include_directories: test_include,
  dependencies: [file_formats, gtest, gmock, dependency('zlib'),
                 dependency('nlohmann_json', include_type: 'system')],
  override_options: ['optimization=0'],
)
test('command', command_test, args: '--gtest_filter=-Limits.*', depends: cellmat_command,
     timeout: 300, suite: ['tools', 'address'], priority: 1)  # The longest starts first.
# AddressSanitizer cannot start under a cap on memory.
test('limits', command_test, args: '--gtest_filter=Limits.*', depends: cellmat_command,
     timeout: 300, suite: 'tools')

if with_python
  test('files of other programs', python,
       args: ['-m', 'pytest', '--quiet', '-p', 'no:cacheprovider', meson.current_source_dir()],
       env: {'CELLMAT': cellmat_command.full_path(), 'PYTHONDONTWRITEBYTECODE': '1'},
       depends: cellmat_command, suite: 'tools', timeout: 600, priority: 1)
endif
