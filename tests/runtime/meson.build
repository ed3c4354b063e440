core_tests += files('checked_executor_test.cpp', 'executor_test.cpp', 'lanes_test.cpp',
                    'memory_test.cpp', 'same_bits_test.cpp')
scenario_sources += files('lane_conformance.cpp')
test_kernels += ['runtime/lane_probes-inl.h', 'runtime/planted_faults-inl.h']
