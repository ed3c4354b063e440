gstreamer = []
foreach name : ['gstreamer-1.0', 'gstreamer-base-1.0', 'gstreamer-video-1.0']
  library = dependency(name, version: '>= 1.20', required: get_option('gstreamer'),
                       include_type: 'system')
  gstreamer += library
  with_gstreamer = library.found()
  if not with_gstreamer
    subdir_done()
  endif
endforeach

gstreamer_cuda = dependency('gstreamer-cuda-1.0', include_type: 'system',
  required: get_option('gstreamer_cuda').require(with_cuda, error_message: 'CUDA is disabled'))
if gstreamer_cuda.found()
  gstreamer_cuda = declare_dependency(
    compile_args: '-DGST_USE_UNSTABLE_API',
    dependencies: [gstreamer_cuda, cpp.find_library('dl'),
                   cuda_runtime.partial_dependency(compile_args: true)],
  )
endif

gstreamer_plugin_include = include_directories('.', 'include')
gstreamer_plugin = shared_library('gstcellmat',
  'common/aggregator.cpp', 'common/caps.cpp', 'common/element.cpp', 'common/frame_memory.cpp',
  'common/frames.cpp', 'common/input.cpp', 'common/metas.cpp', 'common/properties.cpp',
  'common/qos.cpp', 'common/retimer.cpp', 'common/transform.cpp',
  gstreamer_cuda.found() ? 'common/gpu.cpp' : 'common/no_gpu.cpp',
  'dlsdenoise.cpp', 'dlsflow.cpp', 'dlsinterpolate.cpp', 'dlsstereo.cpp', 'packed_stereo.cpp',
  'plugin.cpp', 'spasm.cpp', 'stackfilter.cpp',
  include_directories: gstreamer_plugin_include,
  cpp_args: [version_define, sanitizer_args, as_one_args],
  override_options: as_one,
  dependencies: [core, one_unwinder, gstreamer, gstreamer_cuda],
  gnu_symbol_visibility: 'inlineshidden',
  link_args: '-Wl,--version-script=' + meson.current_source_dir() / 'exports.map',
  link_depends: 'exports.map',
  install: true,
  install_dir: get_option('libdir') / 'gstreamer-1.0',
  install_rpath: '$ORIGIN/..',
)
plugin_folder = environment()
plugin_folder.prepend('GST_PLUGIN_PATH', meson.current_build_dir())
meson.add_devenv(plugin_folder)

install_headers('include/gst/cellmat/meta.h', subdir: 'gstreamer-1.0/gst/cellmat')
pkgconfig.generate(name: 'gstreamer-cellmat-1.0', subdirs: 'gstreamer-1.0', requires: 'gstreamer-1.0',
                   description: 'Reads the metas of the cellmat elements')
