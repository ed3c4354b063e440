core_sources += files('atlas.cpp', 'chart.cpp', 'distances.cpp', 'improver.cpp', 'options.cpp',
                      'ring.cpp', 'solver.cpp')
core_kernels += ['tour/neighbours-inl.h']
