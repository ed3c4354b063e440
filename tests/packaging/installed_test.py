"""What `meson install` leaves, used from another folder by another project."""

import os
import re
import sys
from pathlib import Path

import pytest
from conftest import run

CONSUMER = Path(__file__).parent / "consumer"


def test_pkg_config_builds_programs_that_run(flags_of, tmp_path):
    for name, package, standard in [("cellular", "cellular", 20), ("opencv", "opencv-cellmat", 11)]:
        source = CONSUMER / f"{name}_user.cpp"
        run("c++", f"-std=c++{standard}", source, "-o", tmp_path / name, *flags_of(package))
        assert run(tmp_path / name) == "5\n"


def test_cmake_builds_programs_that_run(prefix, tmp_path):
    run("cmake", "-S", CONSUMER, "-B", tmp_path, "-G", "Ninja", f"-DCMAKE_PREFIX_PATH={prefix}")
    run("cmake", "--build", tmp_path)
    assert run(tmp_path / "cellular_user") == run(tmp_path / "opencv_user") == "5\n"


def test_the_command_the_plugin_and_the_package_load(prefix, paths):
    assert "3x3" in run(prefix / "bin/cellmat", "inspect", "median3x3")
    assert "dlsstereo" in run("gst-inspect-1.0", "cellmat", **paths)
    code = "import cellmat; print(cellmat.StackFilter('median5x5').windows)"
    assert "5x5" in run(sys.executable, "-c", code, **paths)
    assert (paths["PYTHONPATH"] / "cellmat/_core.pyi").exists()


def test_a_wheel_takes_the_whole_package_and_nothing_else(prefix, tmp_path):
    build = ["-C", os.environ["BUILD"], "--no-rebuild"]
    run("meson", "install", *build, "--tags", "python-runtime", "--destdir", tmp_path)
    package = next(prefix.rglob("cellmat/py.typed")).parent
    taken = {file.name for file in tmp_path.rglob("*") if file.is_file() and file.suffix != ".pyc"}
    assert taken == {file.name for file in package.iterdir() if file.is_file()}


@pytest.mark.parametrize(
    ("pattern", "public"),
    [
        ("libcellular.so.1", r"(\w+ (name )?for )?cellular::"),
        ("libopencv_cellmat.so.1", r"(\w+ (name )?for )?cv::cellmat::"),
        ("libgstcellmat.so", "gst_plugin_cellmat_"),
        ("_core.*.so", "PyInit__core"),
    ],
)
def test_only_the_public_api_is_exported(prefix, pattern, public):
    library = next(prefix.rglob(pattern))
    symbols = run("nm", "--dynamic", "--defined-only", "--demangle", "-j", library).splitlines()
    assert symbols
    assert [symbol for symbol in symbols if not re.match(public, symbol)] == []

    # Each class or function is one that an installed header names.
    words = {word for file in prefix.rglob("*.h*") for word in re.findall(r"\w+", file.read_text())}
    names = {name for s in symbols for name in re.findall(r"\w+", re.split(r"[(\[<]", s)[0])}
    assert names - words - {"typeinfo", "vtable"} <= set(symbols)
    if pattern.endswith(".1"):
        assert f"[{pattern}]" in run("readelf", "--dynamic", library)
