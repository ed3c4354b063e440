"""Videos are read as players show them, and written with their times and their sound."""

import json
import os
import pty
import subprocess
from pathlib import Path

import cv2
import numpy as np
import pytest
from clips import (
    VERSION,
    error,
    ffmpeg,
    image,
    images,
    pan,
    probe,
    read,
    times,
    with_impulses,
    write,
)

TONE = "-f lavfi -i sine=440:d=1"


@pytest.mark.parametrize("degrees", [90, 180, 270])
def test_a_phones_clip_is_upright(cellmat, degrees):
    write("flat.mp4", pan(), "-c:v libx264 -qp 0 -pix_fmt yuv444p")
    if VERSION >= 6:
        ffmpeg(f"-display_rotation {degrees} -i flat.mp4 -c copy in.mp4")
    else:
        ffmpeg(f"-i flat.mp4 -c copy -metadata:s:v rotate={degrees} in.mp4")
    ffmpeg("-i in.mp4 shown%d.png")
    shown = images("shown%d.png", range(1, 6))
    assert shown.shape[1] == (64 if degrees == 180 else 96)
    cellmat("denoise in.mp4 -o %d.png --strength 0")
    assert error(images("%d.png", range(5)), shown) < 1
    cellmat("denoise in.mp4 -o out.mp4 --strength 0")
    ffmpeg("-i out.mp4 again%d.png")
    assert error(images("again%d.png", range(1, 6)), shown) < 5


@pytest.mark.parametrize("matrix", ["bt709", "bt470bg", "bt2020nc"])
@pytest.mark.parametrize("levels", ["tv", "pc"])
def test_colours_follow_the_matrix_and_the_range(cellmat, matrix, levels):
    bars = np.kron(np.eye(3)[None, None] * 200 + 20, np.ones((2, 32, 32, 1))).astype(np.uint8)
    scale = f"scale=out_color_matrix={matrix[:6].rstrip('b')}:out_range={levels},format=yuv420p"
    write("in.mp4", bars, f"-vf {scale} -colorspace {matrix} -color_range {levels} -qp 0")
    middles = np.s_[:, 16:17, 16::32]
    cellmat("denoise in.mp4 -o %d.png")
    assert error(images("%d.png", range(2))[middles], bars[middles]) < 1.5
    cellmat("superpixels in.mp4 -o l.mkv --picture p.mp4 --style mean-color --num-superpixels 3")
    assert error(read("p.mp4")[middles], bars[middles]) < 3
    for name in "out.mp4", "out.mkv", "out.webm", "out.avi":
        cellmat(f"denoise in.mp4 -o {name}")
        assert error(read(name)[middles], bars[middles]) < 2, name


def test_a_change_of_size_keeps_every_frame(cellmat):
    clip = pan(8)
    write("a.ts", clip[:4], "-c:v libx264 -qp 0 -pix_fmt yuv444p")
    write("b.ts", clip[4:], "-c:v libx264 -qp 0 -pix_fmt yuv444p -vf scale=192:128")
    Path("in.ts").write_bytes(Path("a.ts").read_bytes() + Path("b.ts").read_bytes())
    cellmat("denoise in.ts -o %d.png")
    assert error(cv2.resize(image("7.png"), (96, 64)), clip[7]) < 2
    cellmat("denoise in.ts -o out.mkv", warning="scaled")
    assert error(read("out.mkv"), clip) < 2
    assert times("out.mkv") == pytest.approx(np.arange(8) / 25)
    cellmat("flow in.ts -o %d.flo", warning="changes its size to 192x128")
    for number in range(7):
        assert np.median(cv2.readOpticalFlow(f"{number}.flo")[..., 0]) == pytest.approx(-2, abs=0.1)


@pytest.mark.parametrize("name", ["in.mjpeg", "capture", "in.h264"])
def test_a_raw_stream_has_all_its_frames(cellmat, name):
    write(name, pan(), "-pix_fmt yuvj444p " + ("-qp 0" if "h264" in name else "-q:v 1 -f mjpeg"))
    cellmat(f"denoise {name} -o out.mkv --fps 10")
    assert error(read("out.mkv"), pan()) < 3
    assert times("out.mkv") == pytest.approx(np.arange(5) / 10)


