benchmarks_wanted = get_option('benchmarks').require(opencv.found(),
  error_message: 'the benchmark needs OpenCV')
cli11 = dependency('CLI11', required: benchmarks_wanted, include_type: 'system')
with_benchmarks = cli11.found() and cpp.has_header('opencv2/ximgproc/scansegment.hpp',
                                                   dependencies: opencv, required: benchmarks_wanted)
if not with_benchmarks
  subdir_done()
endif

# Only the peers and the core are timed, so the harness need not be slow to compile.
benchmark_options = ['optimization=1']

benchmark_parts = declare_dependency(
  link_with: static_library('benchmark-parts', 'scores.cpp', 'switching_median.cpp', 'table.cpp',
                            dependencies: opencv, override_options: benchmark_options),
  include_directories: '.',
  dependencies: opencv,
)

benchmark_program = executable('cellmat-benchmark',
  'main.cpp', 'harness.cpp', 'denoise.cpp', 'flow.cpp', 'stereo.cpp', 'superpixels.cpp',
  'training.cpp',
  dependencies: [benchmark_parts, cli11, core, highway, opencv_views],
  override_options: benchmark_options,
)
