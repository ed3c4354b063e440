scenario_sources += files('scenarios.cpp')
core_tests += files('mesh_test.cpp')
