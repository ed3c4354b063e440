scenario_sources += files('scenarios.cpp')
core_tests += files('denoiser_test.cpp', 'kernels_test.cpp', 'trainer_test.cpp')
