core_sources += files('driver.cpp')
