#pragma once

#include <gst/gst.h>

namespace cellmat {

bool register_dlsflow(GstPlugin* plugin);
bool register_dlsstereo(GstPlugin* plugin);
bool register_spasm(GstPlugin* plugin);
bool register_stackfilter(GstPlugin* plugin);

}  // namespace cellmat
