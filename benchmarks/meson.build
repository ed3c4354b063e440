benchmarks_wanted = get_option('benchmarks').require(opencv.found(),
  error_message: 'the benchmark needs OpenCV')
cli11 = dependency('CLI11', required: benchmarks_wanted, include_type: 'system')
maxflow = dependency('maxflow', required: benchmarks_wanted, include_type: 'system')
with_benchmarks = cli11.found() and maxflow.found() and cpp.has_header(
  'opencv2/ximgproc.hpp', dependencies: opencv, required: benchmarks_wanted)
if not with_benchmarks
  subdir_done()
endif

# Only the peers and the core are timed, so the harness need not be slow to compile.
benchmark_options = ['optimization=1']

# These peers are the benchmark's own code, so they are optimised as the core is.
energy_peers = static_library('energy-peers', 'energy_peers.cpp', dependencies: [opencv, maxflow])

benchmark_parts = declare_dependency(
  link_whole: energy_peers,
  link_with: static_library('benchmark-parts', 'scores.cpp', 'switching_median.cpp', 'table.cpp',
                            dependencies: standard_scores, override_options: benchmark_options),
  include_directories: '.',
  dependencies: [standard_scores, maxflow],
)

element_benchmark = []
if with_gstreamer
  element_benchmark = declare_dependency(
    sources: files('elements.cpp'),
    compile_args: '-DCELLMAT_PLUGIN="@0@"'.format(gstreamer_plugin.full_path()),
    include_directories: gstreamer_plugin_include,
    dependencies: [gstreamer, dependency('gstreamer-app-1.0', include_type: 'system')],
  )
endif

python_benchmark = []
if with_python
  python_benchmark = declare_dependency(
    compile_args: '-DCELLMAT_PYTHON_PATH="@0@"'.format(python_path),
    dependencies: [pybind11, python.dependency(embed: true, include_type: 'system')],
  )
endif

benchmark_program = executable('cellmat-benchmark',
  'main.cpp', 'denoise.cpp', 'energy.cpp', 'faces.cpp', 'flow.cpp', 'growth.cpp', 'harness.cpp',
  'mesh.cpp', 'scenes.cpp', 'stereo.cpp', 'stereo_video.cpp', 'superpixels.cpp', 'tour.cpp',
  'training.cpp',
  dependencies: [benchmark_parts, cli11, core, element_benchmark, opencv_module,
                 opencv_views, python_benchmark, file_formats],
  override_options: benchmark_options,
)
