core_sources += files('absorption.cpp', 'clusters.cpp', 'describer.cpp', 'heritage.cpp', 'merger.cpp',
                      'options.cpp', 'pieces.cpp', 'published.cpp', 'segmenter.cpp', 'spasm.cpp')
core_kernels += [
  'superpixels/boundaries-inl.h',
  'superpixels/clusters-inl.h',
  'superpixels/features-inl.h',
  'superpixels/graph-inl.h',
  'superpixels/pieces-inl.h',
  'superpixels/published-inl.h',
  'superpixels/results-inl.h',
  'superpixels/tallies-inl.h',
  'superpixels/temporal-inl.h',
]
