core_tests += files('frames_test.cpp', 'pyramid_test.cpp')
scenario_sources += files('scenarios.cpp')
