core_sources += files('cell_matrix.cpp')
core_kernels += ['matrix/projection-inl.h']
