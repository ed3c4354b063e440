scenario_sources += files('scenarios.cpp')
core_tests += files('estimator_test.cpp', 'fill_test.cpp', 'interpolation_test.cpp', 'kernels_test.cpp',
                    'keypoints_test.cpp', 'matching_test.cpp', 'pictures_test.cpp', 'published_test.cpp',
                    'site_search_test.cpp', 'steps_test.cpp', 'video_test.cpp')
test_kernels += 'flow/targeted_sites-inl.h'
