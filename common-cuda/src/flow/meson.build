core_sources += files('correlation.cpp', 'estimator.cpp', 'frame_pyramid.cpp', 'interpolator.cpp',
                      'published_search.cpp', 'robust_search.cpp')
core_options += files('options.cpp')
core_kernels += ['flow/correlation-inl.h', 'flow/delivery-inl.h', 'flow/features-inl.h',
                 'flow/field-inl.h', 'flow/interpolation-inl.h', 'flow/keypoints-inl.h',
                 'flow/matching-inl.h', 'flow/occlusion-inl.h', 'flow/published-inl.h',
                 'flow/relaxation-inl.h', 'flow/surfaces-inl.h']
# This one includes the others as its steps, so it is compiled alone.
kernel_stubs += configure_file(input: kernel_stub, output: 'small_levels_kernels.cpp',
                               configuration: {'FILES': 'flow/small_levels-inl.h'})
