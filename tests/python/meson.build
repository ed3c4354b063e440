if not with_python
  subdir_done()
endif

test('Python package', python,
     args: ['-m', 'pytest', '--quiet', '-p', 'no:cacheprovider', meson.current_source_dir()],
     env: {'PYTHONPATH': python_path, 'PYTHONDONTWRITEBYTECODE': '1'},
     depends: python_package, suite: 'python', timeout: 300)
