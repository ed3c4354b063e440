# The build folder gets the whole package, so that it can be imported from there.
python_package = [python.extension_module('_core', python_sources,
  cpp_args: [version_define, as_one_args],
  dependencies: [get_option('wheel') ? whole_core : core, one_unwinder, pybind11,
                 python.dependency(include_type: 'system')],
  gnu_symbol_visibility: 'inlineshidden',
  link_args: '-Wl,--version-script=' + python_exports,
  # It only converts arguments, and pybind11 is slow to optimise.
  override_options: as_one + ['optimization=1'],
  install: true,
  install_tag: 'python-runtime',
  install_rpath: get_option('wheel') or is_system_prefix ? '' : library_folder,
  subdir: 'cellmat',
)]

foreach file : ['__init__.py', '_arrays.py', '_core.pyi', '_declared.py', '_hints.py',
                '_options.py', '_tensors.py', 'cv.py', 'denoiser.py', 'flow.py',
                'interpolation.py', 'py.typed', 'stack_filter.py', 'stereo.py',
                'superpixels.py', 'training.py']
  python_package += custom_target(input: file, output: file, command: ['cp', '@INPUT@', '@OUTPUT@'],
                                  build_by_default: true)
  python.install_sources(file, subdir: 'cellmat', pure: false, install_tag: 'python-runtime')
endforeach
alias_target('python-package', python_package)
