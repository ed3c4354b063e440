core_sources += files('builder.cpp', 'options.cpp')
core_kernels += ['mesh/vertices-inl.h']
