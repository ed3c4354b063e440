samples = [executable('add_noise', 'add_noise.cpp', dependencies: core)]

# Built as C++11, which also proves that the module's header is.
foreach name : opencv.found() ? ['denoise', 'flow', 'stereo', 'superpixels', 'train'] : []
  samples += executable(name, name + '.cpp', dependencies: opencv_module,
                        override_options: ['cpp_std=c++11', 'optimization=0'])
endforeach

# Built as C, which also proves that the metas' header is.
if with_gstreamer
  add_languages('c', native: false)
  samples += executable('read_meta', 'gstreamer/read_meta.c', dependencies: gstreamer,
                        include_directories: gstreamer_plugin_include)
endif
