#ifndef OPENCV_CELLMAT_COMMON_HPP
#define OPENCV_CELLMAT_COMMON_HPP

#include <opencv2/core.hpp>

namespace cv {
namespace cellmat {

//! @addtogroup cellmat
//! @{

//! Trades time for accuracy.
enum Preset {
  PRESET_FAST = 0,
  PRESET_BALANCED = 1,
  PRESET_QUALITY = 2,
  PRESET_REFERENCE = 3  //!< The published method.
};

//! Where the work runs.
enum Backend {
  BACKEND_AUTO = 0,  //!< CUDA if there is a usable GPU, else the CPU. The default.
  BACKEND_CPU = 1,
  BACKEND_CUDA = 2  //!< With no usable GPU, setBackend raises Error::GpuApiCallError and says why.
};

//! How a local search keeps pixels that move at once from touching.
enum Frontiers {
  FRONTIERS_SHIFTING = 0,  //!< Lines of fixed pixels part the cells, and shift from round to round.
  FRONTIERS_SYNCHRONIZED = 1  //!< All cells move the same one pixel at a time.
};

//! The first labels of a local search.
enum Start {
  START_PYRAMID = 0,  //!< The result of the same search on images of half the size.
  START_ZERO = 1,
  START_RANDOM = 2,
  START_WINNER_TAKES_ALL = 3  //!< Each pixel's best match.
};

//! @}

}  // namespace cellmat
}  // namespace cv

#endif
