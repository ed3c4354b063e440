core_tests += files('buffered_cells_test.cpp')
test_kernels += ['matrix/probes-inl.h']
