core_sources += files('impulses.cpp', 'levels.cpp', 'repertoire.cpp')
core_kernels += ['stack/measuring/kernels-inl.h']
