core_sources += files('clusters.cpp', 'describer.cpp', 'graph.cpp', 'published.cpp',
                      'segmenter.cpp', 'spasm.cpp', 'tracker.cpp')
core_options += files('options.cpp')
core_kernels += ['superpixels/boundaries-inl.h', 'superpixels/clusters-inl.h',
                 'superpixels/features-inl.h', 'superpixels/merging-inl.h', 'superpixels/pieces-inl.h',
                 'superpixels/published-inl.h', 'superpixels/results-inl.h']
