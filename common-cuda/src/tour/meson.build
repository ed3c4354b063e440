core_sources += files('atlas.cpp', 'distances.cpp', 'improver.cpp', 'ring.cpp', 'solver.cpp')
core_kernels += ['tour/neighbours-inl.h']
