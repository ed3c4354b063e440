python = import('python').find_installation(modules: 'pybind11', required: get_option('python'))
with_python = python.found() and python.dependency(required: get_option('python')).found()
if not with_python
  subdir_done()
endif

# The interpreter's own pybind11 fits it; the system's may be too old.
pybind11_include = run_command(python, '-c', 'import pybind11; print(pybind11.get_include())',
                               check: true).stdout().strip()
pybind11 = declare_dependency(compile_args: ['-isystem', pybind11_include])
python_sources = files('src/estimators.cpp', 'src/module.cpp', 'src/stack_filters.cpp',
                       'src/tensors.cpp')
python_exports = meson.current_source_dir() / 'exports.map'
python_path = meson.current_build_dir()
package_folder = environment()
package_folder.prepend('PYTHONPATH', python_path)
meson.add_devenv(package_folder)
subdir('cellmat')
