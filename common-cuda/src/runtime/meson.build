core_sources += files('arguments.cpp', 'executor.cpp', 'files.cpp', 'host_executor.cpp',
                      'staging.cpp', 'trial_jobs.cpp')
if with_cuda
  core_sources += files('cuda/context.cpp', 'cuda/devices.cpp', 'cuda/executor.cpp',
                        'cuda/launch_queue.cpp', 'cuda/pinned_ring.cpp', 'cuda/status.cpp')
else
  core_sources += files('no_cuda.cpp')
endif
