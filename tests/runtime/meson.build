core_tests += files('same_bits_test.cpp')
