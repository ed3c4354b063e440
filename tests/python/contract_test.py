"""What holds for every class that turns images into a result."""

import copy
import multiprocessing
import pickle
import sys
import threading
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import cellmat
import cv2
import numpy as np
import pytest
from cellmat._options import Option
from PIL import Image
from scenes import pair

LEFT, RIGHT, _ = pair()
LEFT = cellmat.add_noise(LEFT, "impulse:0.1")
CLASSES = [
    cellmat.StereoMatcher,
    cellmat.FlowEstimator,
    cellmat.SuperpixelSegmenter,
    cellmat.StackFilter,
]


def run(subject, first=LEFT, second=RIGHT, **keywords):
    if isinstance(subject, cellmat.StackFilter):
        return subject.apply(first, **keywords)
    if isinstance(subject, cellmat.SuperpixelSegmenter):
        return subject.compute(first, **keywords)
    return subject.compute(first, second, **keywords)


def framed(array, fill):
    whole = np.pad(array, [(2, 3), (5, 6)] + [(0, 0)] * (array.ndim - 2), constant_values=fill)
    return whole, whole[2:-3, 5:-6]


@pytest.fixture(params=CLASSES)
def subject(request):
    return request.param()


@pytest.mark.parametrize(
    "layout",
    [
        lambda a: framed(a, 255)[1],
        np.asfortranarray,
        lambda a: a[::-1].copy()[::-1],
        lambda a: a[..., ::-1].copy()[..., ::-1],
        lambda a: np.repeat(a, 2, axis=1)[:, ::2],
        lambda a: np.frombuffer(a.tobytes(), np.uint8).reshape(a.shape),
    ],
)
def test_any_layout_gives_the_same_result(subject, layout):
    assert np.array_equal(run(subject, layout(LEFT), layout(RIGHT)), run(subject))


def test_sixteen_bits_may_have_either_byte_order_and_one_channel(subject):
    views = [
        view[..., 1] * np.uint16(257) - np.uint16(9) * (view[..., 0] > 99) for view in (LEFT, RIGHT)
    ]
    expected = run(subject, *views)
    assert np.array_equal(run(subject, *(view.astype(">u2") for view in views)), expected)
    assert np.array_equal(run(subject, *(view[..., None] for view in views)).squeeze(), expected)


def test_regions_are_read_and_written_with_no_copy(subject):
    first, second = (framed(np.tile(view, (3, 3, 1)), 0)[1] for view in (LEFT, RIGHT))
    expected = run(subject, first, second)
    whole, out = framed(np.zeros_like(expected), 77)
    tracemalloc.start()
    returned = run(subject, first, second, out=out)
    allocated = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert returned is out
    assert np.array_equal(whole, framed(expected, 77)[0])
    assert allocated < first.nbytes / 10


@pytest.mark.parametrize("shape", [(1, 1), (1, 300, 3), (300, 1, 4), (2, 3, 1)])
def test_takes_tiny_and_thin_images(subject, shape):
    image = np.random.default_rng(1).integers(0, 256, shape, np.uint8)
    assert run(subject, image, image).shape[:2] == shape[:2]


@pytest.mark.parametrize(
    ("bad", "error", "cause"),
    [
        (None, TypeError, "is NoneType; it must be a NumPy array"),
        ("left.png", TypeError, "is str"),
        (LEFT.astype(np.int64), TypeError, "is int64; it must be uint8"),
        (LEFT[0, :, 0], ValueError, r"has the shape \(160,\)"),
        (LEFT.transpose(2, 0, 1), ValueError, "4 channels"),
        (LEFT[:0], ValueError, "at least one pixel"),
        (np.zeros((1, 40000), np.uint8), ValueError, "40000x1"),
    ],
)
def test_a_bad_image_is_named_and_leaves_the_object_usable(subject, bad, error, cause):
    expected = run(subject)
    with pytest.raises(error, match=cause):
        run(subject, bad, bad)
    assert np.array_equal(run(subject), expected)


def test_a_bad_out_is_refused(subject):
    out = run(subject)
    with pytest.raises(TypeError, match=f"out is float64; it must be a NumPy array of {out.dtype}"):
        run(subject, out=out.astype(float))
    with pytest.raises(ValueError, match="out has the shape"):
        run(subject, out=out[1:])
    with pytest.raises(ValueError, match="side by side"):
        run(subject, out=out[:, ::-1])
    out.flags.writeable = False
    with pytest.raises(ValueError, match="writeable"):
        run(subject, out=out)


