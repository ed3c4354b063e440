scenario_sources += files('scenarios.cpp')
core_tests += files('kernels_test.cpp', 'matcher_test.cpp')
