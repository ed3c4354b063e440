scenario_sources += files('scenarios.cpp')
core_tests += files('stages_test.cpp', 'tour_test.cpp')
