#!/bin/sh
# Writes the disparity of a rectified pair, times 256, as a 16-bit PNG.
#
#   stereo-pair.sh LEFT RIGHT OUTPUT.png [DISPARITIES]
exec gst-launch-1.0 dlsstereo name=stereo num-disparities="${4:-0}" output=raw ! \
  videoconvert ! pngenc ! filesink location="\"${3:?an output file}\"" \
  filesrc location="\"$1\"" ! decodebin ! videoconvert ! stereo.sink_left \
  filesrc location="\"$2\"" ! decodebin ! videoconvert ! stereo.sink_right
