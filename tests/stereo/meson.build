core_tests += files('kernels_test.cpp', 'matcher_test.cpp', 'published_test.cpp', 'report_test.cpp',
                    'steps_test.cpp', 'video_test.cpp')
core_tests += files('depth_test.cpp', 'drift_test.cpp', 'exposure_test.cpp', 'finishing_test.cpp')
scenario_sources += files('scenarios.cpp')
