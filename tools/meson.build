with_command = opencv.found()
if not with_command
  subdir_done()
endif

# The benchmark uses these too.
standard_scores = declare_dependency(
  link_with: static_library('standard-scores', 'disparity_scores.cpp', 'flow_scores.cpp',
                            'superpixel_scores.cpp', cpp_args: sanitizer_args, dependencies: opencv),
  include_directories: '.',
  dependencies: opencv,
)
file_formats = declare_dependency(
  link_with: static_library('file-formats',
    'city_collector.cpp', 'city_list.cpp', 'decoding.cpp', 'flow_files.cpp', 'image_files.cpp',
    'image_pair.cpp', 'output_file.cpp', 'text.cpp', 'text_lines.cpp', 'text_table.cpp',
    'tiff_check.cpp', 'tour_files.cpp',
    cpp_args: sanitizer_args,
    dependencies: [opencv_views, dependency('libtiff-4'), cpp.find_library('tiffxx')],
    override_options: 'optimization=1',
  ),
  include_directories: '.',
  dependencies: opencv_views,
)

cellmat_command = executable('cellmat',
  'main.cpp', 'calibration.cpp', 'denoise.cpp', 'devices.cpp', 'disparity_files.cpp', 'flow.cpp',
  'flow_request.cpp', 'inspect.cpp', 'material.cpp', 'mesh.cpp', 'mesh_files.cpp',
  'observe.cpp', 'options.cpp', 'reel.cpp', 'samples.cpp', 'search_options.cpp', 'som_options.cpp',
  'stereo.cpp', 'stereo_request.cpp', 'superpixels.cpp', 'superpixels_request.cpp', 'tour.cpp',
  'train.cpp', 'training_request.cpp',
  # The time goes in the core and the codecs, and CLI11 is slow to compile: so once, and unoptimised.
  cpp_args: [version_define, sanitizer_args, '-O0'],
  override_options: ['unity=on', 'unity_size=100'],
  dependencies: [file_formats, standard_scores,
                 dependency('CLI11', include_type: 'system'),
                 dependency('nlohmann_json', include_type: 'system')],
  install: true,
  install_rpath: program_rpath,
)
