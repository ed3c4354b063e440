core_sources += files('arguments.cpp', 'executor.cpp', 'host_executor.cpp', 'staging.cpp', 'workspace.cpp')
if with_cuda
  core_sources += files('cuda_executor.cpp')
endif
