if not with_benchmarks
  subdir_done()
endif

benchmark_test = executable('benchmark_test', 'scores_test.cpp', 'program_test.cpp',
  cpp_args: ['-DBENCHMARK_PROGRAM="@0@"'.format(benchmark_program.full_path()),
             with_gstreamer ? '-DWITH_GSTREAMER' : []],
  include_directories: test_include,
  dependencies: [benchmark_parts, gtest, gmock],
  override_options: 'optimization=0',
)
test('benchmark', benchmark_test, depends: benchmark_program, suite: 'benchmarks', timeout: 300)
