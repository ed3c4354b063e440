core_sources += files('confidence.cpp', 'diagnosis.cpp', 'disparity.cpp', 'disparity_search.cpp',
                      'drift_corrector.cpp', 'finishing.cpp', 'matcher.cpp', 'rectifier.cpp',
                      'views.cpp')
core_options += files('options.cpp')
core_kernels += ['stereo/confidence-inl.h', 'stereo/delivery-inl.h', 'stereo/drift-inl.h',
                 'stereo/features-inl.h', 'stereo/finishing-inl.h', 'stereo/occlusions-inl.h',
                 'stereo/published_energy-inl.h', 'stereo/rectifying-inl.h',
                 'stereo/repeats-inl.h', 'stereo/robust_energy-inl.h', 'stereo/sky-inl.h', 'stereo/sparse_matches-inl.h',
                 'stereo/starts-inl.h']
