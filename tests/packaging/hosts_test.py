"""The installed faces inside other people's processes."""

import itertools
import os
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import run

GSTREAMER = """
import gi
gi.require_version("Gst", "1.0")
from gi.repository import Gst
Gst.init(None)
"""

# Each loads a face, and then has an error pass through it.
FACES = {
    "plugin": (
        "pipeline = Gst.parse_launch('videotestsrc ! stackfilter location=absent ! fakesink')",
        """
pipeline.set_state(Gst.State.PLAYING)
message = pipeline.get_bus().timed_pop_filtered(20 * Gst.SECOND, Gst.MessageType.ERROR)
pipeline.set_state(Gst.State.NULL)
print("absent" in message.parse_error()[0].message)
""",
    ),
    "package": (
        "import cellmat, numpy",
        """
try:
    cellmat.StereoMatcher().compute(numpy.zeros((8, 8), "u1"), numpy.zeros((8, 9), "u1"))
except ValueError as error:
    print("9x8" in str(error))
""",
    ),
    "module": (
        "import ctypes, sys; user = ctypes.CDLL(sys.argv[1])",
        "print(user.errorCode() == cv2.Error.StsBadArg)",
    ),
}


@pytest.fixture(scope="module")
def opencv_user(flags_of, tmp_path_factory):
    library = tmp_path_factory.mktemp("user") / "user.so"
    source = Path(__file__).parent / "consumer/opencv_error.cpp"
    run("c++", "-shared", "-fPIC", source, "-o", library, *flags_of("opencv-cellmat"))
    return library


@pytest.mark.parametrize("face", FACES)
def test_an_error_survives_every_order_of_loading(face, paths, opencv_user):
    """GStreamer brings a second unwinder, which only the libraries after it are given."""
    load, fail = FACES[face]
    for order in itertools.permutations(["import cv2", GSTREAMER, load]):
        if face == "plugin" and order.index(load) < order.index(GSTREAMER):
            continue
        code = "\n".join([*order, fail, fail])
        assert run(sys.executable, "-c", code, opencv_user, **paths) == "True\nTrue\n", order


# Prints the megabytes by which the process grows after `work` has first run.
SOAK = """
def megabytes():
    return int(open("/proc/self/statm").read().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 2**20
work(300)
before = megabytes()
work(3000)
print(megabytes() - before)
"""

OBJECTS = """
import os, cellmat, numpy
from concurrent.futures import ThreadPoolExecutor
frame = numpy.random.default_rng(1).integers(0, 255, (48, 64), "u1")
dropped = [cellmat.FlowEstimator() for _ in range(50)]
[each.compute(frame, frame) for each in dropped]
del dropped
estimators, threads = [cellmat.FlowEstimator() for _ in range(4)], ThreadPoolExecutor(4)
def work(count):
    list(threads.map(lambda each: all(each.next(frame).size for _ in range(count)), estimators))
"""

PIPELINE = f"""
import os
{GSTREAMER}
pipeline = Gst.parse_launch(
    "videotestsrc pattern=ball ! video/x-raw,width=64,height=48 ! stackfilter ! queue ! dlsflow"
    " ! queue ! spasm num-superpixels=20 ! appsink name=sink sync=false max-buffers=4")
pipeline.set_state(Gst.State.PLAYING)
def work(count):
    assert all(pipeline.get_by_name("sink").emit("pull-sample") for _ in range(count))
"""


@pytest.fixture
def busy_machine():
    """The pool's threads then seldom get their turn."""
    spin = [sys.executable, "-c", "while True: pass"]
    loads = [subprocess.Popen(spin) for _ in os.sched_getaffinity(0)]
    yield
    for load in loads:
        load.kill()
        load.wait()


@pytest.mark.parametrize("work", [OBJECTS, PIPELINE], ids=["objects", "pipeline"])
def test_memory_stays_flat_on_a_busy_machine(work, paths, busy_machine):
    code = f"{work}{SOAK}os._exit(0)"
    assert float(run(sys.executable, "-u", "-c", code, **paths)) < 4
