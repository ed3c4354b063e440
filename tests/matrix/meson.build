core_tests += files('buffered_cells_test.cpp', 'cell_matrix_test.cpp')
test_kernels += ['matrix/probes-inl.h']
