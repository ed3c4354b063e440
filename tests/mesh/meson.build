scenario_sources += files('scenarios.cpp')
core_tests += files('kernels_test.cpp', 'mesh_test.cpp')
