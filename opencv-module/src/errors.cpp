#include "errors.hpp"

#include <new>

#include "cellular/error.h"

namespace cv::cellmat {

void rethrowAsOpenCV(const char* function) {
  try {
    throw;
  } catch (const cellular::InvalidArgument& cause) {
    error(Error::StsBadArg, cause.what(), function, __FILE__, __LINE__);
  } catch (const cellular::BackendError& cause) {
    error(Error::GpuApiCallError, cause.what(), function, __FILE__, __LINE__);
  } catch (const cellular::Error& cause) {
    error(Error::StsError, cause.what(), function, __FILE__, __LINE__);
  } catch (const std::bad_alloc&) {
    error(Error::StsNoMem, "out of memory", function, __FILE__, __LINE__);
  }
}

}  // namespace cv::cellmat
