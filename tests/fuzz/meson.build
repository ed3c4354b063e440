if not with_command
  subdir_done()
endif

fuzz_targets = declare_dependency(
  link_with: static_library('fuzz-targets', 'targets.cpp', include_directories: test_include,
                            dependencies: file_formats, override_options: 'optimization=0'),
  include_directories: test_include,
  dependencies: [file_formats, dependency('zlib')],
)
test('fuzz inputs',
     executable('fuzz_inputs_test', 'inputs_test.cpp', cpp_args: source_define,
                dependencies: [fuzz_targets, gtest], override_options: 'optimization=0'),
     suite: ['tools', 'address'])

# Every build compiles the entry, so that it is kept working. Only clang can link it.
fuzzer_entry = static_library('fuzzer-entry', 'fuzzer.cpp', include_directories: test_include)
if get_option('sanitize') == 'fuzzer'
  executable('fuzzer', link_whole: fuzzer_entry, dependencies: fuzz_targets,
             link_args: '-fsanitize=fuzzer')
endif
