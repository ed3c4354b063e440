core_sources += files('named_options.cpp')
