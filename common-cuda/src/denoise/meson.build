core_sources += files('block_filter.cpp', 'camera.cpp', 'cleaner.cpp', 'components.cpp',
                      'denoiser.cpp', 'impulses.cpp', 'noise.cpp', 'stuck_pixels.cpp',
                      'trainer.cpp')
core_options += files('options.cpp')
core_kernels += ['denoise/blocks-inl.h', 'denoise/components-inl.h', 'denoise/history-inl.h',
                 'denoise/impulses-inl.h', 'denoise/patches-inl.h']
