"""Images that other programs wrote are read as viewers show them, and ours as they read them."""

import json
import subprocess
from pathlib import Path

import cv2
import numpy as np
import pytest
import tifffile
from clips import VERSION, ffmpeg
from ordinary_images import (
    GREY,
    GREY_ALPHA,
    HAS_NEW_VIPS,
    IMAGES,
    LOSSY,
    RGB,
    RGBA,
    deep,
    floats,
    tiff,
    turned,
)
from PIL import Image, ImageCms, ImageOps

# The default filter leaves these smooth pictures alone, so `denoise` only reads and writes.


def mean_error(found, expected):
    if found.ndim == 3 and found.shape[2] == 3 and expected.ndim == 2:
        expected = np.dstack([expected] * 3)
    assert (found.shape, found.dtype) == (expected.shape, expected.dtype)
    return np.abs(found.astype(float) - expected).mean()


def test_every_ordinary_image_is_read_as_a_viewer_shows_it(cellmat):
    Path("in").mkdir()
    for number, (name, write, *_) in enumerate(IMAGES):
        write(Path(f"in/{number}-{name}"))
    cellmat("denoise in -o %d.tif --strength 0")
    wrong = []
    for number, (name, _, shown, *allowed) in enumerate(IMAGES):
        found = tifffile.imread(f"{number}.tif")
        try:
            assert mean_error(found, shown) <= sum(allowed)
        except AssertionError as error:
            wrong.append((name, str(error).splitlines()[0]))
    assert not wrong


def read_by_others(name):
    """By Pillow, or by OpenCV where that keeps more bits."""
    pixels = cv2.imread(name, cv2.IMREAD_UNCHANGED)
    if pixels is None or pixels.dtype == np.uint8:
        return np.asarray(Image.open(name))
    return pixels if pixels.ndim == 2 else pixels[..., [2, 1, 0, 3][: pixels.shape[2]]]


@pytest.mark.parametrize(
    "pixels, suffixes",
    [
        (GREY, "png tif webp jp2 bmp tga pgm ppm pnm"),
        (RGB, "png tif webp jp2 bmp tga ras ppm"),
        (GREY_ALPHA, "png tif"),
        (RGBA, "png tif webp tga"),
        (deep(GREY), "png tif jp2 pgm"),
        (deep(RGB), "png tif ppm"),
        (deep(RGBA), "png"),
        (floats(GREY), "tif pfm exr"),
        (floats(RGB), "pfm exr"),
        (floats(RGBA), "exr"),
    ],
)
def test_others_read_every_bit_of_a_lossless_output(cellmat, pixels, suffixes):
    tiff(pixels)("in.tif")
    for suffix in suffixes.split():
        cellmat(f"denoise in.tif -o out.{suffix} --strength 0")
        assert mean_error(read_by_others(f"out.{suffix}"), pixels) == 0, suffix


@pytest.mark.parametrize("suffix", ["jpg", "avif", "gif", "pam"])
def test_ffmpeg_reads_the_other_outputs(cellmat, suffix):
    if suffix == "avif" and VERSION < 5:
        pytest.skip("this FFmpeg has no AVIF")
    Image.fromarray(RGB).save("in.png")
    cellmat(f"denoise in.png -o out.{suffix} --strength 0")
    ffmpeg(f"-i out.{suffix} -vsync passthrough -pix_fmt rgb24 back.png")
    assert mean_error(read_by_others("back.png"), RGB) < LOSSY


@pytest.mark.parametrize("source", ["png", "jpg", "tif", "webp"])
def test_denoise_keeps_the_colour_profile_and_turns_the_image_once(cellmat, source):
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    exif, shown = turned(6)
    Image.fromarray(RGB).save(f"in.{source}", icc_profile=profile, exif=exif, quality=95)
    for suffix in "png", "jpg", "tif", "webp":
        cellmat(f"denoise in.{source} -o out.{suffix} --strength 0")
        result = Image.open(f"out.{suffix}")
        assert result.info["icc_profile"] == profile, suffix
        assert mean_error(np.asarray(ImageOps.exif_transpose(result)), shown) < LOSSY


