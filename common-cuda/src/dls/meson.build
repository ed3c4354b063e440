core_sources += files('driver.cpp', 'options.cpp')
