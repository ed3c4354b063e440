core_sources += files('buffered_cells.cpp')
core_kernels += ['matrix/buffered_cells-inl.h']
