// OpenCV compiles its Python bindings as C++11, so this header must stay C++11.
#ifndef OPENCV_CELLMAT_HPP
#define OPENCV_CELLMAT_HPP

#include <opencv2/calib3d.hpp>
#include <opencv2/core.hpp>
#include <opencv2/video/tracking.hpp>

/** @defgroup cellmat Stereo, optical flow, superpixels and trained stack filters

An image is CV_8UC1, CV_16UC1, CV_8UC3 (BGR) or CV_8UC4 (BGRA) of any size, unless a method says
otherwise. It may be a region of interest, and the same array as an output.

Every error is a cv::Exception that names the cause, and leaves the object and the outputs as they
were. Use one object on one thread at a time; objects share nothing. The work runs on OpenCV's
threads, so cv::setNumThreads holds. Results are the same bits on every backend and thread count.
*/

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

/** @brief Dense disparity from a rectified pair, by distributed local search.

compute() gives CV_16S: the left view's disparity times 16, as StereoSGBM does, up to both borders.
An invalid pixel is (minDisparity - 1) * 16. The settings of StereoMatcher mean:

- minDisparity may be negative, and numDisparities need not be a multiple of 16.
- blockSize is the side of the census window that pixels are matched by; odd.
- disp12MaxDiff is the tolerance of the left-right cross-check, in pixels. A negative value skips
  the check, and with it half the search.
- speckleWindowSize and speckleRange make small islands invalid, as in StereoSGBM. A window of 0,
  the default, keeps them.
*/
class CV_EXPORTS_W StereoDLS : public StereoMatcher {
 public:
  //! What is minimised.
  enum Model {
    MODEL_ROBUST = 0,    //!< For real cameras, with fractions of a pixel. The default.
    MODEL_PUBLISHED = 1  //!< The thesis's energy, and its whole labels as the search leaves them.
  };

  /** @param minDisparity The smallest disparity to consider.
  @param numDisparities How many to consider.
  @param preset A cellmat::Preset.
  */
  CV_WRAP static Ptr<StereoDLS> create(int minDisparity = 0, int numDisparities = 64,
                                       int preset = PRESET_BALANCED);

  /** @brief compute(), which also says which pixels can be trusted.
  @param left The left view.
  @param right The right view, of the same size.
  @param disparity As from compute().
  @param mask CV_8U: 255 where the cross-check passed, else 0.
  */
  CV_WRAP virtual void computeWithMask(InputArray left, InputArray right, OutputArray disparity,
                                       OutputArray mask) = 0;

  /** @brief A matcher for the other view, with these settings and the opposite range.

  Its compute(right, left, ...) gives the negative disparities that ximgproc's WLS filter takes.
  */
  CV_WRAP virtual Ptr<StereoDLS> createRightMatcher() const = 0;

  //! Whether pixels that fail the cross-check get their background's disparity (the default), or
  //! are invalid.
  CV_WRAP virtual void setFillOcclusions(bool fillOcclusions) = 0;
  CV_WRAP virtual bool getFillOcclusions() const = 0;

  //! A StereoDLS::Model. With PRESET_REFERENCE it is MODEL_PUBLISHED, whatever was set.
  CV_WRAP virtual void setModel(int model) = 0;
  CV_WRAP virtual int getModel() const = 0;

  //! Whether compute() starts from the last pair's result, which on video is less work and flickers
  //! less. Off by default. clear() forgets the last pair.
  CV_WRAP virtual void setTemporal(bool temporal) = 0;
  CV_WRAP virtual bool getTemporal() const = 0;

  //! A cellmat::Preset.
  CV_WRAP virtual void setPreset(int preset) = 0;
  CV_WRAP virtual int getPreset() const = 0;

  //! A cellmat::Backend.
  CV_WRAP virtual void setBackend(int backend) = 0;
  CV_WRAP virtual int getBackend() const = 0;
};

/** @brief Dense optical flow, by distributed local search and a continuous relaxation.

calc() gives CV_32FC2: the motion from the first frame to the second, in pixels, on the first
frame's grid.
*/
class CV_EXPORTS_W OpticalFlowDLS : public DenseOpticalFlow {
 public:
  //! @param preset A cellmat::Preset.
  CV_WRAP static Ptr<OpticalFlowDLS> create(int preset = PRESET_BALANCED);

  /** @brief calc(), which also says which pixels can be trusted.
  @param I0 The first frame.
  @param I1 The second frame, of the same size and type.
  @param flow As in calc().
  @param mask CV_8U: 255 where the forward-backward check passed, else 0.
  */
  CV_WRAP virtual void calcWithMask(InputArray I0, InputArray I1, InputOutputArray flow,
                                    OutputArray mask) = 0;

