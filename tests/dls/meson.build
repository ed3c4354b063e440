core_tests += files('driver_test.cpp', 'labelling_test.cpp', 'options_test.cpp',
                    'plane_test.cpp')
test_kernels += 'dls/energies-inl.h'
