core_tests += files('kernels_test.cpp', 'som_test.cpp')
