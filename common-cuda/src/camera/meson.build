core_sources += files('lens.cpp', 'rig.cpp', 'rig_file.cpp', 'view_map.cpp')
core_dependencies += dependency('nlohmann_json', include_type: 'system')