@pytest.mark.parametrize("cls", [*CLASSES, cellmat.StackTrainer])
def test_the_declared_attributes_are_the_cores_options(cls):
    declared = {}
    for base in cls.__mro__:
        for name, hint in vars(base).get("__annotations__", {}).items():
            if getattr(hint, "__origin__", None) is Option:
                declared[name] = hint.__args__[0]
    assert declared == {name: type(value) for name, value in cls().options.items()}
    assert all(getattr(cls, name).__doc__ for name in declared)


def test_a_bad_option_is_named_and_changes_nothing(subject):
    before = subject.options
    with pytest.raises(TypeError, match="threads is 1.5; it must be a whole number"):
        subject.threads = 1.5
    with pytest.raises(ValueError, match="threads is -1; it must be from 0 to"):
        subject.set(backend="cpu", threads=-1)
    with pytest.raises(ValueError, match="threads is 1000000000000000000000"):
        subject.threads = 10**21
    with pytest.raises(ValueError, match="backend is 'gpu'; it must be one of auto, cpu, cuda"):
        subject.backend = "gpu"
    with pytest.raises(cellmat.BackendError, match="cuda is not available"):
        subject.set(backend="cuda", cuda_device_id=999)
    with pytest.raises(TypeError, match="no option 'thread'; the options are .*threads"):
        type(subject)(thread=1)
    with pytest.raises(AttributeError, match="no option 'thread'"):
        subject.thread = 1
    assert subject.options == before


def test_auto_logs_why_it_takes_the_cpu(subject, caplog):
    with caplog.at_level("INFO", logger="cellmat"):
        assert type(subject)(cuda_device_id=999).active_backend == "cpu"
    assert "backend auto uses the CPU: " in caplog.text


def test_a_copy_has_the_options_and_the_result(subject):
    expected = run(subject)
    subject.set(backend="cpu", threads=np.int64(1))
    for other in (pickle.loads(pickle.dumps(subject)), copy.deepcopy(subject)):
        assert other.options == subject.options
        assert other.active_backend == "cpu"
        assert np.array_equal(run(other), expected)


def test_threads_may_share_an_object(subject):
    inputs = [(LEFT[:height], RIGHT[:height]) for height in (96, 31, 64, 8) * 4]
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda views: run(subject, *views), inputs))
    for views, result in zip(inputs, results, strict=True):
        assert np.array_equal(result, run(type(subject)(), *views))


def test_a_call_lets_other_threads_run(subject):
    """With a switch interval this long, only a thread that gives up the GIL loses it."""
    first, second = np.tile(LEFT, (4, 4, 1)), np.tile(RIGHT, (4, 4, 1))
    out = run(subject, first, second)
    go, ran = threading.Event(), []
    other = threading.Thread(target=lambda: ran.append(go.wait()))
    other.start()
    usual = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        go.set()
        for _ in range(200):
            if not ran:
                run(subject, first, second, out=out)
        assert ran
    finally:
        sys.setswitchinterval(usual)
        other.join()


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("is_in_a_call", [False, True])
def test_works_again_in_a_forked_child(subject, is_in_a_call):
    subject.backend = "cpu"
    expected = run(subject)
    child = multiprocessing.get_context("fork").Process(
        target=lambda: sys.exit(not np.array_equal(run(subject), expected)), daemon=True
    )
    with ThreadPoolExecutor(1) as other_thread:
        if is_in_a_call:
            other_thread.submit(subject._lock.acquire).result()
        child.start()
    child.join(60)
    assert child.exitcode == 0


@pytest.mark.parametrize(
    "mode, plain", [("P", "RGB"), ("CMYK", "RGB"), ("YCbCr", "RGB"), ("1", "L")]
)
def test_a_pil_image_is_its_colours(mode, plain):
    pixels = np.random.default_rng(1).integers(0, 256, (20, 30, 3), np.uint8)
    image = Image.fromarray(pixels).convert(mode)
    expected = cv2.medianBlur(np.asarray(image.convert(plain)), 3)
    assert np.array_equal(cellmat.StackFilter("median3x3").apply(image), expected)
