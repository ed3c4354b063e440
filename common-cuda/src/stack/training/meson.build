core_sources += files('alignment.cpp', 'choice.cpp', 'gains.cpp', 'iteration.cpp', 'max_flow.cpp',
                      'noise.cpp', 'observations.cpp', 'observe.cpp', 'pairs.cpp', 'problem.cpp',
                      'trainer.cpp')
core_options += files('options.cpp')
core_kernels += ['stack/training/kernels-inl.h']
