executable('digests', 'digests.cpp', dependencies: open_core, override_options: test_options)
