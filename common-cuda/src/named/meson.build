core_sources += core_options + files('named_options.cpp')
# These only describe and check options, and are slow to optimise.
folder_options += 'optimization=1'
