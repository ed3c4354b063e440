core_sources += files('formats.cpp')
core_kernels += ['imaging/pyramid-inl.h']
