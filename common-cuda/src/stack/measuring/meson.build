core_sources += files('census.cpp', 'impulses.cpp', 'levels.cpp', 'repertoire.cpp')
core_kernels += ['stack/measuring/kernels-inl.h']
