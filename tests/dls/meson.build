core_tests += files('cell_search_test.cpp', 'driver_test.cpp', 'site_search_test.cpp')
test_kernels += 'dls/energies-inl.h'
