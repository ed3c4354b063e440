core_sources += files('city_index.cpp', 'distances.cpp', 'improver.cpp', 'solver.cpp')
core_options += files('options.cpp')
core_kernels += ['tour/neighbours-inl.h']
