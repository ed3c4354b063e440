gstreamer = []
foreach name : ['gstreamer-1.0', 'gstreamer-base-1.0', 'gstreamer-video-1.0']
  library = dependency(name, version: '>= 1.22', required: get_option('gstreamer'),
                       include_type: 'system')
  gstreamer += library
  with_gstreamer = library.found()
  if not with_gstreamer
    subdir_done()
  endif
endforeach

gstreamer_plugin_include = include_directories('.')
gstreamer_plugin = shared_library('gstcellmat',
  'common/aggregator.cpp', 'common/caps.cpp', 'common/element.cpp', 'common/frames.cpp',
  'common/input.cpp', 'common/latency.cpp', 'common/pool.cpp', 'common/seeker.cpp',
  'common/settings.cpp', 'common/transform.cpp',
  'dlsflow.cpp', 'dlsstereo.cpp', 'plugin.cpp', 'spasm.cpp', 'stackfilter.cpp',
  cpp_args: '-DCELLMAT_VERSION="@0@"'.format(meson.project_version()),
  dependencies: [core, gstreamer],
  gnu_symbol_visibility: 'inlineshidden',
  install: true,
  install_dir: get_option('libdir') / 'gstreamer-1.0',
  install_rpath: '$ORIGIN/..',
)
meson.add_devenv({'GST_PLUGIN_PATH': meson.current_build_dir()}, method: 'prepend')
