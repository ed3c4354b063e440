scenario_sources += files('scenarios.cpp')
core_tests += files('kernels_test.cpp', 'labels_test.cpp', 'published_test.cpp', 'regions.cpp',
                    'segmenter_test.cpp', 'stages_test.cpp', 'tallies_test.cpp', 'temporal_test.cpp')
