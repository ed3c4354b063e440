core_sources += files('formats.cpp')
core_kernels += ['imaging/depth-inl.h', 'imaging/pyramid-inl.h']
