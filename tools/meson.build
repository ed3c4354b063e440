with_command = opencv.found()
if not with_command
  subdir_done()
endif

cellmat_command = executable('cellmat',
  'main.cpp', 'denoise.cpp', 'image_files.cpp', 'inspect.cpp', 'material.cpp', 'observe.cpp',
  'options.cpp', 'output_file.cpp', 'reel.cpp', 'train.cpp', 'training_request.cpp',
  cpp_args: '-DCELLMAT_VERSION="@0@"'.format(meson.project_version()),
  dependencies: [opencv_views, dependency('CLI11', include_type: 'system'),
                 dependency('nlohmann_json', include_type: 'system')],
  # The time goes in the core and the codecs, and CLI11 is slow to optimise.
  override_options: ['optimization=0'],
  install: true,
  install_rpath: program_rpath,
)
