gtest = dependency('gtest_main', required: get_option('tests'), include_type: 'system')
gmock = dependency('gmock', required: get_option('tests'), include_type: 'system')
rapidcheck = cpp.find_library('rapidcheck', required: get_option('tests'))
maxflow = dependency('maxflow', required: get_option('tests'), include_type: 'system')
if not (gtest.found() and gmock.found() and rapidcheck.found() and maxflow.found() and
        'plain' in lane_layers)
  subdir_done()
endif

test_include = include_directories('.')
source_define = '-DSOURCE_FOLDER="@0@"'.format(meson.project_source_root())
# Tests are mostly templates that run once: optimising them harder only slows the build.
test_options = ['optimization=1']

# Each folder adds its tests of the core, its scenarios, and kernels that exist only to be tested.
core_tests = []
scenario_sources = []
test_kernels = []
foreach folder : ['runtime', 'imaging', 'matrix', 'som', 'dls', 'superpixels', 'mesh', 'tour',
                 'camera', 'stereo', 'flow', 'stack', 'denoise', 'named']
  subdir(folder)
endforeach

test_stubs = []
test_cuda_objects = []
foreach file : test_kernels
  stub = configure_file(input: kernel_stub, configuration: {'FILES': file},
                        output: file.replace('-inl.h', '').underscorify() + '_kernels.cpp')
  test_stubs += stub
  if with_cuda
    test_cuda_objects += custom_target(input: stub, kwargs: nvcc_rule)
  endif
endforeach

test_kernel_library = kernel_library + {'include_directories': [core_include, test_include]}
test_kernel_libraries = []
foreach layer, settings : lane_layers
  test_kernel_libraries += static_library('test-kernels-' + layer, test_stubs,
                                          kwargs: test_kernel_library + settings)
endforeach

scenarios = static_library('scenarios',
  'support/rig.cpp', 'support/scenario.cpp', 'support/scenes.cpp', scenario_sources,
  test_cuda_objects,
  include_directories: [core_include, test_include],
)
# The core with nothing hidden, and the scenarios.
open_core = declare_dependency(
  include_directories: [core_include, test_include],
  link_whole: core_folders + [scenarios] + kernel_libraries + test_kernel_libraries,
  dependencies: core_dependencies,
)

checked_kernels = static_library('kernels-checked', kernel_stubs, test_stubs,
                                 cpp_args: checked_layer, kwargs: test_kernel_library)
checked_executor = static_library('checked-executor',
  'checked/access_tracker.cpp', 'checked/checked_executor.cpp',
  include_directories: [core_include, test_include],
  override_options: test_options,
)
no_workers = get_option('sanitize') == 'thread' ? files('support/no_workers.cpp') : []
core_test = executable('core_test', core_tests, 'support/executors.cpp', no_workers,
  cpp_args: '-DWITH_NATIVE_CODE=@0@'.format(with_native_code.to_int()),
  link_whole: [checked_executor, checked_kernels],
  dependencies: [open_core, gtest, gmock, rapidcheck, maxflow],
  override_options: test_options,
)
subdir('simulated')

foreach library : kernel_libraries
  if library.name() != 'kernels-plain'
    test(library.name() + ' shares no code', files('runtime/own_symbols.sh'),
         args: [library, library.name().split('-')[1]], suite: 'core')
  endif
endforeach
# Under a sanitizer these would take minutes, to reach code that the others reach too.
too_slow = get_option('sanitize') == 'none' ? [] : [
  '*OnThreadsAtALargerSize*', '*33/flow_moves*', '*33/stack_5x5*', '*33/stack_st*', '*33/stack_deep*',
  '*33/stack_in*', '*33/stack_pa*', '*33/stack_ac*', '*33/interpolation*', '*33/denoiser*',
]
# A sanitizer's allocator may be left locked in a forked child.
forking = get_option('sanitize') == 'none' ? [] : ['*ForkedChild*']
shards = 4
foreach shard : range(shards)
  test('core @0@ of @1@'.format(shard + 1, shards), core_test, timeout: 900,
       args: '--gtest_filter=-' + ':'.join(too_slow + forking), suite: ['core', 'address'],
       env: {'RC_PARAMS': 'seed=1', 'GTEST_TOTAL_SHARDS': shards.to_string(),
             'GTEST_SHARD_INDEX': '@0@'.format(shard)})
endforeach
# TBB is not instrumented, so these are the tests that bring their own threads.
if get_option('sanitize') == 'thread'
  test('core on threads', core_test, args: '--gtest_filter=*TheCallersThreads*:*RunningAtOnce*', timeout: 900,
       suite: 'thread')
endif

foreach folder : ['benchmarks', 'cuda', 'fuzz', 'gst-plugins', 'opencv-module', 'packaging',
                 'portability', 'python', 'tools', 'docs']
  subdir(folder)
endforeach
