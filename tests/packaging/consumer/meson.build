project('consumer', 'cpp', default_options: ['cpp_std=c++20', 'buildtype=release'])

foreach name, library : {'cellular': 'cellular', 'opencv': 'opencv-cellmat'}
  executable(name + '_user', name + '_user.cpp', dependencies: dependency(library))
endforeach
