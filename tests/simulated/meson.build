if not with_cuda
  subdir_done()
endif

wrapped_symbol = '_ZN8cellular18make_cuda_executorERKNS_9ExecutionE'
simulator = static_library('simulated-gpu',
  'absent.cpp', 'driver_api.cpp', 'introductions.cpp', 'launches.cpp', 'machine.cpp',
  'runtime_api.cpp',
  cpp_args: '-DWRAPPED_SYMBOL="@0@"'.format(wrapped_symbol),
  include_directories: [core_include, test_include],
  dependencies: cuda_runtime.partial_dependency(compile_args: true),
  override_options: test_options,
)
# For a program that links the core statically. The linker then finds no use for the real runtime.
on_simulated_gpu = declare_dependency(
  link_whole: [simulator, checked_executor, checked_kernels],
  link_args: '-Wl,--wrap=' + wrapped_symbol,
)

# With this folder in LD_LIBRARY_PATH, any program of the project runs on the simulated GPU, and so
# do GStreamer's CUDA elements.
simulated_library = shared_library('cellular', dependencies: [whole_core, on_simulated_gpu],
                                   soversion: library_version.split('.')[0])
simulated_folder = meson.current_build_dir()
simulated_drivers = []
# The real NVRTC would crash on this driver, so GStreamer is given one with none of its functions.
foreach name : ['libcuda.so.1', 'libnvcuvid.so.1', 'libnvrtc.so']
  simulated_drivers += custom_target(input: simulated_library, output: name, build_by_default: true,
                                     command: ['ln', '-sfr', '@INPUT@', '@OUTPUT@'])
endforeach
simulated_core = declare_dependency(
  link_with: simulated_library,
  include_directories: [core_include, test_include],
  dependencies: cuda_runtime.partial_dependency(compile_args: true),
)
