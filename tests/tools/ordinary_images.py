"""Images as other programs write them, each with the pixels that a viewer shows."""

import io
import struct
import subprocess
from functools import partial

import numpy as np
import tifffile
from clips import VERSION
from PIL import Image, ImageOps

HEIGHT, WIDTH = 45, 70
Y, X = np.mgrid[:HEIGHT, :WIDTH]
# Smooth, so that lossy formats keep it, and different under every turn and swap of channels.
RGBA = np.dstack([20 + 3 * X, 10 + 5 * Y, 240 - X - 2 * Y, 255 - 2 * X]).astype(np.uint8)
RGB, GREY = RGBA[..., :3], (20 + 2 * X + Y).astype(np.uint8)
GREY_ALPHA = np.dstack([GREY, RGBA[..., 3]])
LOSSY = 6  # Levels of mean error.
# Ubuntu 22.04's libvips has no deep AVIF or HEIC.
HAS_NEW_VIPS = subprocess.run(["pkg-config", "--atleast-version=8.13", "vips"]).returncode == 0


def deep(pixels):
    return pixels.astype(np.uint16) * 256 + 77


def floats(pixels):
    return pixels.astype(np.float32) / 97 + 0.001


def pillow(pixels, mode=None, **settings):
    return lambda path: Image.fromarray(pixels).convert(mode).save(path, **settings)


def tiff(pixels, **settings):
    is_colour = pixels.ndim == 3 and pixels.shape[2] > 2
    settings.setdefault("photometric", "rgb" if is_colour else "minisblack")
    if pixels.ndim == 3 and pixels.shape[2] % 2 == 0 and settings["photometric"] != "separated":
        settings.setdefault("extrasamples", ["unassalpha"])
    if settings.get("planarconfig") == "separate":
        pixels = np.moveaxis(pixels, 2, 0)
    return lambda path: tifffile.imwrite(path, pixels, **settings)


def ffmpeg(pixels, *arguments):
    channels = 1 if pixels.ndim == 2 else pixels.shape[2]
    layout = {
        "uint8": ["gray", "ya8", "rgb24", "rgba"],
        "uint16": ["gray16le", "ya16le", "rgb48le", "rgba64le"],
        "float32": ["grayf32le", None, "gbrpf32le", None],
    }[pixels.dtype.name][channels - 1]
    raw = np.moveaxis(pixels, 2, 0)[[1, 2, 0]] if layout == "gbrpf32le" else pixels
    source = ["-f", "rawvideo", "-pix_fmt", layout, "-s", f"{WIDTH}x{HEIGHT}", "-i", "-"]
    return lambda path: subprocess.run(
        ["ffmpeg", "-v", "error", *source, *arguments, path], input=raw.tobytes(), check=True
    )


def typed(header, body):
    return lambda path: path.write_bytes(header.format(WIDTH, HEIGHT).encode() + body)


def twelve_bits(path):
    """No writer at hand packs them, so the packed rows are saved as bytes and then relabelled."""
    bits = np.unpackbits(deep(GREY).astype(">u2")[..., None].view(np.uint8), axis=2)[..., :12]
    tifffile.imwrite(path, np.packbits(bits.reshape(HEIGHT, -1), axis=1), metadata=None)
    with tifffile.TiffFile(path, mode="r+b") as file:
        file.pages[0].tags["BitsPerSample"].overwrite(12)
        file.pages[0].tags["ImageWidth"].overwrite(WIDTH)


def turned(orientation):
    """The EXIF block of an orientation, and how RGB is shown under it."""
    exif = Image.Exif()
    exif[0x112] = orientation
    file = io.BytesIO()
    Image.fromarray(RGB).save(file, "PNG", exif=exif)
    return exif.tobytes(), np.asarray(ImageOps.exif_transpose(Image.open(file)))


def webp_with_bare_exif(orientation):
    """As cwebp writes it, with no prefix, and here with the low bytes first."""
    exif = struct.pack("<2sHIHHHIII", b"II", 42, 8, 1, 0x112, 3, 1, orientation, 0)
    return pillow(RGB, exif=exif, lossless=True)


def layouts_of_tiff():
    for name, bytes_ in {"grey": GREY, "grey-alpha": GREY_ALPHA, "rgb": RGB, "rgba": RGBA}.items():
        for pixels in bytes_, deep(bytes_), floats(bytes_):
            kind = f"{name}-{pixels.dtype}"
            yield f"{kind}.tif", tiff(pixels), pixels
            yield f"{kind}-tiles.tif", tiff(pixels, tile=(32, 32), compression="zlib"), pixels
            if pixels.ndim == 3:
                planes = partial(tiff, pixels, planarconfig="separate")
                yield f"{kind}-planes.tif", planes(rowsperstrip=8), pixels
                yield f"{kind}-tiled-planes.tif", planes(tile=(16, 16)), pixels


def orientations():
    for orientation in range(2, 9):
        exif, shown = turned(orientation)
        tag = [(274, "H", 1, orientation, True)]
        yield f"turn{orientation}.png", pillow(RGB, exif=exif), shown
        yield f"turn{orientation}.webp", pillow(RGB, exif=exif, lossless=True), shown
        yield f"turn{orientation}-bare.webp", webp_with_bare_exif(orientation), shown
        yield f"turn{orientation}.jpg", pillow(RGB, exif=exif, quality=95), shown, LOSSY
        yield f"turn{orientation}.tif", tiff(RGB, extratags=tag), shown
        yield f"turn{orientation}-tiles.tif", tiff(RGB, extratags=tag, tile=(16, 16)), shown


