# What CMake's find_package(cellmat) reads.
up_to_prefix = ''
foreach part : get_option('libdir').split('/')
  up_to_prefix += '../'
endforeach

foreach name : ['cellmat-config.cmake', 'cellmat-config-version.cmake']
  configure_file(input: name + '.in', output: name,
    configuration: {
      'VERSION': meson.project_version(),
      'INCLUDE_FROM_LIBDIR': up_to_prefix / get_option('includedir'),
      'OPENCV_MAJOR': opencv.found() ? opencv.version().split('.')[0] : '0',
    },
    install_dir: get_option('libdir') / 'cmake/cellmat',
    install_tag: 'devel',
  )
endforeach
