# These are compiled apart from their callers, so that the simulated GPU's linker can come between.
if with_cuda
  core_sources += files('context.cpp', 'devices.cpp', 'executor.cpp', 'launch_queue.cpp',
                        'pinned_ring.cpp', 'status.cpp')
else
  core_sources += files('../no_cuda.cpp')
endif
