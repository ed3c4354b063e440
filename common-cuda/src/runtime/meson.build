core_sources += files('arguments.cpp', 'executor.cpp', 'host_executor.cpp', 'staging.cpp', 'workspace.cpp')
core_sources += files(with_cuda ? 'cuda_executor.cpp' : 'no_cuda.cpp')
