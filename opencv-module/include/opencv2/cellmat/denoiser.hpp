#ifndef OPENCV_CELLMAT_DENOISER_HPP
#define OPENCV_CELLMAT_DENOISER_HPP

#include <opencv2/cellmat/stack_filter.hpp>

namespace cv {
namespace cellmat {

//! @addtogroup cellmat
//! @{

/** @brief Measures the noise of a still or a video, and removes it.

It takes grey, BGR and BGRA in CV_8U, CV_16U or CV_32F. Alpha is left alone.
*/
class CV_EXPORTS_W Denoiser : public Algorithm {
 public:
  //! The colours of a raw image's first two pixels, and then of the two below them. OpenCV's
  //! COLOR_BayerBG, for example, is BAYER_RGGB.
  enum Bayer { BAYER_NONE, BAYER_RGGB, BAYER_BGGR, BAYER_GRBG, BAYER_GBRG };

  //! @param preset A cellmat::Preset other than PRESET_REFERENCE.
  CV_WRAP static Ptr<Denoiser> create(int preset = PRESET_BALANCED);

  //! With a file from `cellmat train`.
  CV_WRAP static Ptr<Denoiser> fromFile(const String& path, int preset = PRESET_BALANCED);

  //! Cleans a still image. `dst` may be `src`.
  CV_WRAP virtual void apply(InputArray src, OutputArray dst) = 0;

  //! Cleans the next frame of a video with the help of those before it, until clear() or apply().
  CV_WRAP virtual void applyNext(InputArray src, OutputArray dst) = 0;

  /** @name What was found out about the last image */
  //! @{

  //! The noise's deviation in the image's own values: of the brightness, and of the colour.
  CV_WRAP virtual double getNoise() const = 0;
  CV_WRAP virtual double getColorNoise() const = 0;
  //! As StackFilter gives them.
  CV_WRAP virtual String getImpulses() const = 0;
  CV_WRAP virtual double getShare() const = 0;
  //! Whether the frames before it were left out.
  CV_WRAP virtual bool isCut() const = 0;

  //! @}

  CV_WRAP virtual void setPreset(int preset) = 0;  //!< A cellmat::Preset.
  CV_WRAP virtual int getPreset() const = 0;

  CV_WRAP virtual void setStrength(float strength) = 0;
  CV_WRAP virtual float getStrength() const = 0;

  CV_WRAP virtual void setBayer(int bayer) = 0;  //!< A Denoiser::Bayer.
  CV_WRAP virtual int getBayer() const = 0;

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
