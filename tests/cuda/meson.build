if not with_cuda
  subdir_done()
endif

cuda_check = executable('cellmat-cuda-check', 'check.cpp', 'profiler.cpp',
  dependencies: [open_core, dependency('CLI11', include_type: 'system')],
  override_options: test_options,
)
test('CUDA equals the CPU', cuda_check, timeout: 900, suite: 'cuda', is_parallel: false)
