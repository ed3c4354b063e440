core_sources += files('channels.cpp', 'confidence.cpp', 'depth.cpp', 'formats.cpp')
core_kernels += ['imaging/channels-inl.h', 'imaging/confidence-inl.h', 'imaging/depth-inl.h',
                 'imaging/pyramid-inl.h']
