"""Neither a slip of the hand nor a failure loses a file."""

import os
import resource
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from clips import ffmpeg, pan, with_impulses, write
from ordinary_images import turned
from PIL import Image


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def test_no_output_replaces_an_input_or_a_file_of_another_kind(cellmat):
    Path("frames").mkdir()
    write("frames/%d.png", pan(3), "")
    write("a.mkv", pan())
    write("b.mkv", pan())
    os.symlink("frames/1.png", "link.png")
    Path("b.tsp").write_text("EDGE_WEIGHT_TYPE: EUC_2D\nNODE_COORD_SECTION\n1 0 0\n2 3 4\n")
    Path("other.tour").write_text(Path("b.tsp").read_text())
    Path("cities.csv").write_text("0,0\n3,4\n")
    Path("rig.json").write_text('{"focal": 700}')
    for name in "ab":
        cellmat(f"observe --noise impulse:0.1 {name}.mkv --seed {ord(name)} -o {name}.obs")
    cellmat("train a.obs -o filter.png")
    cellmat("flow frames/1.png frames/2.png -o flow.png")
    Image.fromarray(pan()[0]).save("camera.jpg", exif=turned(1)[0])
    before = contents()
    for slip in [
        "denoise camera.jpg -o camera.jpg",
        "flow frames/1.png frames/2.png --initial flow.png -o f.flo --picture flow.png",
        "train --noise impulse:0.1 -o a.mkv b.mkv",
        "train a.obs b.obs -o b.obs",
        "train -o a.obs b.obs",
        "observe a.obs b.obs --gate none -o b.obs",
        "observe a.obs -o filter.png",
        "tour b.tsp -o b.tsp",
        "tour -o other.tour b.tsp",
        "tour -o cities.csv b.tsp",
        "superpixels frames -o frames/%d.png",
        "superpixels frames -o frames",
        "superpixels frames/%d.png -o l/%d.png --picture ./frames/%d.png",
        "superpixels frames/1.png -o link.png",
        "superpixels frames/1.png -o l.png --regions rig.json",
        "superpixels frames/1.png -o frames/2.png --density frames/2.png",
        "superpixels a.mkv -o l.mkv --picture a.mkv",
        "stereo frames/1.png frames/2.png -o frames/2.png",
        "flow frames/1.png frames/2.png -o f.flo --mask frames/1.png",
        "mesh frames/1.png -o m.ply --picture frames/1.png",
        "denoise a.mkv -o a.mkv",
        "denoise frames -o frames/",
        "denoise frames/1.png -o filter.png",
        "denoise frames/1.png -o frames/2.png --truth frames/2.png",
    ]:
        cellmat.refuses(slip, "it would be lost")
        assert contents() == before, slip


def test_a_result_replaces_an_earlier_one(cellmat):
    write("a.mkv", pan())
    Path("cities.csv").write_text("0,0\n3,4\n")
    Path("empty").touch()
    for command in [
        "superpixels a.mkv -o l.mkv --picture %d.png --regions %d",
        "flow a.mkv -o %d.flo",
        "tour cities.csv -o route",
        "observe --noise impulse:0.1 a.mkv -o shard",
        "train shard -o empty",
    ] * 2:
        cellmat(command)
    assert "TOUR_SECTION" in cellmat("tour cities.csv -o /dev/stdout")


def test_a_shard_counts_once(cellmat):
    for name in "abc":
        write(f"{name}.mkv", pan(1, start=ord(name) % 8))
        cellmat(f"observe --noise impulse:0.1 {name}.mkv -o {name}.obs")
    cellmat("train a.obs b.obs -o right")
    Path("copy.obs").write_bytes(Path("a.obs").read_bytes())
    Path("sum.obs").write_bytes(Path("a.obs").read_bytes())
    cellmat("observe sum.obs b.obs -o sum.obs")
    for shards in (
        "a.obs b.obs a.obs",
        "a.obs copy.obs b.obs",
        "a.obs b.obs sum.obs",
        "sum.obs b.obs",
    ):
        cellmat(f"train {shards} -o f", warning="count once")
        assert Path("f").read_bytes() == Path("right").read_bytes()
    cellmat("observe b.obs c.obs -o other.obs")
    cellmat.refuses("train sum.obs other.obs -o f", "would count twice")


def test_a_target_inside_the_window_is_refused(cellmat):
    noisy = with_impulses(np.repeat(pan(1), 9, 0))
    write("early.mkv", noisy[:-1])
    write("late.mkv", noisy[1:])
    for pair, cause in (
        ("late.mkv early.mkv", "1 frame(s) on"),
        ("early.mkv late.mkv", "frame(s) back"),
    ):
        for command in "train", "observe":
            cellmat.refuses(f"{command} --pair {pair} --window ball19 -o f", cause)
    cellmat.refuses("train --pair late.mkv late.mkv -o f", "target lies inside the window")
    write("clean.mkv", pan(8, start=2))
    write("grainy.mkv", with_impulses(pan(8)))
    cellmat.refuses("train --pair clean.mkv grainy.mkv --window ball7 -o f", "1 frame(s) on")
    cellmat("train --pair late.mkv early.mkv --window 3x3 --loss mae -o f")


@pytest.mark.parametrize(
    "command, name",
    [
        ("denoise in.mkv -o out.mkv", "out.mkv"),
        ("denoise in.mkv -o out.mp4", "out.mp4"),
        ("superpixels in.mkv -o l.mkv --num-superpixels 2 --picture out.avi", "out.avi"),
        ("stereo 1.png 2.png -o out.pfm", "out.pfm"),
        ("denoise 1.png -o out.tif", "out.tif"),
    ],
)
def test_a_full_disk_leaves_the_old_file_whole(cellmat, command, name):
    write("in.mkv", pan(20))
    write("%d.png", pan(2), "")
    cellmat(command)
    before = contents()
    for room in 1000, len(before[Path(name)]) - 10:
        limit = (room, room)
        cellmat.refuses(
            command,
            "File too large",
            preexec_fn=lambda limit=limit: resource.setrlimit(resource.RLIMIT_FSIZE, limit),
        )
        assert contents() == before


@pytest.mark.parametrize("kill", [signal.SIGTERM, signal.SIGKILL])
def test_a_kill_leaves_the_old_video_whole(cellmat, kill):
    write("out.mkv", pan())
    ffmpeg("-f lavfi -i testsrc=s=320x240:d=0.2 short.mp4")
    ffmpeg("-stream_loop 3000 -i short.mp4 -c copy in.mp4")
    before = contents()
    with subprocess.Popen([cellmat.path, "superpixels", "in.mp4", "-o", "out.mkv"]) as process:
        while process.poll() is None and not any(
            d.stat().st_size for d in Path().glob(".cellmat-*")
        ):
            time.sleep(0.02)
        process.send_signal(kill)
    assert process.returncode == -kill
    for draft in Path().glob(".cellmat-*") if kill == signal.SIGKILL else []:
        draft.unlink()
    assert contents() == before
