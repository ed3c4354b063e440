#!/bin/sh
# Shows the motion in front of a camera, as arrows. If the processor cannot keep up, the queue drops
# old frames, so the picture does not fall behind.
#
#   [CAMERA='v4l2src device=/dev/video1'] [SCREEN=xvimagesink] camera.sh
# shellcheck disable=SC2086  # Each is an element with its properties.
exec gst-launch-1.0 ${CAMERA:-v4l2src} ! queue leaky=downstream max-size-buffers=1 ! \
  dlsflow speed-preset=fast style=arrows ! videoconvert ! ${SCREEN:-autovideosink sync=false}
