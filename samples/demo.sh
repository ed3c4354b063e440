#!/bin/bash
# Trains a stack filter, runs five GStreamer elements, and puts their results side by side.
#
#   samples/demo.sh BUILD_DIR OUTPUT_DIR [VIDEO [LEFT RIGHT]]
#
# Writes demo.webm, demo.png and demo.stackfilter. LEFT and RIGHT are a rectified stereo pair. The
# defaults come from Debian's opencv-doc. FRAMES and DISPARITIES, in the environment, say how much of
# the video to use and the range of the pair once it is scaled to fit a panel, which 0 finds.
set -euo pipefail

readonly examples=/usr/share/doc/opencv-doc/examples/data
readonly frames=${FRAMES:-100} disparities=${DISPARITIES:-0}
readonly impulses=impulse:0.05
readonly noise=poisson:2+gaussian:6+$impulses
readonly panel_width=640 panel_height=480

fail() {
  echo "demo.sh: $*" >&2
  exit 1
}

(($# == 2 || $# == 3 || $# == 5)) || fail "usage: demo.sh BUILD_DIR OUTPUT_DIR [VIDEO [LEFT RIGHT]]"
[[ $frames =~ ^[1-9][0-9]{0,8}$ ]] || fail "FRAMES is '$frames'; it must be a number from 1"
build=$(realpath -m -- "$1")
output=$(realpath -m -- "$2")
video=$(realpath -ms -- "${3-$examples/vtest.avi}")
left=$(realpath -ms -- "${4-$examples/aloeL.jpg}")
right=$(realpath -ms -- "${5-$examples/aloeR.jpg}")

for part in tools/cellmat samples/add_noise gst-plugins/libgstcellmat.so; do
  [[ -e $build/$part ]] || fail "$build/$part is missing; build it first"
done
for file in "$video" "$left" "$right"; do
  [[ -f $file && -r $file ]] || fail "$file is not a file that can be read"
done
mkdir -p -- "$output" 2> /dev/null || fail "cannot make the folder $output"
[[ -w $output ]] || fail "cannot write in $output"

# Inside this folder every file has a plain name, which a launch line needs. The results leave it
# only when all of them are complete.
scratch=$(mktemp -d "$output/.demo.XXXXXX")
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
export GST_PLUGIN_PATH=$build/gst-plugins

# launch WHAT PIPELINE...: runs it, or fails with GStreamer's reason. Leaves its caps in launch.log.
# gst-launch can hang after an early error, so it is stopped as soon as it reports one.
launch() {
  local log pid error
  exec {log}< <(LC_ALL=C exec gst-launch-1.0 -v "${@:2}" 2>&1)
  pid=$!
  error=$(sed -nE -e 'w launch.log' -e '/^(ERROR|WARNING: erroneous)/{p;q}' <&"$log")
  exec {log}<&-
  if [[ $error ]]; then
    kill "$pid" 2> /dev/null || true
    fail "cannot $1: ${error#ERROR: from element *: }"
  fi
  wait "$pid" || fail "cannot $1: $(tail -n 1 launch.log)"
}

# decode FILE NAME COUNT: writes up to COUNT frames to NAME.raw, upright and no larger than a panel.
# Sets `parse` to the rawvideoparse element that reads them, and `count` to how many there are.
decode() {
  ln -s "$1" "$2"
  launch "decode any picture in $1" filesrc location="$2" ! decodebin ! video/x-raw ! \
    identity eos-after=$(($3 + 1)) ! videoconvert ! videoflip video-direction=auto ! \
    videoscale method=lanczos add-borders=false ! videoconvert ! \
    "video/x-raw,format=RGBx,width=[1,$panel_width],height=[1,$panel_height],pixel-aspect-ratio=1/1" ! \
    filesink name=frames location="$2.raw"
  [[ -s $2.raw ]] || fail "$1 has no picture that can be decoded"

  local caps width height rate
  caps=$(grep -m1 'frames.GstPad:sink: caps' launch.log)
  width=$(sed -E 's/.* width=\(int\)([0-9]+).*/\1/' <<< "$caps")
  height=$(sed -E 's/.* height=\(int\)([0-9]+).*/\1/' <<< "$caps")
  # A still image and a video whose rate varies have none.
  rate=$(sed -nE 's|.* framerate=\(fraction\)([1-9][0-9]*/[0-9]+).*|\1|p' <<< "$caps")
  parse=(rawvideoparse format=rgbx width="$width" height="$height" framerate="${rate:-25/1}")

  # What a decoder flushes out after it was stopped may be damaged, so that is cut off.
  local frame_bytes=$((4 * width * height))
  truncate -s "<$(($3 * frame_bytes))" "$2.raw"
  count=$(($(stat -c %s "$2.raw") / frame_bytes))
}

echo "Decoding up to $frames frames of $video"
decode "$left" left 1
parse_left=("${parse[@]}")
decode "$right" right 1
parse_right=("${parse[@]}")
decode "$video" video "$frames"

echo "Matching the stereo pair"
launch "match $left with $right" \
  filesrc location=left.raw ! "${parse_left[@]}" ! tee name=left ! queue ! stereo.sink_left \
  filesrc location=right.raw ! "${parse_right[@]}" ! stereo.sink_right \
  dlsstereo name=stereo num-disparities="$disparities" ! videoconvert ! pngenc ! \
  filesink location=disparity.png \
  left. ! queue ! videoconvert ! video/x-raw,format=RGB ! pngenc ! filesink location=left.png

echo "Training a stack filter for the noise $impulses, on the left view alone"
"$build/tools/cellmat" train --noise "$impulses" --stages 2 left.png -o demo.stackfilter
"$build/samples/add_noise" "$noise" < video.raw > noisy.raw

# panel COLUMN ROW LABEL SOURCE...: adds a branch to the compositor's grid.
grid=(compositor name=grid background=black)
branches=()
panel() {
  local pad=sink_$(($1 + 3 * $2))
  grid+=("$pad::xpos=$(($1 * panel_width))" "$pad::ypos=$(($2 * panel_height))")
  branches+=("${@:4}" ! videoconvert ! videoscale !
    "video/x-raw,format=BGRx,width=$panel_width,height=$panel_height,pixel-aspect-ratio=1/1" !
    textoverlay text="$3" font-desc="Sans Bold 13" auto-resize=false valignment=top halignment=left
    xpad=12 ypad=10 shaded-background=true shading-value=160 draw-shadow=false draw-outline=false !
    queue ! "grid.$pad")
}
still=(pngdec ! imagefreeze num-buffers="$count" ! "video/x-raw,${parse[-1]}")
panel 0 0 "Input, with grain and specks added" \
  filesrc location=noisy.raw ! "${parse[@]}" ! tee name=noisy ! queue
panel 1 0 "dlsdenoise: the same, cleaned" noisy. ! queue ! dlsdenoise
panel 2 0 "stackfilter: only the specks removed" noisy. ! queue ! stackfilter location=demo.stackfilter
panel 0 1 "spasm: superpixels" \
  filesrc location=video.raw ! "${parse[@]}" ! tee name=clean ! queue ! spasm
panel 1 1 "dlsstereo: disparity of a stereo pair" filesrc location=disparity.png ! "${still[@]}"
panel 2 1 "dlsflow: optical flow" clean. ! queue ! dlsflow

echo "Running the elements on $count frames"
# Each frame overwrites the last in last.raw, which becomes the picture.
launch "run the elements" "${branches[@]}" "${grid[@]}" ! video/x-raw,format=BGRx ! tee name=all ! \
  queue ! videoconvert ! vp8enc deadline=1 cpu-used=-12 target-bitrate=12000000 ! \
  webmmux ! filesink location=demo.webm \
  all. ! queue ! multifilesink location=last.raw
launch "write the picture" filesrc location=last.raw ! \
  rawvideoparse format=bgrx width=$((3 * panel_width)) height=$((2 * panel_height)) ! \
  videoconvert ! video/x-raw,format=RGB ! pngenc ! filesink location=demo.png

mv demo.webm demo.png demo.stackfilter "$output"
echo "Wrote demo.webm, demo.png and demo.stackfilter in $output"
