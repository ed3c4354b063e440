#ifndef OPENCV_CELLMAT_STACK_FILTER_HPP
#define OPENCV_CELLMAT_STACK_FILTER_HPP

#include <functional>
#include <opencv2/cellmat/common.hpp>

namespace cv {
namespace cellmat {

//! @addtogroup cellmat
//! @{

//! A denoising filter of the median's family, built in or made by a StackFilterTrainer.
class CV_EXPORTS_W StackFilter : public Algorithm {
 public:
  /** @param builtIn "auto", "impulse", "salt-pepper", "median3x3" or "median5x5". The first
  measures each image's impulses, and chooses a trained filter for them, or none.
  */
  CV_WRAP static Ptr<StackFilter> create(const String& builtIn = "auto");

  //! Reads a file from toFile() or `cellmat train`.
  CV_WRAP static Ptr<StackFilter> fromFile(const String& path);

  //! The file appears whole or not at all.
  CV_WRAP virtual void toFile(const String& path) const = 0;

  /** @brief Filters each channel on its own. Borders replicate, those of a region of interest too.
  If a window reaches into other frames, the image stands for those as well.
  @param src CV_8U, CV_16U or CV_32F, with 1 to 4 channels.
  @param dst Of the same size and type.
  */
  CV_WRAP virtual void apply(InputArray src, OutputArray dst) = 0;

  /** @brief As apply(), for the next frame of a video. What is found holds still until the scene or
  its noise changes, or until clear(). It refuses a filter that needs later frames.
  */
  CV_WRAP virtual void applyNext(InputArray src, OutputArray dst) = 0;

  /** @name What was found out about the last image
  Only "auto" finds more than the levels. That is of the channel with the most impulses. */
  //! @{

  //! The values of black and of white.
  CV_WRAP virtual Vec2d getLevels() const = 0;

  //! "none", "random", "salt-pepper", "salt" or "pepper".
  CV_WRAP virtual String getImpulses() const = 0;

  //! Their share of the pixels, from 0 to 1.
  CV_WRAP virtual double getShare() const = 0;

  //! Whether it is a raw mosaic, whose colours were filtered apart.
  CV_WRAP virtual bool isMosaic() const = 0;

  //! "none", or the name of the filter that was applied, which create() takes too.
  CV_WRAP virtual String getChoice() const = 0;

  //! @}

  /** @name What the values mean */
  //! @{

  //! How many bits CV_16U or CV_32F values use, 8 to 16. With 0, the default, the levels in use are
  //! found from the image.
  CV_WRAP virtual void setDepth(int depth) = 0;
  CV_WRAP virtual int getDepth() const = 0;

  CV_WRAP virtual void setHighBits(bool highBits) = 0;
  CV_WRAP virtual bool getHighBits() const = 0;
  CV_WRAP virtual void setLimitedRange(bool limitedRange) = 0;
  CV_WRAP virtual bool getLimitedRange() const = 0;
  CV_WRAP virtual void setChroma(bool chroma) = 0;
  CV_WRAP virtual bool getChroma() const = 0;
  CV_WRAP virtual void setFilteredChannels(int filteredChannels) = 0;
  CV_WRAP virtual int getFilteredChannels() const = 0;

  //! @}

  /** @name Where the work runs */
  //! @{

  //! A cellmat::Backend.
  CV_WRAP virtual void setBackend(int backend) = 0;
  CV_WRAP virtual int getBackend() const = 0;

  CV_WRAP virtual void setCudaDeviceId(int cudaDeviceId) = 0;
  CV_WRAP virtual int getCudaDeviceId() const = 0;

  //! The cudaStream_t that the work is queued on, such as cuda::Stream::cudaPtr(). A call with only
  //! cuda::GpuMat may then return before it is done, though it waits for what it measures. With
  //! null, the default, every call waits.
  virtual void setCudaStream(void* stream) = 0;
  virtual void* getCudaStream() const = 0;

  //! @}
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
  @param clean CV_8U, CV_16U or CV_32F, with 1 to 4 channels. It may be a second noisy copy.
  @param noisy Of the same size and type.
  */
  CV_WRAP virtual void add(InputArray clean, InputArray noisy) = 0;

  //! The best filter for all the pairs so far. clear() forgets them.
  CV_WRAP virtual Ptr<StackFilter> train() = 0;

  //! The window's name, or else its drawing.
  CV_WRAP virtual String getWindow() const = 0;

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

  CV_WRAP virtual void setSymmetry(int symmetry) = 0;  //!< A StackFilterTrainer::Symmetry.
  CV_WRAP virtual int getSymmetry() const = 0;
  CV_WRAP virtual void setSolver(int solver) = 0;  //!< A StackFilterTrainer::Solver.
  CV_WRAP virtual int getSolver() const = 0;
  CV_WRAP virtual void setTolerance(double tolerance) = 0;
  CV_WRAP virtual double getTolerance() const = 0;
  CV_WRAP virtual void setIterations(int iterations) = 0;
  CV_WRAP virtual int getIterations() const = 0;

  //! Text for the filter's record, such as where the images came from.
  CV_WRAP virtual void setNotes(const String& notes) = 0;
  CV_WRAP virtual String getNotes() const = 0;

  //! A filter to add stages to, other than "auto", or null. Its own stay as they are.
  CV_WRAP virtual void setAfter(const Ptr<StackFilter>& after) = 0;
  CV_WRAP virtual Ptr<StackFilter> getAfter() const = 0;

  //! train() calls it with a line of text as each step starts, and every few seconds during a long
  //! one. It may throw, to stop the training.
  typedef std::function<void(const String&)> Progress;
  virtual void setProgress(const Progress& progress) = 0;
  virtual Progress getProgress() const = 0;

  /** @name What the values mean
  For the pairs that are added from now on, and for the trained filter. */
  //! @{

  //! How many bits CV_16U or CV_32F values use, 8 to 16. With 0, the default, the levels in use are
  //! found from the image.
  CV_WRAP virtual void setDepth(int depth) = 0;
  CV_WRAP virtual int getDepth() const = 0;

  CV_WRAP virtual void setHighBits(bool highBits) = 0;
  CV_WRAP virtual bool getHighBits() const = 0;
  CV_WRAP virtual void setLimitedRange(bool limitedRange) = 0;
  CV_WRAP virtual bool getLimitedRange() const = 0;
  CV_WRAP virtual void setChroma(bool chroma) = 0;
  CV_WRAP virtual bool getChroma() const = 0;
  CV_WRAP virtual void setFilteredChannels(int filteredChannels) = 0;
  CV_WRAP virtual int getFilteredChannels() const = 0;

  //! @}

  /** @name Where the work runs
  The training stays where the first pair was added. Its filters get the latest settings. */
  //! @{

  //! A cellmat::Backend.
  CV_WRAP virtual void setBackend(int backend) = 0;
  CV_WRAP virtual int getBackend() const = 0;

  CV_WRAP virtual void setCudaDeviceId(int cudaDeviceId) = 0;
  CV_WRAP virtual int getCudaDeviceId() const = 0;

  //! The cudaStream_t that the work is queued on, such as cuda::Stream::cudaPtr(). A call with only
  //! cuda::GpuMat may then return before it is done. With null, the default, every call waits.
  virtual void setCudaStream(void* stream) = 0;
  virtual void* getCudaStream() const = 0;

  //! @}
};

//! @}

}  // namespace cellmat
}  // namespace cv

#endif
