"""What the demo and pip choose to compile."""

import os
import re
import shutil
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
    return shutil.which("nvcc") or "/usr/local/cuda/bin/nvcc"


def test_with_no_gpu_native_leaves_cuda_out_and_says_so(tmp_path, toolkit):
    report = configured(tmp_path, "-Dgpu_archs=native", CUDA_VISIBLE_DEVICES="")
    assert "WARNING: CUDA is left out, because this machine has no GPU" in report
    assert "GPU architectures: none" in report


def configured_with_gpu(folder, major, minor):
    (folder / "driver.c").write_text(f"#define MAJOR {major}\n#define MINOR {minor}\n{DRIVER}")
    run("cc", "-shared", "-fPIC", "driver.c", "-o", "libcuda.so.1", cwd=folder)
    return configured(folder, "-Dgpu_archs=native", LD_LIBRARY_PATH=folder)


@pytest.mark.parametrize("major, minor, built", [(8, 7, 87), (9, 0, 90), (31, 0, 75)])
def test_native_is_the_gpus_architecture_or_else_ptx(tmp_path, toolkit, major, minor, built):
    report = configured_with_gpu(tmp_path, major, minor)
    assert f"GPU architectures: {built}\n" in report


def test_with_too_old_a_gpu_native_leaves_cuda_out_and_says_so(tmp_path, toolkit):
    if "sm_72" not in run(toolkit, "--list-gpu-code"):
        pytest.skip("this nvcc cannot tell an old GPU from a new one")
    report = configured_with_gpu(tmp_path, 7, 2)
    assert "WARNING: CUDA is left out, because this machine has no GPU of sm_75 or later" in report
    assert "GPU architectures: none" in report


def test_an_architecture_that_nvcc_does_not_know_draws_a_warning(tmp_path, toolkit):
    report = configured(tmp_path, "-Dgpu_archs=87,310")
    assert "cannot compile for sm_310, so that is left out" in report
    assert "GPU architectures: 87\n" in report


def test_too_old_a_toolkit_draws_a_warning(tmp_path):
    (tmp_path / "nvcc").write_text("#!/bin/sh\necho Cuda compilation tools, release 11.4, V11.4.3")
    (tmp_path / "nvcc").chmod(0o755)
    report = configured(tmp_path, PATH=f"{tmp_path}:{os.environ['PATH']}")
    assert f"WARNING: CUDA is left out, because {tmp_path}/nvcc is of version 11.4" in report
    assert "GPU architectures: none" in report