def test_deep_video_stays_deep(cellmat):
    thermal = pan()[..., 0].astype(np.uint16) + 29000
    write("in.mkv", thermal)
    cellmat("denoise in.mkv -o out.mkv --strength 0")
    cellmat("denoise in.mkv -o %d.png --strength 0")
    assert error(read("out.mkv", "gray16le"), thermal) == 0
    assert error(images("%d.png", range(5)), thermal) == 0

    write("ten.mkv", pan().astype(np.uint16) * 256, "-c:v ffv1 -pix_fmt yuv420p10le")
    for name in "out.mp4", "out.mkv":
        cellmat(f"denoise ten.mkv -o {name} --strength 0")
        assert probe(name, "stream=pix_fmt") == [{"pix_fmt": "yuv420p10le"}]
    assert ffmpeg("-i out.mkv -f rawvideo -") == ffmpeg("-i ten.mkv -f rawvideo -")
    cellmat("denoise ten.mkv -o %d.png --strength 0")
    assert error(images("%d.png", range(5)), read("ten.mkv", "rgb48le")) < 16


@pytest.mark.parametrize("layout", ["yuv420p", "yuyv422", "nv12"])
def test_each_plane_is_filtered_as_it_is_stored(cellmat, layout):
    write("in.nut", with_impulses(pan()), f"-c:v rawvideo -pix_fmt {layout}")
    cellmat("denoise in.nut -o out.mkv --filter median3x3")
    for plane in "yuv":
        ffmpeg(f"-i in.nut -vf extractplanes={plane} -c:v ffv1 a.mkv")
        ffmpeg(f"-i out.mkv -vf extractplanes={plane} -c:v ffv1 b.mkv")
        medians = np.stack([cv2.medianBlur(frame, 3) for frame in read("a.mkv", "gray")])
        assert error(read("b.mkv", "gray"), medians) == 0


def test_the_fields_of_interlaced_video_are_filtered_apart(cellmat):
    noisy = with_impulses(pan()[..., 0])
    write("in.mkv", noisy, "-c:v ffv1 -vf setfield=tff")
    cellmat("denoise in.mkv -o out.mkv --filter median3x3")
    for row in 0, 1:
        medians = np.stack([cv2.medianBlur(frame[row::2].copy(), 3) for frame in noisy])
        assert error(read("out.mkv", "gray")[:, row::2], medians) == 0
    assert probe("out.mkv", "frame=top_field_first")[0]["top_field_first"] == 1


def test_a_filter_across_frames_gives_each_frame_in_its_place(cellmat):
    clean = pan(6)[..., 0]
    write("clean.mkv", clean)
    write("noisy.mkv", with_impulses(clean))
    cellmat("train --pair clean.mkv noisy.mkv --window ball7 -o f")
    cellmat("denoise noisy.mkv -o out.mkv --filter f")
    for found, expected in zip(read("out.mkv", "gray"), clean, strict=True):
        assert error(found, expected) < 2.5
    assert times("out.mkv") == pytest.approx(times("noisy.mkv"))


@pytest.mark.parametrize("source", ["mkv", "mp4"])
def test_uneven_times_are_kept(cellmat, source):
    uneven = (
        "-vf 'setpts=(N*N+3)/30/TB,setsar=4/3' -vsync passthrough -c:v libx264 -pix_fmt yuv420p"
    )
    write(f"in.{source}", pan(6), f"{TONE} {uneven} -c:a aac", rate=30)
    for suffix in "mkv", "mp4", "mov", "webm", "nut":
        cellmat(f"denoise in.{source} -o out.{suffix}")
        expected, found = times(f"in.{source}"), times(f"out.{suffix}")
        assert np.diff(found) == pytest.approx(np.diff(expected), abs=0.002), suffix
        assert suffix == "nut" or found[0] == pytest.approx(expected[0], abs=0.008), suffix
        assert (
            probe(f"out.{suffix}", "stream=sample_aspect_ratio")[0]["sample_aspect_ratio"] == "4:3"
        )


def test_the_frame_rate_is_kept(cellmat):
    write("in.mp4", pan(20), "", rate="30000/1001")
    for suffix in "mkv", "mp4", "avi", "webm":
        cellmat(f"denoise in.mp4 -o out.{suffix}")
        assert probe(f"out.{suffix}", "stream=avg_frame_rate") == [{"avg_frame_rate": "30000/1001"}]
        assert len(read(f"out.{suffix}")) == 20
    cellmat.refuses("denoise in.mp4 -o out.mkv --fps 5", "times of its own")


