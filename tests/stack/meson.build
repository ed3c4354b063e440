core_tests += files('automatic_test.cpp', 'denoiser_test.cpp', 'filter_file_test.cpp',
                    'levels_test.cpp', 'measuring_test.cpp', 'noise_test.cpp',
                    'observations_test.cpp', 'solvers_test.cpp', 'stream_test.cpp',
                    'trainer_test.cpp', 'window_test.cpp')
core_tests += custom_target(input: 'version1.stackfilter', output: 'version1.inc', kwargs: as_numbers)
scenario_sources += files('filters.cpp', 'pictures.cpp', 'scenarios.cpp')
test_kernels += ['stack/lookups-inl.h']
