#ifndef OPENCV_CELLMAT_FLOW_HPP
#define OPENCV_CELLMAT_FLOW_HPP

#include <opencv2/cellmat/common.hpp>
#include <opencv2/video/tracking.hpp>

namespace cv {
namespace cellmat {

//! @addtogroup cellmat
//! @{

/** @brief Dense optical flow, by distributed local search and a continuous relaxation.

calc() gives CV_32FC2: the motion from the first frame to the second, in pixels, on the first
frame's grid. The settings of DISOpticalFlow tune steps that this method does not have. They are
accepted, have no effect, and are not saved.
*/
class CV_EXPORTS_W OpticalFlowDLS : public DISOpticalFlow {
 public:
  //! What is minimised.
  enum Model {
    MODEL_ROBUST = 0,    //!< A pyramid of searches, with a continuous relaxation.
    MODEL_PUBLISHED = 1  //!< The thesis's search for labels of 1/8 pixel, as in PRESET_REFERENCE.
  };

  //! @param preset A cellmat::Preset.
  CV_WRAP static Ptr<OpticalFlowDLS> create(int preset = PRESET_BALANCED);

  //! Takes the place of DISOpticalFlow::create: its PRESET_MEDIUM is our balanced preset, and its
  //! faster ones are our fast one.
  CV_WRAP static Ptr<OpticalFlowDLS> createDIS(int preset = DISOpticalFlow::PRESET_FAST);

  //! createDIS(), for a constant of DISOpticalFlow.
  static Ptr<OpticalFlowDLS> create(decltype(DISOpticalFlow::PRESET_MEDIUM) preset) {
    return createDIS(preset);
  }

  //! The values that were found to be black and white in the last frames.
  CV_WRAP virtual Vec2d getLevels() const = 0;

  /** @brief calc(), which also says which pixels can be trusted.
  @param I0 The first frame.
  @param I1 The second frame, of the same size and type.
  @param flow As in calc().
  @param mask CV_8U: 255 where the forward-backward check passed, else 0.
  */
  CV_WRAP virtual void calcWithMask(InputArray I0, InputArray I1, InputOutputArray flow,
                                    OutputArray mask) = 0;

  /** @brief calc(), and how far each pixel can be trusted.
  @param I0 The first frame.
  @param I1 The second frame, of the same size and type.
  @param flow As in calc().
  @param confidence CV_8U: 255 times the chance that the flow is right to 2 pixels or 3%.
  */
  CV_WRAP virtual void calcWithConfidence(InputArray I0, InputArray I1, InputOutputArray flow,
                                          OutputArray confidence) = 0;

  //! Whether the last two frames show different scenes.
  CV_WRAP virtual bool isCut() const = 0;

  //! Whether the search starts from what `flow` holds, wherever that matches. Off by default.
  CV_WRAP virtual void setUseInitialFlow(bool useInitialFlow) = 0;
  CV_WRAP virtual bool getUseInitialFlow() const = 0;

  //! Whether each pair of a video starts from the last pair's flow, which clear() forgets. Off by
  //! default; not for PRESET_REFERENCE.
  CV_WRAP virtual void setTemporal(bool temporal) = 0;
  CV_WRAP virtual bool getTemporal() const = 0;

  CV_WRAP virtual void setSeed(int seed) = 0;
  CV_WRAP virtual int getSeed() const = 0;

  //! A cellmat::Preset. It sets every option of effort anew.
  CV_WRAP virtual void setPreset(int preset) = 0;
  CV_WRAP virtual int getPreset() const = 0;

  /** @name Effort
  The preset has the defaults. Level 0 is full size, and each level halves the last. */
  //! @{

  //! An OpticalFlowDLS::Model.
  CV_WRAP virtual void setModel(int model) = 0;
  CV_WRAP virtual int getModel() const = 0;

  CV_WRAP virtual void setRounds(int rounds) = 0;
  CV_WRAP virtual int getRounds() const = 0;
  CV_WRAP virtual void setColor(bool color) = 0;
  CV_WRAP virtual bool getColor() const = 0;
  CV_WRAP virtual void setBlur(bool blur) = 0;
  CV_WRAP virtual bool getBlur() const = 0;
  CV_WRAP virtual void setFinestLevel(int finestLevel) = 0;
  CV_WRAP virtual int getFinestLevel() const = 0;
  CV_WRAP virtual void setSearchLevel(int searchLevel) = 0;
  CV_WRAP virtual int getSearchLevel() const = 0;
  CV_WRAP virtual void setKeypointLevel(int keypointLevel) = 0;
  CV_WRAP virtual int getKeypointLevel() const = 0;
  CV_WRAP virtual void setMedianLevel(int medianLevel) = 0;
  CV_WRAP virtual int getMedianLevel() const = 0;
  CV_WRAP virtual void setNodeSpacing(int nodeSpacing) = 0;
  CV_WRAP virtual int getNodeSpacing() const = 0;
  CV_WRAP virtual void setSmoothness(int smoothness) = 0;
  CV_WRAP virtual int getSmoothness() const = 0;
  CV_WRAP virtual void setWarps(int warps) = 0;
  CV_WRAP virtual int getWarps() const = 0;
  CV_WRAP virtual void setFinestWarps(int finestWarps) = 0;
  CV_WRAP virtual int getFinestWarps() const = 0;
  CV_WRAP virtual void setRelaxSweeps(int relaxSweeps) = 0;
  CV_WRAP virtual int getRelaxSweeps() const = 0;

  //! @}

  /** @name Effort of the published model */
  //! @{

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

  //! @}

  /** @name The published model's energy */
  //! @{

  CV_WRAP virtual void setWindow(int window) = 0;
  CV_WRAP virtual int getWindow() const = 0;
  CV_WRAP virtual void setGradientPercent(int gradientPercent) = 0;
  CV_WRAP virtual int getGradientPercent() const = 0;
  CV_WRAP virtual void setPriorWeight(float priorWeight) = 0;
  CV_WRAP virtual float getPriorWeight() const = 0;
  CV_WRAP virtual void setMaxMotion(int maxMotion) = 0;
  CV_WRAP virtual int getMaxMotion() const = 0;
  CV_WRAP virtual void setRecordEnergies(bool recordEnergies) = 0;
  CV_WRAP virtual bool getRecordEnergies() const = 0;

  //! CV_64F, with a row for each round of the last search: its level, its number and the energy.
  CV_WRAP virtual void getEnergies(OutputArray energies) const = 0;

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
};

/** @brief Frames between frames, along the optical flow.

Across a cut it repeats the nearer frame. Where the flow is unsure it blends the two.
*/
class CV_EXPORTS_W FrameInterpolator : public Algorithm {
 public:
  //! @param preset A cellmat::Preset other than PRESET_REFERENCE.
  CV_WRAP static Ptr<FrameInterpolator> create(int preset = PRESET_BALANCED);

  /** @param first The earlier frame.
  @param second The later one, of the same size and type.
  @param time From 0 at `first` to 1 at `second`.
  @param frame The result, of that size and type too.
  */
  CV_WRAP virtual void compute(InputArray first, InputArray second, double time,
                               OutputArray frame) = 0;

  //! Another frame between those of the last compute(). It costs far less, as their flow is known.
  CV_WRAP virtual void draw(double time, OutputArray frame) = 0;

  //! Whether the frames of the last compute() show different scenes.
  CV_WRAP virtual bool isCut() const = 0;

  CV_WRAP virtual void setPreset(int preset) = 0;  //!< A cellmat::Preset.
  CV_WRAP virtual int getPreset() const = 0;

  /** @name Where the work runs */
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
