core_sources += files('arguments.cpp', 'executor.cpp', 'host_executor.cpp', 'input_file.cpp',
                      'output_files.cpp', 'staging.cpp', 'thread_pool.cpp', 'trial.cpp',
                      'trial_jobs.cpp', 'workspace.cpp')
if with_cuda
  core_sources += files('cuda/context.cpp', 'cuda/devices.cpp', 'cuda/executor.cpp',
                        'cuda/launch_queue.cpp', 'cuda/pinned_ring.cpp', 'cuda/status.cpp')
else
  core_sources += files('no_cuda.cpp')
endif
