core_sources += files('density.cpp', 'online.cpp')
core_kernels += ['som/batch-inl.h', 'som/density-inl.h', 'som/online-inl.h']