@pytest.mark.parametrize(
    "source, codec, name",
    [
        ("mp4", "aac", "out.mp4"),
        ("mkv", "flac", "out.mkv"),
        ("ts", "ac3", "out.mp4"),
        ("mov", "pcm_s16le", "out.mp4"),
        ("mp4", "aac", "out.webm"),
        ("avi", "pcm_s16le", "out.avi"),
        ("mov", "pcm_s16le -ac 4", "out.webm"),
        ("mkv", "libopus", "out.mov"),
        ("avi", "adpcm_ima_wav", "out.mkv"),
    ],
)
def test_sound_is_kept_though_it_is_longer(cellmat, source, codec, name):
    write(f"in.{source}", pan(), f"{TONE} -map 0 -map 1 -map 1 -c:v libx264 -c:a {codec}")
    cellmat(f"denoise in.{source} -o {name}")
    assert len(read(name)) == 5 and times(name)[0] < 0.1
    for track in 0, 1:
        sound = np.frombuffer(
            ffmpeg(f"-i {name} -map a:{track} -ac 1 -ar 8000 -f s16le -"), np.int16
        )
        assert len(sound) == pytest.approx(8000, abs=400)
        assert np.abs(np.fft.rfft(sound, 8000)).argmax() == 440
    if name.endswith(source):
        assert ffmpeg(f"-i {name} -vn -f s16le -") == ffmpeg(f"-i in.{source} -vn -f s16le -")


