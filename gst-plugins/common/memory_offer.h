// Whether upstream is offered CUDA memory. NVIDIA's decoder takes it whenever it is offered, for
// any stream, and then neither videoconvert nor deinterlace can touch the frames.
#pragma once

#include <gst/gst.h>

#include "cellular/execution.h"

namespace cellmat {

/// Amends the answer to a caps query on the sink pad of an element that works on `backend`. CUDA
/// memory comes first if the element can use it there. Otherwise it is left out, unless the
/// neighbours allow nothing else.
void choose_offered_memory(GstPad* pad, GstQuery* answered, cellular::Backend backend);

}  // namespace cellmat
