flags_and_json = []
foreach name : ['CLI11', 'nlohmann_json']
  flags_and_json += dependency(name, include_type: 'system', required: opencv.found(), disabler: true)
endforeach
executable('cellmat-devices', 'devices_main.cpp', 'commands/devices.cpp',
  cpp_args: [version_define, '-O0'],
  dependencies: [core, flags_and_json],
  override_options: 'unity=on',
  build_by_default: false,
)

with_command = opencv.found()
if not with_command
  subdir_done()
endif

# The benchmark uses these too.
standard_scores = declare_dependency(
  link_with: static_library('standard-scores', 'report/disparity_scores.cpp',
                            'report/flow_scores.cpp', 'report/superpixel_scores.cpp',
                            cpp_args: sanitizer_args, dependencies: opencv, override_options: as_one),
  include_directories: '.',
  dependencies: opencv,
)

codecs = [cpp.find_library('csv', has_headers: 'csv.h')]
foreach name : ['vips-cpp', 'libtiff-4', 'OpenEXR', 'libavcodec', 'libavfilter', 'libavformat',
                'libavutil', 'yaml-cpp']
  codecs += dependency(name, include_type: 'system')
endforeach
file_formats = declare_dependency(
  link_with: static_library('file-formats',
    'files/calibration_files.cpp', 'files/named_numbers.cpp', 'files/stereo_footage.cpp',
    'files/city_collector.cpp', 'files/city_list.cpp', 'files/ffmpeg.cpp', 'files/flow_files.cpp',
    'files/footage.cpp', 'files/frame.cpp', 'files/image_files.cpp', 'files/number_arrays.cpp',
    'files/outputs.cpp', 'files/text_lines.cpp', 'files/tour_files.cpp', 'files/video_reader.cpp',
    'files/video_writer.cpp', 'report/messages.cpp',
    # The old names of libvips are macros, such as Rect.
    cpp_args: ['-DVIPS_DISABLE_COMPAT', sanitizer_args, as_one_args],
    dependencies: [codecs, opencv_views],
    override_options: as_one + ['optimization=1'],
  ),
  include_directories: '.',
  dependencies: [codecs, opencv_views],
)

cellmat_command = executable('cellmat',
  'main.cpp', 'commands/denoise.cpp', 'commands/devices.cpp', 'commands/flow.cpp',
  'commands/interpolate.cpp',
  'commands/inspect.cpp', 'commands/material.cpp', 'commands/mesh.cpp', 'commands/options.cpp',
  'commands/samples.cpp', 'commands/stereo.cpp', 'commands/superpixels.cpp', 'commands/tour.cpp',
  'commands/train.cpp', 'commands/calibrate.cpp',
  'calibration/board.cpp', 'calibration/fitting.cpp', 'calibration/markers.cpp',
  'files/disparity_files.cpp', 'files/mesh_files.cpp',
  # The time goes in the core and the codecs, and CLI11 is slow to compile: so it is not optimised.
  cpp_args: [version_define, sanitizer_args, '-O0'],
  override_options: as_one,
  dependencies: [file_formats, standard_scores, flags_and_json],
  install: true,
  install_rpath: program_rpath,
)
