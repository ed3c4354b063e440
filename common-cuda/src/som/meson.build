core_sources += files('density.cpp', 'trainer.cpp')
core_options += files('options.cpp')
core_kernels += ['som/density-inl.h', 'som/training-inl.h']
