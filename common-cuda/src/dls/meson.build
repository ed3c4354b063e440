core_sources += files('driver.cpp')
core_options += files('options.cpp')
core_kernels += ['dls/components-inl.h']
