core_sources += files('diagnosis.cpp', 'disparity_search.cpp', 'finishing.cpp', 'matcher.cpp', 'disparity.cpp', 'options.cpp',
                      'views.cpp')
core_kernels += [
  'stereo/delivery-inl.h',
  'stereo/exposure-inl.h',
  'stereo/features-inl.h',
  'stereo/fractions-inl.h',
  'stereo/median-inl.h',
  'stereo/occlusion-inl.h',
  'stereo/published_energy-inl.h',
  'stereo/repeats-inl.h',
  'stereo/robust_energy-inl.h',
  'stereo/starts-inl.h',
]
