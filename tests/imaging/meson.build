core_tests += files('depth_test.cpp', 'frames_test.cpp', 'pyramid_test.cpp')
scenario_sources += files('scenarios.cpp')
