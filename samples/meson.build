samples_folder = meson.current_build_dir()
samples = [executable('add_noise', 'add_noise.cpp', dependencies: core)]

# Built as C++11, which also proves that the module's header is.
foreach name : opencv.found() ? ['denoise', 'flow', 'stereo', 'superpixels', 'train'] : []
  samples += executable(name, name + '.cpp', dependencies: opencv_module,
                        override_options: ['cpp_std=c++11', 'optimization=0'])
endforeach
