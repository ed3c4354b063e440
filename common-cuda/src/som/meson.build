core_sources += files('density.cpp', 'options.cpp', 'trainer.cpp')
core_kernels += ['som/density-inl.h', 'som/training-inl.h']
