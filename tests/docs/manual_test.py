"""The manual's commands run, its C++ compiles, and its links lead somewhere."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import cellmat
import cv2
import numpy as np
import pytest

ROOT = Path(__file__).parents[2]
# With no build, the product is the installed one.
BUILD = Path(os.environ.get("BUILD", "/nonexistent"))
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").glob("*.md"))]

# These build or install, or need a GPU, other machines or the benchmark's data.
NOT_RUN = re.compile(
    r"scripts/|meson |pip |python3 -m venv |source |sudo |export |cmake |g\+\+ |"
    r"compute-sanitizer |build-cuda-check/|(build/|PYTHONPATH=build/python )?benchmarks/|"
    r"parallel --sshlogin"
)
# There is no screen, no camera and no Jetson.
STAND_INS = {
    "autovideosink": "fakesink",
    "videotestsrc !": "videotestsrc num-buffers=2 !",
    "v4l2src": "videotestsrc num-buffers=2",
    "nvarguscamerasrc": "videotestsrc num-buffers=2",
    "(memory:NVMM)": "",
    "nvvidconv": "videoconvert",
    "nvv4l2h264enc": "videoconvert ! openh264enc",
}


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(), re.S)


def commands(page):
    text = "".join(blocks(page, "sh")).replace("\\\n", " ")
    return [line for line in text.splitlines() if line and not line.startswith("#")]


def pages_with(find):
    return pytest.mark.parametrize("page", filter(find, PAGES), ids=lambda page: page.name)


def write_video(file, frames):
    codec = "MJPG" if Path(file).suffix == ".avi" else "mp4v"
    video = cv2.VideoWriter(str(file), cv2.VideoWriter_fourcc(*codec), 25, frames[0].shape[1::-1])
    for frame in frames:
        video.write(frame)
    video.release()


@pytest.fixture(scope="module")
def users_files(tmp_path_factory):
    """Every file that the manual speaks of as the reader's own."""
    folder = tmp_path_factory.mktemp("files")
    wall = np.random.default_rng(1).integers(0, 256, (12, 20, 3), np.uint8)
    wall = cv2.resize(wall, (80, 48), interpolation=cv2.INTER_CUBIC)
    first, second = wall[:, :64].copy(), wall[:, 3:67].copy()
    noisy = cellmat.add_noise(first, "impulse:0.1")
    for image, names in [
        (first, "left.png first.png photo.png photo.jpg clean.png clean/1.png photos/1.png"),
        (second, "right.png second.png photos/2.png"),
        (first, "frames/0001.png"),
        (second, "frames/0002.png"),
        (noisy, "noisy.png noisy/1.png"),
        (np.full((48, 64), 768, np.uint16), "disparity.png"),
    ]:
        for name in names.split():
            (folder / name).parent.mkdir(exist_ok=True)
            cv2.imwrite(str(folder / name), image)
    for frames, names in [
        ([first, second, first], "in.avi left.mp4"),
        ([cellmat.add_noise(first, "gaussian:9", seed=i) for i in range(9)], "night.mp4"),
        ([second] * 3, "right.mp4"),
        ([np.hstack([first, second])] * 3, "both.mp4"),
    ]:
        for name in names.split():
            write_video(folder / name, frames)
    cellmat.StackFilter("impulse").save(folder / "my.stackfilter")
    (folder / "mask.txt").write_text(".x.\nxxx\n.x.\n")
    (folder / "cities.tsp").write_text("EDGE_WEIGHT_TYPE: EUC_2D\nNODE_COORD_SECTION\n1 0 0\n2 3 4")
    if BUILD.exists():
        (folder / "build").symlink_to(BUILD)
    return folder


@pytest.fixture
def home(users_files, tmp_path, monkeypatch):
    shutil.copytree(users_files, tmp_path, symlinks=True, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(BUILD / "tools"), prepend=os.pathsep)


@pages_with(commands)
def test_the_commands_run(page, home):
    simulated = BUILD / "tests/simulated"
    for line in commands(page):
        if not BUILD.exists() and re.search(r"\b(build|scripts|tests)/", line):
            continue
        if line.startswith("scripts/"):
            assert os.access(ROOT / line.split()[0], os.X_OK), line
        if NOT_RUN.match(line):
            continue
        for device, stand_in in STAND_INS.items():
            line = line.replace(device, stand_in)
        if "cudaupload" in line and os.environ.get("HAS_CUDA_MEMORY") != "true":
            continue
        if "cudaupload" in line or "devices --check" in line:
            if not (simulated / "libcuda.so.1").exists():
                continue
            line = line.replace("--check", "--check --size 16x16")
            line = line.replace("! cudaupload", "! video/x-raw,width=16,height=16 ! cudaupload")
            line = f"LD_LIBRARY_PATH='{simulated}' GST_REGISTRY_1_0=registry.bin {line}"
        subprocess.run(["bash", "-c", line], check=True, timeout=120)


def test_the_readmes_python_runs(home):
    names = {"left": cv2.imread("left.png"), "right": cv2.imread("right.png")}
    exec(*blocks(ROOT / "README.md", "python"), names)
    assert np.median(names["disparity"]) == pytest.approx(3, abs=0.2)


@pytest.mark.parametrize("name", ["interpolation.md", "following.md"])
def test_the_video_guides_python_runs(name, home):
    names = {frame: cv2.imread(f"{frame}.png") for frame in ("first", "second")}
    names |= {"cellmat": cellmat, "np": np}
    exec("".join(blocks(ROOT / "docs" / name, "python")), names)
    if "motion" in names:
        assert np.median(names["motion"], axis=0) == pytest.approx([-3, 0], abs=0.2)
    else:
        assert (names["slow"][2] == names["middle"]).all()


