if not with_cuda
  subdir_done()
endif

check_program = declare_dependency(
  link_whole: static_library('cuda-check', 'check.cpp', 'profiler.cpp',
    include_directories: [core_include, test_include],
    dependencies: [cuda_runtime, dependency('CLI11', include_type: 'system')],
    override_options: 'optimization=0',
  ),
  dependencies: open_core,
)
cuda_check = executable('cellmat-cuda-check', dependencies: check_program)
test('CUDA equals the CPU', cuda_check, timeout: 900, suite: 'cuda', is_parallel: false,
     priority: -1)

# So that a fault of the program itself is not found only where there is a GPU.
simulated_check = executable('simulated-cuda-check', dependencies: [check_program, on_simulated_gpu])
foreach part, arguments : {'compares': ['--repeats', '0'],
                           'times': ['--repeats', '1', '--profile', '--only', 'superpixels_fast']}
  test('CUDA check @0@ on the simulated GPU'.format(part), simulated_check,
       args: ['--largest', '80', arguments], timeout: 900, suite: 'cuda')
endforeach

test('CUDA executor on the simulated GPU',
     executable('cuda_test', 'executor_test.cpp', 'faults_test.cpp', 'fork_test.cpp',
                'trial_test.cpp',
                dependencies: [open_core, on_simulated_gpu, gtest, gmock],
                override_options: test_options),
     args: '--gtest_filter=-' + ':'.join(forking), timeout: 900, suite: ['cuda', 'address'])

test('no kernel spills', files('resources.sh'), args: meson.project_build_root() / 'common-cuda',
     depends: cuda_kernel_objects, suite: 'cuda')

cuda_traffic = executable('cellmat-cuda-traffic', 'traffic.cpp',
  cpp_args: '-DPTXAS_REPORTS="@0@"'.format(meson.project_build_root() / 'common-cuda'),
  link_whole: checked_kernels,
  dependencies: [open_core, dependency('CLI11', include_type: 'system')],
  override_options: test_options,
)
# 2^20 numbers of 8 bytes are read and written in each of three launches, and as many gains are read.
test('traffic is counted', find_program('sh'), suite: 'cuda',
     args: ['-c', '"$0" --only train --width 256 --height 256 | grep " 3 *0 *58.720 "', cuda_traffic])
