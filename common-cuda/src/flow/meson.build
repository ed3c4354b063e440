core_sources += files('estimator.cpp', 'evidence.cpp', 'frame_pyramid.cpp', 'options.cpp', 'outputs.cpp',
                      'published_search.cpp', 'robust_search.cpp')
core_kernels += [
  'flow/delivery-inl.h',
  'flow/evidence-inl.h',
  'flow/features-inl.h',
  'flow/field-inl.h',
  'flow/fill-inl.h',
  'flow/matching-inl.h',
  'flow/occlusion-inl.h',
  'flow/pictures-inl.h',
  'flow/published_energy-inl.h',
  'flow/published_steps-inl.h',
  'flow/relaxation-inl.h',
  'flow/warp-inl.h',
]
