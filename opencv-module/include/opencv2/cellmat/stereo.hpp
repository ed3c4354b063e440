#ifndef OPENCV_CELLMAT_STEREO_HPP
#define OPENCV_CELLMAT_STEREO_HPP

#include <opencv2/cellmat/common.hpp>
#if CV_VERSION_MAJOR >= 5
#include <opencv2/stereo.hpp>
#else
#include <opencv2/calib3d.hpp>
#endif

namespace cv {
namespace cellmat {

//! @addtogroup cellmat
//! @{

/** @brief Dense disparity from a rectified pair, by distributed local search.

compute() gives CV_16S: the left view's disparity times 16, as StereoSGBM does, up to both borders.
An invalid pixel is (minDisparity - 1) * 16. The settings of StereoSGBM mean:

- minDisparity may be negative. numDisparities need not be a multiple of 16, and 0 finds the range
  from the pair; after compute(), getNumDisparities() then gives what was found. What lies beyond
  the range is invalid.
- blockSize is the side of the census window that pixels are matched by. The nearest odd side from 3
  to 15 is taken.
- disp12MaxDiff is the tolerance of the left-right cross-check, in pixels. A negative value skips
  the check, and with it half the search.
- speckleWindowSize and speckleRange make small islands invalid, as in StereoSGBM. A window of 0,
  the default, keeps them.
- P1, P2, preFilterCap, uniquenessRatio and mode tune steps that this method does not have. They are
  accepted, have no effect, and are not saved.

The views must be rectified, unless setCalibration() names a rig file. Every result is then on the
rectified left view's grid, and computeDepth() gives metres.

A pair that cannot be matched draws a warning in OpenCV's log; see getFault().
*/
class CV_EXPORTS_W StereoDLS : public StereoSGBM {
 public:
  //! What is minimised.
  enum Model {
    MODEL_ROBUST = 0,    //!< For real cameras, with fractions of a pixel. The default.
    MODEL_PUBLISHED = 1  //!< The thesis's energy, and its whole labels as the search leaves them.
  };

  //! The published model's cost of the difference between a pixel and its match.
  enum DataCost {
    DATA_COST_ABSOLUTE = 0,  //!< The default.
    DATA_COST_EUCLIDEAN = 1,
    DATA_COST_SQUARED = 2,
    DATA_COST_GRADIENT = 3  //!< Absolute differences of colour and of the gradient.
  };

  //! The published model's cost of the difference d between two neighbours.
  enum Prior {
    PRIOR_LINEAR = 0,    //!< |d|.
    PRIOR_CONSTANT = 1,  //!< 1 unless d is 0.
    PRIOR_TRUNCATED = 2  //!< min(|d|, priorCap). The default.
  };

  //! What seems to be wrong with a pair.
  enum Fault {
    FAULT_NONE = 0,
    FAULT_SWAPPED = 1,        //!< The left view is the right camera's.
    FAULT_NOT_RECTIFIED = 2,  //!< Matching points are in different rows.
    FAULT_OUT_OF_RANGE = 3,   //!< Some of the scene is beyond the range.
    FAULT_UNRELATED = 4       //!< The views have little in common.
  };

  //! Takes the arguments of StereoSGBM::create, and after them a cellmat::Preset.
  CV_WRAP static Ptr<StereoDLS> create(int minDisparity = 0, int numDisparities = 0,
                                       int blockSize = 5, int P1 = 0, int P2 = 0,
                                       int disp12MaxDiff = 0, int preFilterCap = 0,
                                       int uniquenessRatio = 0, int speckleWindowSize = 0,
                                       int speckleRange = 0, int mode = StereoSGBM::MODE_SGBM,
                                       int preset = PRESET_BALANCED);

  //! The range and a preset, which must have the type Preset: an int there is a block size.
  static Ptr<StereoDLS> create(int minDisparity, int numDisparities, Preset preset);

