#include <gst/gst.h>

#include "common/metas.h"
#include "elements.h"

namespace {

gboolean register_elements(GstPlugin* plugin) {
  cellmat::register_metas();
  return cellmat::register_stackfilter(plugin) && cellmat::register_spasm(plugin) &&
         cellmat::register_dlsstereo(plugin) && cellmat::register_dlsflow(plugin);
}

}  // namespace

#define PACKAGE "cellmat"  // Read by the macro below.
GST_PLUGIN_DEFINE(GST_VERSION_MAJOR, GST_VERSION_MINOR, cellmat,
                  "Trained stack filters, superpixels, stereo and optical flow", register_elements,
                  CELLMAT_VERSION, "MIT/X11", PACKAGE, "Unknown package origin")
