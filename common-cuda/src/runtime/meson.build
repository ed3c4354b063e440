core_sources += files('arguments.cpp', 'executor.cpp', 'files.cpp', 'host_executor.cpp',
                      'staging.cpp', 'trial_jobs.cpp')
