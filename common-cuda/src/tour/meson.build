core_sources += files('city_index.cpp', 'distances.cpp', 'improver.cpp', 'options.cpp',
                      'solver.cpp')
core_kernels += ['tour/neighbours-inl.h']
