with_command = opencv.found()
if not with_command
  subdir_done()
endif

# The benchmark scores by them too.
standard_scores = declare_dependency(
  link_with: static_library('standard-scores', 'disparity_scores.cpp', 'flow_scores.cpp',
                            dependencies: opencv),
  include_directories: '.',
  dependencies: opencv,
)

cellmat_command = executable('cellmat',
  'main.cpp', 'denoise.cpp', 'disparity_files.cpp', 'flow.cpp', 'flow_files.cpp', 'flow_request.cpp',
  'image_files.cpp', 'image_pair.cpp', 'inspect.cpp', 'material.cpp', 'observe.cpp', 'options.cpp',
  'output_file.cpp', 'reel.cpp', 'search_options.cpp', 'stereo.cpp', 'stereo_request.cpp',
  'train.cpp', 'training_request.cpp',
  cpp_args: '-DCELLMAT_VERSION="@0@"'.format(meson.project_version()),
  dependencies: [opencv_views, standard_scores, dependency('CLI11', include_type: 'system'),
                 dependency('nlohmann_json', include_type: 'system')],
  # The time goes in the core and the codecs, and CLI11 is slow to optimise.
  override_options: ['optimization=0'],
  install: true,
  install_rpath: program_rpath,
)