@pytest.mark.parametrize("maximum, dtype", [(100, "u1"), (1023, ">u2")])
def test_a_pgm_keeps_its_maximum(cellmat, maximum, dtype):
    values = (GREY.astype(int) * maximum // 255).astype(dtype)
    Path("in.pgm").write_bytes(f"P5\n70 45\n{maximum}\n".encode() + values.tobytes())
    cellmat("denoise in.pgm -o out.pgm --strength 0 --depth 10")
    assert Path("out.pgm").read_bytes() == Path("in.pgm").read_bytes()


def test_pgms_one_after_another_are_frames(cellmat):
    pages = [GREY, GREY[::-1]]
    Path("in.pgm").write_bytes(b"".join(b"P5 70 45 255\n" + page.tobytes() for page in pages))
    cellmat("denoise in.pgm -o %d.png --strength 0")
    assert mean_error(read_by_others("1.png"), pages[1]) == 0
    cellmat.refuses("denoise in.pgm -o in.pgm", "it would be lost")


def test_only_the_sign_of_a_pfms_scale_counts(cellmat):
    texture = np.random.default_rng(1).integers(0, 256, (60, 105), np.uint8)
    Image.fromarray(texture[:, :-5]).save("left.png")
    Image.fromarray(texture[:, 5:]).save("right.png")
    for header, dtype in ("\n-0.003922\n", "<f4"), ("\r\n-1.0\r\n", "<f4"), ("\n255\n", ">f4"):
        body = np.full((60, 100), 5, dtype).tobytes()
        Path("truth.pfm").write_bytes(f"Pf\n100 60{header}".encode() + body)
        scores = json.loads(cellmat("stereo left.png right.png -o d.pfm --truth truth.pfm --json"))
        assert scores["mean_error"] < 0.2


def test_a_jpeg_is_sound_with_stray_bytes_or_further_pictures(cellmat):
    Image.fromarray(RGB).save("in.jpg", quality=95)
    jpeg = Path("in.jpg").read_bytes()
    tables = jpeg.index(b"\xff\xdb")
    for sound in jpeg * 3, jpeg + b"a trailer", jpeg[:tables] + b"\0\0" + jpeg[tables:], jpeg[:-2]:
        Path("odd.jpg").write_bytes(sound)
        cellmat("denoise odd.jpg -o out.png --strength 0")
        assert mean_error(read_by_others("out.png"), read_by_others("in.jpg")) == 0


def test_no_image_that_is_cut_short_is_read(cellmat):
    kinds = {
        (Path(name).suffix, "tile" in name, "plane" in name): (name, write)
        for name, write, *_ in IMAGES
    }
    del kinds[".ras", False, False]  # FFmpeg does not notice.
    for name, write in kinds.values():
        write(Path(name))
        Path(name).write_bytes(Path(name).read_bytes()[: Path(name).stat().st_size * 3 // 4])
        cellmat.refuses(f"denoise {name} -o out.tif", "damaged")


def test_an_image_may_come_through_a_pipe(cellmat):
    for name, write, shown, *_ in IMAGES:
        if name in ("rgb.png", "grey.pfm", "rgb-uint16.tif"):
            write(Path(name))
            script = f"cat {name} | '{cellmat.path}' denoise /dev/stdin -o out.tif --strength 0"
            subprocess.run(script, shell=True, check=True)
            assert mean_error(tifffile.imread("out.tif"), shown) == 0


@pytest.mark.parametrize(
    "suffix, delay", [("tif", 0), ("webp", 40), ("png", 40), ("gif", 40), ("gif", 0)]
)
def test_pages_are_used_or_named_as_left_out(cellmat, suffix, delay):
    pages = [GREY, GREY[::-1], GREY[:, ::-1]]
    first, *others = (Image.fromarray(page) for page in pages)
    Path("in").mkdir()
    first.save(f"in/a.{suffix}", save_all=True, append_images=others, duration=delay, lossless=True)
    cellmat(f"denoise in/a.{suffix} -o %d.png")
    for number, page in enumerate(pages):
        assert mean_error(np.asarray(Image.open(f"{number}.png").convert("L")), page) == 0
    cellmat("denoise in -o out/%d.png", warning="all but the first are left out")
    cellmat(f"denoise in/a.{suffix} -o one.png", warning="all but the first are left out")
    assert mean_error(np.asarray(Image.open("one.png").convert("L")), pages[0]) == 0
    cellmat.refuses(f"denoise in/a.{suffix} -o in/a.{suffix}", "it would be lost")


@pytest.mark.skipif(VERSION < 5, reason="this FFmpeg has no AVIF")
def test_an_animated_avif_gives_its_frames_or_its_first(cellmat):
    pages = [RGB, RGB[::-1], RGB[:, ::-1]]
    for number, page in enumerate(pages):
        Image.fromarray(page).save(f"page{number}.png")
    ffmpeg("-i page%d.png -cpu-used 8 -crf 5 in.avif")
    cellmat("denoise in.avif -o %d.png --strength 0")
    assert mean_error(read_by_others("2.png"), pages[2]) < LOSSY
    cellmat("denoise in.avif -o one.png --strength 0", warning="all but the first are left out")
    assert mean_error(read_by_others("one.png"), pages[0]) < LOSSY


@pytest.mark.parametrize("suffix", ["avif", "heic"])
def test_deep_pixels_keep_more_than_8_bits_or_are_refused(cellmat, suffix):
    tiff(deep(RGB))("in.tif")
    if not HAS_NEW_VIPS:
        return cellmat.refuses(f"denoise in.tif -o out.{suffix}", "libvips before 8.13")
    cellmat(f"denoise in.tif -o out.{suffix} --strength 0")
    cellmat(f"denoise out.{suffix} -o back.tif --strength 0")
    assert mean_error(tifffile.imread("back.tif"), deep(RGB)) < LOSSY * 256
