// Interlaced frames, for the elements that measure. The two fields of a frame are from different
// moments, so together they would show whatever moves twice.
#pragma once

#include <gst/video/video.h>

#include <cstdint>
#include <vector>

namespace cellmat {

bool is_interlaced(const GstBuffer* buffer, const GstVideoInfo& info);

/// Points the planes of `frame`, which is mapped on the host, at a copy of its earlier field with
/// the rows between interpolated. Returns the memory of that copy. `info` is as the caps say.
std::vector<std::uint8_t> keep_first_field(GstVideoFrame& frame, const GstVideoInfo& info);

}  // namespace cellmat
