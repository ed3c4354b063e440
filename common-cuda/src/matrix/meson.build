core_sources += files('buffered_cells.cpp', 'cell_matrix.cpp')
core_kernels += ['matrix/buffered_cells-inl.h', 'matrix/voronoi-inl.h']
