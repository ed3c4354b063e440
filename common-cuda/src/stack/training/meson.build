core_sources += files(
  'alignment.cpp', 'choice.cpp', 'flood.cpp', 'footage.cpp', 'gains.cpp', 'iteration.cpp',
  'max_flow.cpp', 'noise.cpp', 'observation_file.cpp', 'observations.cpp', 'observe.cpp',
  'options.cpp', 'pairs.cpp', 'problem.cpp', 'surveys.cpp', 'symmetry.cpp', 'tally.cpp', 'trainer.cpp',
)
core_kernels += ['stack/training/iteration_kernels-inl.h', 'stack/training/observe_kernels-inl.h']
