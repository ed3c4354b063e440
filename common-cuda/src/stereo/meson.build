core_sources += files('diagnosis.cpp', 'disparity_search.cpp', 'finishing.cpp', 'matcher.cpp', 'disparity.cpp', 'options.cpp',
                      'views.cpp', 'drift_corrector.cpp', 'rectifier.cpp')
core_kernels += ['stereo/drift-inl.h', 'stereo/rectifying-inl.h']
core_kernels += ['stereo/delivery-inl.h', 'stereo/features-inl.h', 'stereo/finishing-inl.h',
                 'stereo/published_energy-inl.h', 'stereo/robust_energy-inl.h',
                 'stereo/starts-inl.h']
