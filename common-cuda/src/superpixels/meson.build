core_sources += files('merger.cpp', 'pieces.cpp', 'segmenter.cpp', 'spasm.cpp')
core_kernels += [
  'superpixels/boundaries-inl.h',
  'superpixels/clusters-inl.h',
  'superpixels/features-inl.h',
  'superpixels/pieces-inl.h',
  'superpixels/results-inl.h',
]
