core_sources += files('estimator.cpp', 'flow_search.cpp', 'frame_pyramid.cpp', 'options.cpp')
core_kernels += [
  'flow/delivery-inl.h',
  'flow/features-inl.h',
  'flow/field-inl.h',
  'flow/matching-inl.h',
  'flow/occlusion-inl.h',
  'flow/relaxation-inl.h',
  'flow/warp-inl.h',
]
