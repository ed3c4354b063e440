#pragma once

#include <gst/gst.h>

namespace cellmat {

/// Leaves a configured pool first in an allocation query that downstream has answered: downstream's
/// own if it will take the configuration, so that a sink need not copy.
void decide_pool(GstQuery* query);

/// Tells upstream that any strides and plane offsets will do.
void accept_video_meta(GstQuery* query);

}  // namespace cellmat
