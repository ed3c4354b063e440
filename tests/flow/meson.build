scenario_sources += files('scenarios.cpp')
