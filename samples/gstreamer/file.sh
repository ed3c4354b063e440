#!/bin/sh
# Removes impulse noise from a video, and writes it with its superpixels drawn on it.
#
#   file.sh VIDEO OUTPUT.webm
exec gst-launch-1.0 filesrc location="\"${1:?a video}\"" ! decodebin ! videoconvert ! \
  stackfilter ! spasm num-superpixels=600 temporal=true ! \
  videoconvert ! vp8enc deadline=1 target-bitrate=8000000 ! webmmux ! \
  filesink location="\"${2:?an output file}\""
