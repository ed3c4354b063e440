core_tests += files('rig_test.cpp')
