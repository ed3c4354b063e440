core_sources += files('builder.cpp', 'options.cpp', 'surface.cpp')
core_kernels += ['mesh/vertices-inl.h']
