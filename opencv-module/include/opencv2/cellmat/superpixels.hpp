#ifndef OPENCV_CELLMAT_SUPERPIXELS_HPP
#define OPENCV_CELLMAT_SUPERPIXELS_HPP

#include <opencv2/cellmat/common.hpp>

namespace cv {
namespace cellmat {

//! @addtogroup cellmat
//! @{

//! Superpixels that follow the image's edges, and are densest where it has detail or a map says.
class CV_EXPORTS_W SuperpixelSPASM : public Algorithm {
 public:
  //! The shape of the cells, and of the superpixels of a plain area.
  enum Topology { TOPOLOGY_QUAD = 0, TOPOLOGY_RHOMBUS = 1, TOPOLOGY_HEXAGONAL = 2 };

  //! How pixels are clustered.
  enum Model {
    MODEL_ROBUST = 0,    //!< Each superpixel has its own spread of colour.
    MODEL_PUBLISHED = 1  //!< The thesis's two SOMs at full size, as in PRESET_REFERENCE.
  };

  /** @param numSuperpixels How many to make. An image with fewer pixels gets one for each.
  @param preset A cellmat::Preset.
  */
  CV_WRAP static Ptr<SuperpixelSPASM> create(int numSuperpixels = 400,
                                             int preset = PRESET_BALANCED);

  /** @param image The image as it is: it needs no blur and no conversion to Lab.
  @param labels CV_32S, from 0 to getNumberOfSuperpixels() - 1. Each is one 4-connected region.
  @param density An image of any size, stretched over `image`: superpixels are dense where it is
  bright. It may also be CV_16S, CV_32S, CV_32F or CV_64F with one channel, such as a disparity
  or a depth. NaN and negative values are unknown, and are filled from their row.
  */
  CV_WRAP virtual void compute(InputArray image, OutputArray labels,
                               InputArray density = noArray()) = 0;

  /** @brief Segments the image of createSuperpixelSPASM(), afresh on each call. The getters below
  do so themselves if it has not been called.
  @param num_iterations Rounds of clustering, for this call only, of which at most 16 are made. 0
  means getBatchRounds(), which is enough.
  */
  CV_WRAP virtual void iterate(int num_iterations = 0) = 0;

  /** @brief Joins small superpixels of createSuperpixelSPASM()'s image to the neighbour whose
  colour is nearest. Unlike SLIC's, the labels are connected without it.
  @param min_element_size Smaller ones are joined; in percent of the mean area, 0 to 100.
  */
  CV_WRAP virtual void enforceLabelConnectivity(int min_element_size = 25) = 0;

  //! The labels of the last result, as from compute().
  CV_WRAP virtual void getLabels(OutputArray labels_out) const = 0;

  //! How many superpixels the last result has; 0 if there is none.
  CV_WRAP virtual int getNumberOfSuperpixels() const = 0;

  /** @brief The boundaries of the last result.
  @param mask CV_8U: 255 on a boundary, else 0.
  @param thickLine Whether to mark the pixels on both sides of it.
  */
  CV_WRAP virtual void getLabelContourMask(OutputArray mask, bool thickLine = true) const = 0;

  //! For Python: getLabelContourMask() with the names of SLIC's arguments.
  CV_WRAP_AS(getLabelContourMask)
  void getSlicContourMask(OutputArray image, bool thick_line) const {
    getLabelContourMask(image, thick_line);
  }

  /** @brief Measures the superpixels of the last result. Each output has a row for each label,
  or is a vector of Point2f, Vec3f or int.
  @param image The colours to average. It has the size of the last image.
  @param centers CV_32F: x and y.
  @param colors CV_32F: blue, green and red, from 0 to 255.
  @param areas CV_32S, in pixels.
  */
  CV_WRAP virtual void getStats(InputArray image, OutputArray centers, OutputArray colors,
                                OutputArray areas) const = 0;

  /** @brief The mean of a map, such as a depth or a flow, over each superpixel of the last result.
  @param map It has the last image's size, and any type. Pixels that are NaN or beyond 1e9 are left
  out. So are stereo's invalid ones in a map of one channel: -1 in floats, -16 in CV_16S, and 0 in
  CV_16U.
  @param means CV_32F, with a row for each label and a column for each channel; NaN if no pixel
  counts.
  */
  CV_WRAP virtual void getMeans(InputArray map, OutputArray means) const = 0;

  //! CV_32S, with a row for each label: for how many frames before this one it has stood for the
  //! same thing. 0 means that it is used anew.
  CV_WRAP virtual void getAges(OutputArray ages) const = 0;

  //! CV_32S, with a row for each two superpixels that touch: the lower label, and the higher.
  CV_WRAP virtual void getAdjacency(OutputArray pairs) const = 0;

