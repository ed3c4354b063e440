# For a build inside OpenCV's source tree: cmake -DOPENCV_EXTRA_MODULES_PATH=<this folder>.
# The core must be installed, where pkg-config finds it.
set(the_description "Stereo, optical flow, superpixels and trained stack filters")

find_package(PkgConfig REQUIRED)
pkg_check_modules(CELLULAR REQUIRED IMPORTED_TARGET GLOBAL cellular)

if(OPENCV_VERSION_MAJOR LESS 5)
  set(stereo_module opencv_calib3d)
else()
  set(stereo_module opencv_stereo)
endif()
ocv_define_module(cellmat opencv_core opencv_video ${stereo_module} WRAP python)

set_target_properties(${the_module} PROPERTIES CXX_STANDARD 20 CXX_STANDARD_REQUIRED ON)
ocv_target_link_libraries(${the_module} PRIVATE PkgConfig::CELLULAR)
# OpenCV 4's own headers warn under C++20.
target_compile_options(${the_module} PRIVATE -Wno-deprecated-enum-enum-conversion)
