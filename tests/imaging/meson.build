core_tests += files('confidence_test.cpp', 'depth_test.cpp', 'frames_test.cpp', 'pyramid_test.cpp')
scenario_sources += files('scenarios.cpp')
