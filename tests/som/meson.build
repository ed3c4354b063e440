core_tests += files('som_test.cpp')
