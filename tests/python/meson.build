if not with_python
  subdir_done()
endif

test('Python package', python,
     args: ['-m', 'pytest', '--quiet', '-p', 'no:cacheprovider', meson.current_source_dir()],
     env: {'PYTHONPATH': python_path, 'PYTHONDONTWRITEBYTECODE': '1'},
     depends: python_package, suite: 'python', timeout: 300)

if with_cuda
  test('Python package on the simulated GPU', find_program('env'),
       args: ['LD_LIBRARY_PATH=' + simulated_folder, 'CELLMAT_ON_SIMULATED_GPU=1', python.full_path(),
              '-m', 'pytest', '--quiet', '-p', 'no:cacheprovider', '-k', 'gpu', files('tensors_test.py')],
       env: {'PYTHONPATH': python_path, 'PYTHONDONTWRITEBYTECODE': '1'},
       depends: [python_package, simulated_drivers], suite: ['python', 'cuda'], timeout: 300)
endif
