core_tests += files('options_test.cpp')