  //! Whether superpixels keep their labels from one frame of a video to the next, until clear().
  //! Off by default; not for PRESET_REFERENCE.
  CV_WRAP virtual void setTemporal(bool temporal) = 0;
  CV_WRAP virtual bool getTemporal() const = 0;

  CV_WRAP virtual void setTopology(int topology) = 0;  //!< A SuperpixelSPASM::Topology.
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

  CV_WRAP virtual void setSeed(int seed) = 0;
  CV_WRAP virtual int getSeed() const = 0;

  //! A cellmat::Preset. It sets every option of effort anew.
  CV_WRAP virtual void setPreset(int preset) = 0;
  CV_WRAP virtual int getPreset() const = 0;

  CV_WRAP virtual void setSearchRange(int searchRange) = 0;
  CV_WRAP virtual int getSearchRange() const = 0;

  //! The values that were found to be black and white in the last image.
  CV_WRAP virtual Vec2d getLevels() const = 0;

  /** @name Effort
  The preset has the defaults. The on-line SOM places the seeds, and the batch SOM clusters the
  pixels. The robust model's batch SOM is plain k-means, which takes no other rates or radii. */
  //! @{

  //! A SuperpixelSPASM::Model.
  CV_WRAP virtual void setModel(int model) = 0;
  CV_WRAP virtual int getModel() const = 0;

  CV_WRAP virtual void setOnlineFirstRate(float onlineFirstRate) = 0;
  CV_WRAP virtual float getOnlineFirstRate() const = 0;
  CV_WRAP virtual void setOnlineLastRate(float onlineLastRate) = 0;
  CV_WRAP virtual float getOnlineLastRate() const = 0;
  CV_WRAP virtual void setOnlineFirstRadius(float onlineFirstRadius) = 0;
  CV_WRAP virtual float getOnlineFirstRadius() const = 0;
  CV_WRAP virtual void setOnlineLastRadius(float onlineLastRadius) = 0;
  CV_WRAP virtual float getOnlineLastRadius() const = 0;
  CV_WRAP virtual void setOnlineRounds(int onlineRounds) = 0;
  CV_WRAP virtual int getOnlineRounds() const = 0;
  CV_WRAP virtual void setBatchFirstRate(float batchFirstRate) = 0;
  CV_WRAP virtual float getBatchFirstRate() const = 0;
  CV_WRAP virtual void setBatchLastRate(float batchLastRate) = 0;
  CV_WRAP virtual float getBatchLastRate() const = 0;
  CV_WRAP virtual void setBatchFirstRadius(float batchFirstRadius) = 0;
  CV_WRAP virtual float getBatchFirstRadius() const = 0;
  CV_WRAP virtual void setBatchLastRadius(float batchLastRadius) = 0;
  CV_WRAP virtual float getBatchLastRadius() const = 0;
  CV_WRAP virtual void setBatchRounds(int batchRounds) = 0;
  CV_WRAP virtual int getBatchRounds() const = 0;
  CV_WRAP virtual void setSeedSpacing(int seedSpacing) = 0;
  CV_WRAP virtual int getSeedSpacing() const = 0;
  CV_WRAP virtual void setSweeps(int sweeps) = 0;
  CV_WRAP virtual int getSweeps() const = 0;
  CV_WRAP virtual void setCoarseSweeps(int coarseSweeps) = 0;
  CV_WRAP virtual int getCoarseSweeps() const = 0;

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

/** @brief A SuperpixelSPASM for one image, to be used as ximgproc's SuperpixelSLIC is.
@param image It is copied. It needs no blur and no conversion to Lab.
@param region_size The side of a square with a superpixel's mean area, in pixels.
@param preset How much time to trade for accuracy.
*/
CV_EXPORTS Ptr<SuperpixelSPASM> createSuperpixelSPASM(InputArray image, int region_size,
                                                      Preset preset);

/** @brief The same, with the arguments of ximgproc::createSuperpixelSLIC.
@param image As above.
@param algorithm SLIC, SLICO or MSLIC, which makes no difference.
@param region_size As above.
@param ruler It has no effect; see setCompactness().
*/
CV_EXPORTS_W Ptr<SuperpixelSPASM> createSuperpixelSPASM(InputArray image, int algorithm,
                                                        int region_size, float ruler = 10.0F);

//! The same, with the balanced preset.
CV_EXPORTS_W Ptr<SuperpixelSPASM> createSuperpixelSPASM(InputArray image, int region_size = 10);

//! The same, for SLIC's algorithm with no region size.
template <class Algorithm, Algorithm = Algorithm::SLICO>
Ptr<SuperpixelSPASM> createSuperpixelSPASM(InputArray image, Algorithm /*algorithm*/) {
  return createSuperpixelSPASM(image);
}

//! @}

}  // namespace cellmat
}  // namespace cv

#endif