  /** @brief Takes the place of StereoBM::create, with its arguments and then a cellmat::Preset.

  As in StereoBM, speckleRange counts sixteenths of a pixel. The settings that StereoMatcher does
  not have are accepted, and have no effect.
  */
  CV_WRAP static Ptr<StereoBM> createBM(int numDisparities = 0, int blockSize = 5,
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
  It raises if there is a calibration.
  */
  CV_WRAP virtual Ptr<StereoDLS> createRightMatcher() const = 0;

  /** @name What was found out about the last pair
  Each waits for a GPU, and raises if there has been no pair. */
  //! @{

  //! The share of the pixels that passed the cross-check, from 0 to 1.
  CV_WRAP virtual double getConsistentShare() const = 0;
  //! A StereoDLS::Fault.
  CV_WRAP virtual int getFault() const = 0;
  //! The fault and its remedy in a sentence, or nothing.
  CV_WRAP virtual String getWarning() const = 0;
  //! The values that stand for black and white.
  CV_WRAP virtual Vec2d getLevels() const = 0;

  //! @}

  //! Whether pixels that fail the cross-check get their background's disparity (the default), or
  //! are invalid.
  CV_WRAP virtual void setFillOcclusions(bool fillOcclusions) = 0;
  CV_WRAP virtual bool getFillOcclusions() const = 0;

  //! A StereoDLS::Model. With PRESET_REFERENCE it is MODEL_PUBLISHED, and setting another is
  //! refused when the work starts. It sets every option of effort anew, as the preset does.
  CV_WRAP virtual void setModel(int model) = 0;
  CV_WRAP virtual int getModel() const = 0;

  //! Whether compute() starts from the last pair's result, which on video is less work and flickers
  //! less. Off by default. clear() forgets the last pair.
  CV_WRAP virtual void setTemporal(bool temporal) = 0;
  CV_WRAP virtual bool getTemporal() const = 0;

  //! A cellmat::Preset. It sets every option of effort anew.
  CV_WRAP virtual void setPreset(int preset) = 0;
  CV_WRAP virtual int getPreset() const = 0;

  CV_WRAP virtual void setSeed(int seed) = 0;
  CV_WRAP virtual int getSeed() const = 0;
  CV_WRAP virtual void setRecordEnergies(bool recordEnergies) = 0;
  CV_WRAP virtual bool getRecordEnergies() const = 0;

  //! CV_64F, with a row for each round of the last search: its level, its number and the energy.
  CV_WRAP virtual void getEnergies(OutputArray energies) const = 0;

  /** @name Effort
  The preset has the defaults. */
  //! @{

  CV_WRAP virtual void setRounds(int rounds) = 0;
  CV_WRAP virtual int getRounds() const = 0;
  CV_WRAP virtual void setOperators(const String& operators) = 0;
  CV_WRAP virtual String getOperators() const = 0;
  CV_WRAP virtual void setFrontiers(int frontiers) = 0;  //!< A cellmat::Frontiers.
  CV_WRAP virtual int getFrontiers() const = 0;
  CV_WRAP virtual void setCellSide(int cellSide) = 0;
  CV_WRAP virtual int getCellSide() const = 0;
  CV_WRAP virtual void setStart(int start) = 0;  //!< A cellmat::Start.
  CV_WRAP virtual int getStart() const = 0;
  CV_WRAP virtual void setCoarseRounds(int coarseRounds) = 0;
  CV_WRAP virtual int getCoarseRounds() const = 0;
  CV_WRAP virtual void setPatience(int patience) = 0;
  CV_WRAP virtual int getPatience() const = 0;
  CV_WRAP virtual void setVotes(bool votes) = 0;
  CV_WRAP virtual bool getVotes() const = 0;
  CV_WRAP virtual void setMedians(int medians) = 0;
  CV_WRAP virtual int getMedians() const = 0;
  CV_WRAP virtual void setSmoothings(int smoothings) = 0;
  CV_WRAP virtual int getSmoothings() const = 0;

  //! @}

  /** @name The published model's energy */
  //! @{

  CV_WRAP virtual void setDataCost(int dataCost) = 0;  //!< A StereoDLS::DataCost.
  CV_WRAP virtual int getDataCost() const = 0;
  CV_WRAP virtual void setGradientPercent(int gradientPercent) = 0;
  CV_WRAP virtual int getGradientPercent() const = 0;
  CV_WRAP virtual void setPrior(int prior) = 0;  //!< A StereoDLS::Prior.
  CV_WRAP virtual int getPrior() const = 0;
  CV_WRAP virtual void setPriorWeight(int priorWeight) = 0;
  CV_WRAP virtual int getPriorWeight() const = 0;
  CV_WRAP virtual void setPriorCap(int priorCap) = 0;
  CV_WRAP virtual int getPriorCap() const = 0;

  //! @}

  /** @name Where the work runs
  A change forgets what temporal remembers. */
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

  /** @name Confidence and depth */
  //! @{

  /** @brief compute(), and how far each pixel can be trusted.
  @param left The left view.
  @param right The right view, of the same size.
  @param disparity As from compute().
  @param confidence CV_8U: 255 times the chance that the disparity is right to 2 pixels or 3%.
  */
  CV_WRAP virtual void computeWithConfidence(InputArray left, InputArray right,
                                             OutputArray disparity, OutputArray confidence) = 0;

  //! From 0 to 1: pixels with a lower chance are invalid. If it is negative, as by default, the
  //! disparity stays dense, and depth leaves out what is not safe to steer by.
  CV_WRAP virtual void setMinConfidence(float minConfidence) = 0;
  CV_WRAP virtual float getMinConfidence() const = 0;

  //! Reads a rig file from `cellmat calibrate`. An empty path means that there is none.
  CV_WRAP virtual void setCalibration(const String& calibration) = 0;
  CV_WRAP virtual String getCalibration() const = 0;

  /** @brief The depth along the optical axis. It needs a calibration.
  @param left The left camera's frame.
  @param right The right camera's, of the same size.
  @param depth NaN or 0 where it is unknown.
  @param type CV_32F for metres, or CV_16U for levels of getDepthUnit().
  */
  CV_WRAP virtual void computeDepth(InputArray left, InputArray right, OutputArray depth,
                                    int type = CV_32F) = 0;

  /** @brief Several results of one match. Pass noArray() for those that you do not want.
  @param left The left view.
  @param right The right view, of the same size.
  @param disparity As from compute().
  @param confidence As from computeWithConfidence().
  @param depth CV_32F, as from computeDepth(). It is left empty if there is no calibration.
  @param rectified CV_8UC3: the rectified left view. The same holds for it.
  */
  CV_WRAP virtual void computeAll(InputArray left, InputArray right, OutputArray disparity,
                                  OutputArray confidence, OutputArray depth,
                                  OutputArray rectified) = 0;

  /** @brief What stereoRectify() calls Q, for reprojectImageTo3D(). It needs a calibration.
  @param size The size of the frames.
  @param Q 4x4, CV_64F. It takes disparities in pixels, and gives metres.
  */
  CV_WRAP virtual void getReprojection(Size size, OutputArray Q) const = 0;

  //! In metres: farther pixels have no depth. 0, the default, sets no limit.
  CV_WRAP virtual void setMaxDepth(float maxDepth) = 0;
  CV_WRAP virtual float getMaxDepth() const = 0;
  //! The metres in one level of CV_16U depth; a millimetre by default.
  CV_WRAP virtual void setDepthUnit(float depthUnit) = 0;
  CV_WRAP virtual float getDepthUnit() const = 0;

  //! Whether the right view's rows are moved back if they have drifted. On by default.
  CV_WRAP virtual void setCorrectDrift(bool correctDrift) = 0;
  CV_WRAP virtual bool getCorrectDrift() const = 0;
  //! By how many rows the last right view was too low in the middle, how many more at its right
  //! edge, and how many more at its bottom. All are 0 if it was left alone.
  CV_WRAP virtual Vec3d getDrift() const = 0;

  //! @}
};

//! @}

}  // namespace cellmat
}  // namespace cv

#endif
