core_sources += files('driver.cpp', 'options.cpp')
core_kernels += ['dls/components-inl.h']
