if not (with_command and with_gstreamer and with_python)
  subdir_done()
endif

test('the manual', python,
     args: ['-m', 'pytest', '--quiet', '-p', 'no:cacheprovider', files('manual_test.py')],
     env: gstreamer_environment + {'BUILD': meson.project_build_root(), 'PYTHONPATH': python_path,
                                   'HAS_CUDA_MEMORY': gstreamer_cuda.found().to_string(),
                                   'PYTHONDONTWRITEBYTECODE': '1'},
     depends: [cellmat_command, gstreamer_plugin, python_package], suite: 'docs', timeout: 600)
