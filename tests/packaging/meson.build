if not (opencv.found() and with_gstreamer and with_python)
  subdir_done()
endif

test('installed files', python,
     args: ['-m', 'pytest', '--quiet', '-p', 'no:cacheprovider', meson.current_source_dir()],
     env: {'BUILD': meson.project_build_root(), 'PREFIX': get_option('prefix'),
           'LIBDIR': get_option('libdir'), 'PYTHONDONTWRITEBYTECODE': '1'},
     depends: [cellmat_command, gstreamer_plugin, opencv_module_library, python_package],
     suite: 'packaging', timeout: 600)
