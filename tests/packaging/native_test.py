"""What the demo and pip choose to compile."""

import os
import re
from pathlib import Path

import pytest
from conftest import run

# Enough of NVIDIA's driver for nvcc to find one GPU.
DRIVER = """
int cuInit(unsigned flags) { return 0; }
int cuGetErrorName(int error, const char** name) { *name = ""; return 0; }
int cuDeviceGetCount(int* count) { *count = 1; return 0; }
int cuDeviceGet(int* device, int number) { *device = 0; return 0; }
int cuDeviceGetAttribute(int* value, int which, int device) {
  *value = which == 75 ? MAJOR : which == 76 ? MINOR : 0;
  return 0;
}
"""


def configured(folder, *options, **variables):
    parts = ("gstreamer", "opencv", "python", "tests", "benchmarks")
    options += tuple(f"-D{part}=disabled" for part in parts)
    return run("meson", "setup", folder / "build", Path(__file__).parents[2], *options, **variables)


def test_native_is_the_instruction_set_that_a_whole_build_takes(tmp_path):
    best = re.match(r"cpu: (\w+)", run(Path(os.environ["BUILD"]) / "tools/cellmat", "devices"))[1]
    assert re.search(f"CPU layers *: {best}\n", configured(tmp_path, "-Dsimd=native"))


@pytest.fixture
def toolkit():
    if not (Path(os.environ["BUILD"]) / "tests/simulated/libcuda.so.1").exists():
        pytest.skip("built without CUDA")


def test_with_no_gpu_native_leaves_cuda_out_and_says_so(tmp_path, toolkit):
    report = configured(tmp_path, "-Dgpu_archs=native", CUDA_VISIBLE_DEVICES="")
    assert "WARNING: CUDA is left out, because this machine has no GPU" in report
    assert "GPU architectures: none" in report


@pytest.mark.parametrize("major, minor, built", [(8, 7, 87), (9, 0, 90), (31, 0, 75)])
def test_native_is_the_gpus_architecture_or_else_ptx(tmp_path, toolkit, major, minor, built):
    (tmp_path / "driver.c").write_text(f"#define MAJOR {major}\n#define MINOR {minor}\n{DRIVER}")
    run("cc", "-shared", "-fPIC", "driver.c", "-o", "libcuda.so.1", cwd=tmp_path)
    report = configured(tmp_path, "-Dgpu_archs=native", LD_LIBRARY_PATH=tmp_path)
    assert f"GPU architectures: {built}\n" in report
