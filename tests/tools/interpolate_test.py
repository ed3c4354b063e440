"""New frame rates and speeds, and what flow and superpixels say of motion."""

import json
from pathlib import Path

import cv2
import numpy as np
from clips import error, image, images, pan, probe, read, texture, times, write


def test_twice_the_rate_restores_left_out_frames_and_keeps_the_sound(cellmat):
    clip = pan(7)
    write("in.mkv", clip[::2], "-f lavfi -i sine=440:d=0.16 -c:v ffv1 -pix_fmt yuv444p")
    assert json.loads(cellmat("interpolate in.mkv -o out.mkv --json"))["frames"] == 8
    np.testing.assert_allclose(times("out.mkv"), np.arange(8) / 50, atol=1e-3)
    assert (read("out.mkv")[::2] == read("in.mkv")).all()
    assert error(read("out.mkv")[:7], clip) < 1.5
    assert probe("out.mkv", "stream=codec_name", "a")
    cellmat("interpolate in.mkv --rate 0.25 -o slow.mp4", warning="no sound")
    np.testing.assert_allclose(times("slow.mp4"), np.arange(16) / 25, atol=1e-3)
    cellmat("interpolate in.mkv --fps 59.94 -o ntsc.mp4")
    assert probe("ntsc.mp4", "stream=r_frame_rate")[0]["r_frame_rate"] == "60000/1001"


def test_a_held_last_frame_keeps_its_time(cellmat):
    write("in.gif", pan(3), "-final_delay 40")
    assert json.loads(cellmat("interpolate in.gif --fps 50 -o out.mkv --json"))["frames"] == 24


def test_images_give_numbered_files_or_the_one_between(cellmat):
    clip = pan(5)
    for i in range(3):
        cv2.imwrite(f"in{i}.png", clip[2 * i, ..., ::-1])
    cellmat("interpolate in%d.png --input-fps 10 --fps 20 -o out%d.png")
    assert error(images("out%d.png", range(5)), clip) < 1
    cellmat("interpolate in0.png in2.png --time 0.25 -o one.png")
    assert error(image("one.png"), clip[1]) < 1
    cellmat.refuses("interpolate in%d.png --fps nan -o out.mkv", "--fps")
    cellmat.refuses("interpolate in0.png -o one.png", "SECOND is required")
    cellmat.refuses("interpolate in0.png in1.png -o in0.png", "in0.png")


def test_cuts_are_listed_and_flow_has_no_confidence_there(cellmat):
    write("in.mkv", np.concatenate([pan(2), texture(7)[None, :, :96]]))
    assert json.loads(cellmat("interpolate in.mkv -o out.mkv --json"))["cuts"] == [2]
    assert json.loads(cellmat("flow in.mkv -o %d.flo --confidence c%d.png --json"))["cuts"] == [1]
    assert np.median(image("c0.png")) > 230
    assert not image("c1.png").any()


def test_regions_have_their_ages_and_the_means_of_a_flow(cellmat):
    write("in.mkv", pan(3))
    cellmat("flow in.mkv --direction backward -o %d.flo")
    flags = "--temporal --num-superpixels 12 --regions %d.json --means %d.flo"
    cellmat(f"superpixels in.mkv -o labels.mkv {flags}", warning="no means")
    regions = json.loads(Path("2.json").read_text())
    assert np.median([each["age"] for each in regions]) == 2
    np.testing.assert_allclose([each["mean"] for each in regions], [(2, 0)] * 12, atol=0.2)
