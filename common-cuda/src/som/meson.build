core_sources += files('density.cpp', 'density_map.cpp', 'network.cpp', 'options.cpp', 'trainer.cpp')
core_kernels += [
  'som/density-inl.h',
  'som/density_map-inl.h',
  'som/network-inl.h',
  'som/training-inl.h',
]
