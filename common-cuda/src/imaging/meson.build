core_sources += files('depth.cpp', 'formats.cpp')
core_kernels += ['imaging/depth-inl.h', 'imaging/pyramid-inl.h']
