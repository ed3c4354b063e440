core_sources += files('builder.cpp')
core_options += files('options.cpp')
core_kernels += ['mesh/vertices-inl.h']