def test_the_cleaning_guides_python_runs(home):
    clean = cv2.resize(cv2.imread("clean.png"), None, fx=4, fy=4)
    first, second = (cellmat.add_noise(clean, "gaussian:15", seed=seed) for seed in (1, 2))
    names = {"cellmat": cellmat, "first": first, "second": second}
    exec(*blocks(ROOT / "docs/cleaning.md", "python"), names)
    for result in names["clean"], *names["frames"]:
        assert cv2.PSNR(result, clean) > cv2.PSNR(first, clean) + 4


def test_the_depth_guides_python_runs(home):
    page = ROOT / "docs/depth.md"
    for line in commands(page)[:2]:
        subprocess.run(["bash", "-c", line], check=True)
    names = {}
    exec(*blocks(page, "python"), names)
    assert np.nanmedian(names["metres"][200:280, 280:360]) == pytest.approx(0.3, abs=0.02)


# What the examples take as given.
OPENCV_NAMES = """cv::Mat left, right, first, second, flow, disparity, leftDisparity,
    rightDisparity, filtered, image, labels, contours, centers, colors, areas, pairs, clean, noisy,
    frame;"""
CORE_NAMES = """cellular::View<const uint8_t> clean, noisy, input; cellular::View<uint8_t> output;
    cellular::View<int> view_of_ints; cellular::View<const float> view_of_floats;
    cellular::Image image, disparity; cellular::Picture picture;
    std::vector<cellular::City> cities;"""


def test_the_cpp_compiles():
    headers = ["opencv2/cellmat.hpp", "opencv2/ximgproc/disparity_filter.hpp"]
    headers += [f"cellular/{header.name}" for header in ROOT.glob("common-cuda/include/*/*.h")]
    source = "".join(f"#include <{header}>\n" for header in headers)
    # CONTRIBUTING.md and the architecture show parts of the project's own source.
    for number, page in enumerate(PAGES):
        if page.name in ("CONTRIBUTING.md", "architecture.md"):
            continue
        examples = blocks(page, "cpp")
        names = OPENCV_NAMES if "cv::" in "".join(examples) else CORE_NAMES
        source += f"void page{number}() {{ {names}\n"
        source += "".join("{\n" + example for example in examples) + "}" * len(examples) + "}\n"
    flags = subprocess.check_output(["pkg-config", "--cflags", "opencv4"], text=True).split()
    flags += [f"-I{ROOT / part}/include" for part in ("common-cuda", "opencv-module")]
    command = ["c++", "-std=c++20", "-fsyntax-only", *flags, "-xc++", "-"]
    subprocess.run(command, input=source, text=True, check=True)


def test_the_pictures_can_be_drawn(home):
    # Stand-ins for the photographs and the film, so only the generated pair can be compared.
    for name in ("chelsea.png", "coffee.png"):
        shutil.copy("photo.png", name)
    write_video("bigbuckbunny.mp4", [cv2.imread("photo.png")] * 70)
    subprocess.run([sys.executable, ROOT / "docs/draw_pictures.py", ".", "."], check=True)
    drawn, stored = (
        {file.name: cv2.imread(str(folder / file.name)) for file in ROOT.glob("docs/*.jpg")}
        for folder in (Path(), ROOT / "docs")
    )
    assert all(drawn[name].shape == stored[name].shape for name in stored)
    assert cv2.PSNR(drawn["stereo.jpg"], stored["stereo.jpg"]) > 20


def write_benchmark_page(folder, tables):
    run = "Another machine.\n\n" + "".join(f"### {title}\n\n{rows}\n" for title, rows in tables)
    command = [sys.executable, ROOT / "benchmarks/write_page.py", "--docs", folder]
    return subprocess.run(command, input=run, text=True, capture_output=True)


def test_only_a_whole_run_rewrites_the_benchmark_page(tmp_path):
    page = Path(shutil.copy(ROOT / "docs/benchmarks.md", tmp_path))
    before = page.read_text()
    (_, machine), *tables = re.findall(r"<!-- (.+) -->\n\n((?:.+\n)+)", before)
    tables = [(title, rows.replace("SGBM |", "Peer |")) for title, rows in tables]
    curve = "| Comparison | Method | Time, s | Above alpha-expansion, % |\n|-|-|-|-|\n"
    tables.append(("Operators", curve + "| Starts | pyramid | 0.5 | -0.2 |\n"))

    assert "lacks these tables: Stereo\n" in write_benchmark_page(tmp_path, tables[1:]).stderr
    assert page.read_text() == before

    assert write_benchmark_page(tmp_path, tables).returncode == 0
    expected = before.replace(machine, "Another machine.\n").replace("SGBM |", "Peer |")
    assert page.read_text() == expected
    assert ">Peer<" in (tmp_path / "trade-offs.svg").read_text()
    assert ">pyramid<" in (tmp_path / "operators.svg").read_text()


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text(), flags=re.S)


def anchors(page):
    found = set()
    for heading in re.findall(r"^#+ (.*)", prose(page), re.M):
        anchor = re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")
        found.add(anchor + "-1" if anchor in found else anchor)
    return found


def test_the_links_lead_somewhere():
    for page in PAGES:
        for path, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", prose(page)):
            target = page.parent / path if path else page
            assert target.exists(), (page.name, path)
            assert not anchor or anchor in anchors(target), (page.name, path, anchor)


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text()
    assert [page for page in PAGES[1:] if f"({page.relative_to(ROOT)})" not in readme] == []
