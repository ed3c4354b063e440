#!/bin/sh
# Draws superpixels that are smaller on near things, on the left view of a rectified pair.
#
#   depth-superpixels.sh LEFT RIGHT OUTPUT.png [DISPARITIES]
exec gst-launch-1.0 spasm name=spasm num-superpixels=1000 ! \
  videoconvert ! pngenc ! filesink location="\"${3:?an output file}\"" \
  dlsstereo name=stereo num-disparities="${4:-0}" output=raw ! spasm.sink_density \
  filesrc location="\"$1\"" ! decodebin ! videoconvert ! tee name=left \
  left. ! queue ! spasm.sink \
  left. ! queue ! stereo.sink_left \
  filesrc location="\"$2\"" ! decodebin ! videoconvert ! stereo.sink_right