@pytest.mark.parametrize(
    "name, settings", [("a.mkv", ""), ("a.avi", ""), ("a.mov", "-movflags faststart")]
)
def test_a_video_that_is_cut_short_is_named(cellmat, name, settings):
    write(name, pan(20), f"-c:v mjpeg {settings}")
    Path(name).write_bytes(Path(name).read_bytes()[: Path(name).stat().st_size // 2])
    cellmat(f"denoise {name} -o out.mkv", warning="claims")


def test_joined_recordings_keep_all_their_sound(cellmat):
    write("a.ts", pan(25), f"{TONE} -c:v libx264 -c:a aac")
    Path("in.ts").write_bytes(2 * Path("a.ts").read_bytes())
    cellmat("denoise in.ts -o out.mp4")
    assert len(read("out.mp4")) == 50
    assert len(ffmpeg("-i out.mp4 -ar 8000 -f u8 -")) == pytest.approx(16000, abs=800)


def test_a_video_never_drops_the_colour_of_later_frames(cellmat):
    cv2.imwrite("1.png", pan()[0, ..., 0])
    cv2.imwrite("2.png", pan()[0])
    cellmat.refuses("denoise %d.png -o out.mkv", "more colour or depth than the first")


def test_numbered_files_that_do_not_fit_are_named(cellmat):
    put_views()
    Path("left/f008.png").unlink()
    Path("right/f009.png").unlink()
    cellmat.refuses("stereo left/f%03d.png right/f%03d.png -o d.mkv", "a file is missing")
    cellmat("denoise left/f%03d.png -o %d.png")
    cellmat("denoise right/f%03d.png -o %d.png", warning="1 older file(s) such as '9.png'")
    Path("010.png").write_bytes(Path("9.png").read_bytes())
    Path("10.png").unlink()
    cellmat("denoise %d.png -o out.mkv", warning="numbers have other digits")


def test_sound_alone_is_no_video(cellmat):
    cv2.imwrite("cover.png", pan()[0])
    ffmpeg(f"{TONE} -i cover.png -map 0 -map 1 -disposition:v attached_pic song.flac")
    cellmat.refuses("denoise song.flac -o out.mkv", "not an image or a video")


def put_views(frames=4):
    left, right = pan(frames), pan(frames, start=5)
    for name, clip in {"left": left, "right": right}.items():
        Path(name).mkdir()
        write(f"{name}.mkv", clip)
        write(f"{name}/f%03d.png", clip, "-start_number 7")
    return left, right


def test_stereo_gives_each_pair_its_own_result_in_every_form(cellmat):
    left, right = put_views()
    for number in range(7, 11):
        cellmat(f"stereo left/f{number:03}.png right/f{number:03}.png -o one{number}.png")
    expected = images("one%d.png", range(7, 11))
    assert np.median(expected) == pytest.approx(5 * 256, abs=32)
    write("wide.mkv", np.concatenate([left, right], 2))
    write("tall.mkv", np.concatenate([left, right], 1))
    for views in (
        "left.mkv right.mkv",
        "left right.mkv",
        "wide.mkv --packing side-by-side",
        "tall.mkv --packing top-bottom",
    ):
        assert json.loads(cellmat(f"stereo {views} -o d.mkv --picture p.mp4 --json"))["frames"] == 4
        assert error(read("d.mkv", "gray16le"), expected) == 0
        assert len(read("p.mp4")) == 4
    cellmat("stereo left/f%03d.png right/f%03d.png -o d%d.png --cloud c/ --focal 9 --baseline 1")
    assert error(images("d%d.png", range(7, 11)), expected) == 0
    assert sorted(os.listdir("c")) == [f"f{number:03}.ply" for number in range(7, 11)]

    cellmat.refuses("stereo wide.mkv -o d.mkv", "--packing")
    cellmat.refuses("stereo left.mkv right.mkv -o d.mp4", "lossy")
    cellmat.refuses("stereo left.mkv right.mkv -o d.png", "put %04d in the name")
    Path("right/f008.png").rename("right/f011.png")
    cellmat.refuses("stereo left right -o d.mkv", "no namesake")


def test_a_dropped_frame_does_not_put_the_views_out_of_step(cellmat):
    put_views(6)
    ffmpeg("-i right.mkv -vf 'select=not(eq(n\\,2))' -vsync passthrough -c:v ffv1 gap.mkv")
    cellmat("stereo left.mkv gap.mkv -o d.mkv", warning="1 frame(s) of 'left.mkv' have no partner")
    assert times("d.mkv") == pytest.approx(times("gap.mkv"))
    assert np.median(read("d.mkv", "gray16le"), (1, 2)) == pytest.approx([5 * 256] * 5, abs=32)
    write("slow.mkv", pan(6), rate=10)
    cellmat.refuses("stereo left.mkv slow.mkv -o d.mkv", "25 frames a second")


def test_flow_runs_along_a_video(cellmat):
    put_views()
    cellmat("flow left/f008.png left/f009.png -o one.flo")
    cellmat("flow left.mkv -o flows/ --picture p.webm")
    assert sorted(os.listdir("flows")) == ["000000.flo", "000001.flo", "000002.flo"]
    assert Path("flows/000001.flo").read_bytes() == Path("one.flo").read_bytes()
    cellmat("flow left.mkv -o back.mkv --direction backward")
    assert times("back.mkv") == pytest.approx(times("left.mkv")[1:])
    steps = np.median(read("back.mkv", "rgb48le"), (0, 1, 2))
    assert steps == pytest.approx([32768 + 2 * 64, 32768, 1], abs=4)
    cellmat.refuses("flow left/f008.png -o one.flo", "SECOND is required")


def test_labels_go_to_a_lossless_video(cellmat):
    put_views()
    cellmat("superpixels left.mkv -o %d.png --temporal")
    cellmat("superpixels left -o l.mkv --temporal --fps 12.5")
    assert error(read("l.mkv", "gray16le"), images("%d.png", range(4))) == 0
    assert times("l.mkv") == pytest.approx(np.arange(4) * 0.08)


def test_a_folder_keeps_its_names_and_says_what_is_left_out(cellmat):
    Path("in/older").mkdir(parents=True)
    cv2.imwrite("in/a.jpg", pan()[0])
    cv2.imwrite("in/b.tif", pan()[0, :41, :33, 0].astype(np.uint16))
    write("in/clip.mkv", pan())
    said = cellmat.run("denoise in -o out/ --strength 0").stderr
    assert "'in/clip.mkv' is no image" in said and "'in/older' is no image" in said
    assert sorted(os.listdir("out")) == ["a.jpg", "b.tif"]
    assert error(image("out/b.tif"), image("in/b.tif")) == 0


def test_odd_sides_can_be_written(cellmat):
    clip = pan()[:, :61, :95].copy()
    write("in.mkv", clip)
    for name in "out.mp4", "out.webm":
        cellmat(f"denoise in.mkv -o {name}")
        assert error(read(name), clip) < 5


def test_a_terminal_shows_a_progress_bar(cellmat):
    write("in.mkv", pan())
    screen, terminal = pty.openpty()
    subprocess.run(
        [cellmat.path, "denoise", "in.mkv", "-o", "out.mkv"], stderr=terminal, check=True
    )
    assert "#] 100%  5 frames" in os.read(screen, 10000).decode()
    assert cellmat.run("denoise in.mkv -o out.mkv").stderr == ""