  //! Whether the search starts from what `flow` holds, wherever that matches. Off by default.
  CV_WRAP virtual void setUseInitialFlow(bool useInitialFlow) = 0;
  CV_WRAP virtual bool getUseInitialFlow() const = 0;

  //! Whether each pair of a video starts from the last pair's flow, which clear() forgets. Off by
  //! default; not for PRESET_REFERENCE.
  CV_WRAP virtual void setTemporal(bool temporal) = 0;
  CV_WRAP virtual bool getTemporal() const = 0;

  //! The seed of the search's random choices.
  CV_WRAP virtual void setSeed(int seed) = 0;
  CV_WRAP virtual int getSeed() const = 0;

  //! A cellmat::Preset.
  CV_WRAP virtual void setPreset(int preset) = 0;
  CV_WRAP virtual int getPreset() const = 0;

  //! A cellmat::Backend.
  CV_WRAP virtual void setBackend(int backend) = 0;
  CV_WRAP virtual int getBackend() const = 0;
};

//! Superpixels that follow the image's edges, and are densest where it has detail or a map says.
class CV_EXPORTS_W SuperpixelSPASM : public Algorithm {
 public:
  //! The shape of the cells, and of the superpixels of a plain area.
  enum Topology { TOPOLOGY_QUAD = 0, TOPOLOGY_RHOMBUS = 1, TOPOLOGY_HEXAGONAL = 2 };

  /** @param numSuperpixels How many to make. An image with fewer pixels gets one for each.
  @param preset A cellmat::Preset.
  */
  CV_WRAP static Ptr<SuperpixelSPASM> create(int numSuperpixels = 400,
                                             int preset = PRESET_BALANCED);

  /** @param image The image as it is: it needs no blur and no conversion to Lab.
  @param labels CV_32S, from 0 to getNumberOfSuperpixels() - 1. Each is one 4-connected region.
  @param density An image of any size, stretched over `image`: superpixels are dense where it is
  bright. It may also be CV_16S, CV_32S, CV_32F or CV_64F with one channel, and no negative or NaN
  value.
  */
  CV_WRAP virtual void compute(InputArray image, OutputArray labels,
                               InputArray density = noArray()) = 0;

  //! How many superpixels the last compute() made; 0 before the first.
  CV_WRAP virtual int getNumberOfSuperpixels() const = 0;

  /** @brief The boundaries of the last compute().
  @param mask CV_8U: 255 on a boundary, else 0.
  @param thickLine Whether to mark the pixels on both sides of it.
  */
  CV_WRAP virtual void getLabelContourMask(OutputArray mask, bool thickLine = true) const = 0;

  /** @brief Measures the superpixels of the last compute(). Each output has a row for each label,
  or is a vector of Point2f, Vec3f or int.
  @param image The colours to average. It has the size of the last image.
  @param centers CV_32F: x and y.
  @param colors CV_32F: blue, green and red, from 0 to 255.
  @param areas CV_32S, in pixels.
  */
  CV_WRAP virtual void getStats(InputArray image, OutputArray centers, OutputArray colors,
                                OutputArray areas) const = 0;

  //! CV_32S, with a row for each two superpixels that touch: the lower label, and the higher.
  CV_WRAP virtual void getAdjacency(OutputArray pairs) const = 0;

  //! Whether superpixels keep their labels from one frame of a video to the next, until clear().
  //! Off by default; not for PRESET_REFERENCE.
  CV_WRAP virtual void setTemporal(bool temporal) = 0;
  CV_WRAP virtual bool getTemporal() const = 0;

  //! A SuperpixelSPASM::Topology; hexagonal by default.
  CV_WRAP virtual void setTopology(int topology) = 0;
  CV_WRAP virtual int getTopology() const = 0;

  //! How many superpixels to make from now on.
  CV_WRAP virtual void setNumSuperpixels(int numSuperpixels) = 0;
  CV_WRAP virtual int getNumSuperpixels() const = 0;

  //! Low values give tight, ragged boundaries, and high ones regular cells.
  CV_WRAP virtual void setCompactness(float compactness) = 0;
  CV_WRAP virtual float getCompactness() const = 0;

  //! How strongly superpixels crowd where the image has detail; 0 spreads them evenly.
  CV_WRAP virtual void setAdaptivity(float adaptivity) = 0;
  CV_WRAP virtual float getAdaptivity() const = 0;

  //! The seed of the random numbers that place the superpixels.
  CV_WRAP virtual void setSeed(int seed) = 0;
  CV_WRAP virtual int getSeed() const = 0;

  //! A cellmat::Preset.
  CV_WRAP virtual void setPreset(int preset) = 0;
  CV_WRAP virtual int getPreset() const = 0;

