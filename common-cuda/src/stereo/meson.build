core_sources += files('disparity_search.cpp', 'matcher.cpp', 'options.cpp')
core_kernels += [
  'stereo/delivery-inl.h',
  'stereo/features-inl.h',
  'stereo/matching-inl.h',
  'stereo/refinement-inl.h',
]
