// OpenCV compiles its Python bindings as C++11, so these headers must stay C++11.
#ifndef OPENCV_CELLMAT_HPP
#define OPENCV_CELLMAT_HPP

#include <opencv2/cellmat/denoiser.hpp>
#include <opencv2/cellmat/flow.hpp>
#include <opencv2/cellmat/stack_filter.hpp>
#include <opencv2/cellmat/stereo.hpp>
#include <opencv2/cellmat/superpixels.hpp>

/** @defgroup cellmat Stereo, optical flow, superpixels and trained stack filters

An image is CV_8UC1, CV_16UC1, CV_8UC3 (BGR) or CV_8UC4 (BGRA) of any size, unless a method says
otherwise. It is a Mat, a UMat or, on the CUDA backend, a cuda::GpuMat. It may be a region of
interest, and the same array as an output.

Every error is a cv::Exception that names the cause, and leaves the object and the outputs as they
were. Use one object on one thread at a time; objects share nothing. The work runs on OpenCV's
threads, so cv::setNumThreads holds. Results are the same bits on every backend and thread count.

A setter such as setCellSide stands for the option cell_side. The manual's page of options gives the
meaning, the range and the default of each, and says when it applies. One that was set and does not
apply is an error when the work starts.

Algorithm::write and Algorithm::save store every setting, and a StackFilter's filter.
Algorithm::read and Algorithm::load bring them back.
*/

#endif