  //! A cellmat::Backend.
  CV_WRAP virtual void setBackend(int backend) = 0;
  CV_WRAP virtual int getBackend() const = 0;
};

//! A denoising filter of the median's family, built in or made by a StackFilterTrainer.
class CV_EXPORTS_W StackFilter : public Algorithm {
 public:
  //! @param builtIn "impulse", "salt-pepper", "median3x3" or "median5x5".
  CV_WRAP static Ptr<StackFilter> create(const String& builtIn = "impulse");

  //! Reads a file from toFile() or `cellmat train`.
  CV_WRAP static Ptr<StackFilter> fromFile(const String& path);

  //! The file appears whole or not at all.
  CV_WRAP virtual void toFile(const String& path) const = 0;

  /** @brief Filters each channel on its own. Borders replicate, those of a region of interest too.
  If a window reaches into other frames, the image stands for those as well.
  @param src CV_8U or CV_16U, with 1 to 4 channels.
  @param dst Of the same size and type.
  */
  CV_WRAP virtual void apply(InputArray src, OutputArray dst) = 0;

  //! How many low bits of CV_16U values are used, 8 to 16. It tells a gate where white is.
  CV_WRAP virtual void setDepth(int bits) = 0;
  CV_WRAP virtual int getDepth() const = 0;

  //! A cellmat::Backend.
  CV_WRAP virtual void setBackend(int backend) = 0;
  CV_WRAP virtual int getBackend() const = 0;
};

//! Finds the stack filter with the least error on pairs of clean and noisy images, exactly.
class CV_EXPORTS_W StackFilterTrainer : public Algorithm {
 public:
  //! The error that training minimises.
  enum Loss {
    LOSS_MAE = 0,  //!< Absolute error.
    LOSS_MSE = 1   //!< Squared error, and so PSNR. The default.
  };

  //! What the noise is taken to be indifferent to. Each is worth as much as more images.
  enum Symmetry {
    SYMMETRY_AUTO = 0,  //!< Chosen on a held-out part of the images. The default.
    SYMMETRY_NONE = 1,
    SYMMETRY_GEOMETRIC = 2,  //!< The flips and rotations that map the window onto itself.
    SYMMETRY_FULL = 3        //!< Those, and exchanging black and white.
  };

  //! How the best filter is found.
  enum Solver {
    SOLVER_EXACT = 0,     //!< Max-flow, which finds the optimum. The default.
    SOLVER_ITERATIVE = 1  //!< The published iteration, which stops within 1% of it.
  };

  /** @param window At most 25 samples: "WxH", "diamond13", "round21", or a drawing such as
  ".x./xxx/.x.", in which a slash parts the rows. Windows across frames need `cellmat train`.
  */
  CV_WRAP static Ptr<StackFilterTrainer> create(const String& window = "3x3");

  /** @brief Copies a pair. All pairs have one depth, and each channel is a pair of its own.
  @param clean CV_8U or CV_16U, with 1 to 4 channels. It may be a second noisy copy.
  @param noisy Of the same size and type.
  */
  CV_WRAP virtual void add(InputArray clean, InputArray noisy) = 0;

  //! The best filter for all the pairs so far.
  CV_WRAP virtual Ptr<StackFilter> train() = 0;

  //! How many filters to chain. Each is trained on the output of the one before.
  CV_WRAP virtual void setStages(int stages) = 0;
  CV_WRAP virtual int getStages() const = 0;

  //! A StackFilterTrainer::Loss.
  CV_WRAP virtual void setLoss(int loss) = 0;
  CV_WRAP virtual int getLoss() const = 0;

  /** @brief Which pixels the filter leaves alone.
  @param gate "none"; "extremes", those that are neither black nor white; a number, those that it
  would move by that many 255ths of the range or less; or "auto", the default, which chooses on a
  held-out part of the images.
  */
  CV_WRAP virtual void setGate(const String& gate) = 0;
  CV_WRAP virtual String getGate() const = 0;

  //! A StackFilterTrainer::Symmetry.
  CV_WRAP virtual void setSymmetry(int symmetry) = 0;
  CV_WRAP virtual int getSymmetry() const = 0;

  //! A StackFilterTrainer::Solver.
  CV_WRAP virtual void setSolver(int solver) = 0;
  CV_WRAP virtual int getSolver() const = 0;

  //! As StackFilter::setDepth, for the pairs that are added from now on and for the trained filter.
  CV_WRAP virtual void setDepth(int bits) = 0;
  CV_WRAP virtual int getDepth() const = 0;

  //! The cellmat::Backend of the filters that train() returns. Training itself runs on the CPU.
  CV_WRAP virtual void setBackend(int backend) = 0;
  CV_WRAP virtual int getBackend() const = 0;
};

//! @}

}  // namespace cellmat
}  // namespace cv

#endif
