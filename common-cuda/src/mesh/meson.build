core_sources += files('builder.cpp', 'surface.cpp')
core_kernels += ['mesh/vertices-inl.h']
