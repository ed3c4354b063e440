"""Videos as ffmpeg writes and reads them."""

import json
import re
import shlex
import subprocess

import cv2
import numpy as np

LAYOUTS = {(1, 1): "gray", (1, 2): "gray16le", (3, 1): "rgb24", (3, 2): "rgb48le"}

VERSION = int(re.search(r"\d+", subprocess.check_output(["ffmpeg", "-version"], text=True))[0])


def ffmpeg(arguments, data=None):
    words = ["ffmpeg", "-v", "error", "-y", *shlex.split(arguments)]
    return subprocess.run(words, input=data, stdout=subprocess.PIPE, check=True).stdout


def texture(seed=1, height=64, width=160):
    noise = np.random.default_rng(seed).random((height, width, 3), np.float32)
    smooth = cv2.GaussianBlur(noise, None, 1.5)
    return cv2.normalize(smooth, None, 20, 235, cv2.NORM_MINMAX).astype(np.uint8)


def pan(frames=5, start=0):
    """Of 96x64. The scene moves to the left by 2 pixels a frame."""
    return np.stack([texture()[:, start + 2 * i :][:, :96] for i in range(frames)])


def with_impulses(frames):
    random = np.random.default_rng(2)
    impulses = random.integers(0, 256, frames.shape, np.uint8)
    return np.where(random.random(frames.shape) < 0.1, impulses, frames)


def write(name, frames, arguments="-c:v ffv1", rate=25):
    layout = LAYOUTS[frames[0, 0, 0].size, frames.itemsize]
    size = f"{frames.shape[2]}x{frames.shape[1]}"
    source = f"-f rawvideo -pix_fmt {layout} -s {size} -r {rate} -i -"
    ffmpeg(f"{source} {arguments} {name}", frames.tobytes())


def probe(name, entries, streams="v"):
    words = f"ffprobe -v error -of json -select_streams {streams} -show_entries {entries}".split()
    return json.loads(subprocess.check_output([*words, name]))[entries.split("=")[0] + "s"]


def read(name, layout="rgb24"):
    """With its stored values, if `layout` is its own. It is not turned."""
    (stream,) = probe(name, "stream=width,height")
    flags = "-sws_flags bicubic+accurate_rnd+full_chroma_int -vsync passthrough"
    data = ffmpeg(f"-noautorotate -i {name} {flags} -f rawvideo -pix_fmt {layout} -")
    channels = (3,) if layout.startswith("rgb") else ()
    values = np.frombuffer(data, np.uint16 if layout.endswith("le") else np.uint8)
    return values.reshape(-1, stream["height"], stream["width"], *channels)


def times(name):
    key = "pts_time" if VERSION >= 5 else "pkt_pts_time"
    return np.array([float(frame[key]) for frame in probe(name, f"frame={key}")])


def image(name):
    pixels = cv2.imread(str(name), cv2.IMREAD_UNCHANGED)
    return pixels if pixels.ndim == 2 else pixels[..., ::-1]


def images(pattern, numbers):
    return np.stack([image(pattern % number) for number in numbers])


def error(found, expected):
    assert found.shape == expected.shape
    return np.abs(found.astype(float) - expected).mean()