def others():
    palette = Image.fromarray(RGB).quantize(50)
    colours = np.asarray(palette.convert("RGB"))
    bits = np.where(GREY > 100, 255, 0).astype(np.uint8)
    for suffix in "png", "tif", "bmp", "gif":
        yield f"palette.{suffix}", palette.save, colours
    for suffix in "png", "tif", "bmp", "pbm":
        yield f"bits.{suffix}", pillow(bits, "1"), bits
    for suffix in "png", "tga", "jp2":
        for name, pixels in {"grey": GREY, "rgb": RGB, "rgba": RGBA}.items():
            yield f"{name}.{suffix}", pillow(pixels), pixels
    for suffix in "png", "pam":
        for pixels in GREY, GREY_ALPHA, RGB, RGBA:
            for each in pixels, deep(pixels):
                yield f"ffmpeg-{each[0, 0].size}-{each.dtype}.{suffix}", ffmpeg(each), each
    for name, pixels in {
        "grey.bmp": GREY,
        "rgb.bmp": RGB,
        "grey.pgm": GREY,
        "rgb.ppm": RGB,
    }.items():
        yield name, pillow(pixels), pixels
    for compression in "tiff_lzw", "packbits", "zstd":
        yield f"{compression}.tif", pillow(RGB, compression=compression), RGB
    ten_bits = GREY.astype(np.uint16) * 4
    words = " ".join(map(str, GREY.flat)).encode() + b"\n"
    flat = np.dstack([255 - RGB, np.zeros_like(GREY)])
    yield from [
        (
            "12.jp2",
            ffmpeg(deep(GREY), "-c:v", "libopenjpeg", "-pix_fmt", "gray12le"),
            deep(GREY),
            32,
        ),
        ("interlaced.png", ffmpeg(RGB, "-flags", "+ildct"), RGB),
        ("grey.jpg", pillow(GREY, quality=95), GREY, LOSSY),
        ("progressive.jpg", pillow(RGB, quality=95, progressive=True), RGB, LOSSY),
        ("cmyk.jpg", pillow(RGB, "CMYK", quality=95), RGB, LOSSY),
        ("lossy.webp", pillow(RGB, quality=95), RGB, LOSSY),
        ("alpha.webp", pillow(RGBA, lossless=True), RGBA),
        ("rgb.avif", ffmpeg(RGB, "-vf", "scale=out_range=pc,format=yuv444p"), RGB, LOSSY),
        ("limited.avif", ffmpeg(RGB, "-pix_fmt", "yuv444p"), RGB, LOSSY),
        ("deep.avif", ffmpeg(RGB, "-pix_fmt", "yuv444p10le"), deep(RGB), LOSSY * 256),
        ("rgb.exr", ffmpeg(floats(RGB), "-compression", "zip16"), floats(RGB)),
        ("grey.exr", ffmpeg(floats(GREY)), floats(GREY)),
        ("half.exr", ffmpeg(floats(RGB), "-format", "half"), floats(RGB), 0.001),
        ("rgb.ras", ffmpeg(RGB), RGB),
        ("deep.pgm", ffmpeg(deep(GREY)), deep(GREY)),
        ("deep.ppm", ffmpeg(deep(RGB)), deep(RGB)),
        ("text.pgm", typed("P2\n# a remark\n{} {}\n255\n", words), GREY),
        ("max15.pgm", typed("P5 {} {} 15\n", (GREY // 16).tobytes()), GREY // 16 * 17),
        (
            "max1023.pgm",
            typed("P5 {} {} 1023\n", ten_bits.astype(">u2").tobytes()),
            np.round(ten_bits * (65535 / 1023)).astype(np.uint16),
            1,
        ),
        ("grey.pfm", typed("Pf\n{} {}\n-0.003922\n", floats(GREY)[::-1].tobytes()), floats(GREY)),
        (
            "rgb.pfm",
            typed("PF\n{} {}\n1.0\n", floats(RGB)[::-1].astype(">f4").tobytes()),
            floats(RGB),
        ),
        ("ycbcr.tif", pillow(RGB, "YCbCr"), RGB, 2),
        ("subsampled.tif", ffmpeg(RGB, "-pix_fmt", "yuv420p", "-color_range", "tv"), RGB, LOSSY),
        ("twelve-bits.tif", twelve_bits, deep(GREY) & 0xFFF0),
        ("big.tif", tiff(deep(RGB), bigtiff=True, byteorder=">"), deep(RGB)),
        ("predictor.tif", tiff(deep(GREY), compression="zlib", predictor=True), deep(GREY)),
        ("white-at-0.tif", tiff(~GREY, photometric="miniswhite"), GREY),
        ("deep-white-at-0.tif", tiff(~deep(GREY), photometric="miniswhite"), deep(GREY)),
        ("three-greys.tif", tiff(RGB, photometric="minisblack", planarconfig="contig"), RGB),
        ("cmyk.tif", tiff(flat, photometric="separated"), RGB),
        ("jpeg.tif", pillow(RGB, compression="jpeg", quality=95), RGB, LOSSY),
        ("fax.tif", pillow(bits, "1", compression="group4"), bits),
        ("half.tif", tiff(GREY.astype(np.float16)), GREY.astype(np.float32)),
        ("double.tif", tiff(floats(GREY).astype(np.float64)), floats(GREY)),
        ("signed.tif", tiff(GREY.astype(np.int16) - 100), GREY.astype(np.float32) - 100),
        ("words.tif", tiff(GREY.astype(np.uint32) * 999), GREY.astype(np.float32) * 999),
    ]


# Each is a name, a function that writes it, its pixels, and perhaps the mean error that it has.
IMAGES = [*layouts_of_tiff(), *orientations(), *others()]
if VERSION < 5:  # It cannot write them.
    IMAGES = [image for image in IMAGES if not image[0].endswith((".avif", "grey.exr"))]
