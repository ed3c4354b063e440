core_sources += files('confidence.cpp', 'depth.cpp', 'formats.cpp')
core_kernels += ['imaging/confidence-inl.h', 'imaging/depth-inl.h', 'imaging/pyramid-inl.h']
