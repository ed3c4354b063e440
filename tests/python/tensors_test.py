"""Other libraries' tensors. The tests with `gpu` run only on the simulated GPU."""

import contextlib
import os
import sys
from types import SimpleNamespace

import cellmat
import numpy as np
import pytest
from dlpack import DEFAULT_STREAM, GpuTensor, HostTensor, VersionedHostTensor, new_stream, taken
from scenes import texture

WORLD = texture(20, 36)
LEFT, RIGHT = WORLD[:, :33].copy(), WORLD[:, 3:].copy()
NOISY = cellmat.add_noise(LEFT, "gaussian:20+impulse:0.1")
FAST = {"preset": "fast"}

pytestmark = [
    pytest.mark.filterwarnings("ignore::cellmat.StereoWarning"),
    pytest.mark.skipif(
        np.lib.NumpyVersion(np.__version__) < "1.24.0", reason="the tensors are made by NumPy 1.24"
    ),
]


def all_of_stereo(put, **where):
    result = cellmat.StereoMatcher(**FAST, **where).compute_all(put(LEFT), put(RIGHT))
    return [*result, result.confidence]


def all_of_flow(put, **where):
    estimator = cellmat.FlowEstimator(**FAST, **where)
    initial = put(np.full((20, 33, 2), -1, np.float32))
    result = estimator.compute_all(put(LEFT), put(RIGHT), initial=initial)
    return [*result, result.confidence, estimator.next(put(LEFT))]


def all_of_superpixels(put, **where):
    segmenter = cellmat.SuperpixelSegmenter(num_superpixels=9, **where)
    result = segmenter.compute_all(put(LEFT), density=put(np.ones((2, 2), np.float32)))
    return [*result, segmenter.contour_mask(), segmenter.absorb_small(put(LEFT), 70)]


def all_of_interpolation(put, **where):
    return list(cellmat.FrameInterpolator(**FAST, **where).retime([put(LEFT), put(RIGHT)], 1.5))


def all_of_denoising(put, **where):
    median = cellmat.StackFilter("median3x3", **where)
    deep = NOISY.astype(np.uint16) * 200
    return [
        cellmat.Denoiser(**FAST, **where).apply(put(NOISY[..., 0].astype(np.float32))),
        median.apply(put(deep)),
        *median.apply_video([put(NOISY), put(LEFT)]),
    ]


every_capability = pytest.mark.parametrize(
    "work", [all_of_stereo, all_of_flow, all_of_superpixels, all_of_interpolation, all_of_denoising]
)


def assert_same(found, expected):
    for array, wanted in zip(found, expected, strict=True):
        np.testing.assert_array_equal(array, wanted, strict=True)


def median_of(image):
    return cellmat.StackFilter("median3x3", backend="cpu").apply(image)


@every_capability
def test_host_tensors_give_what_arrays_do(work):
    assert_same(work(HostTensor, backend="cpu"), work(np.array, backend="cpu"))


@pytest.mark.parametrize("dtype", [np.uint8, np.float64])
def test_a_host_tensor_is_filtered_in_its_own_memory(dtype):
    image = NOISY.astype(dtype)
    expected = image.copy()
    expected[2:, 1:-4] = median_of(image[2:, 1:-4])
    part = HostTensor(image[2:, 1:-4])
    assert cellmat.StackFilter("median3x3", backend="cpu").apply(part, out=part) is part
    assert_same([image], [expected])


@pytest.mark.parametrize("flag", [VersionedHostTensor.READ_ONLY, VersionedHostTensor.COPIED])
def test_a_tensor_that_is_read_only_or_a_copy_is_an_input_but_no_output(flag):
    median, out = cellmat.StackFilter("median3x3", backend="cpu"), np.zeros_like(NOISY)
    with pytest.raises(ValueError, match="out must be writeable"):
        median.apply(NOISY, out=VersionedHostTensor(out, flag))
    median.apply(VersionedHostTensor(NOISY, flag), out=VersionedHostTensor(out, 0))
    assert_same([out], [median_of(NOISY)])


def test_a_tensor_that_cannot_be_shared_is_converted_if_it_can_be():
    class Spread(HostTensor):
        def __array__(self):
            return NOISY

    def refuse():
        raise BufferError

    tensor = Spread(LEFT)
    tensor.__dlpack_device__ = refuse
    assert_same([median_of(tensor)], [median_of(NOISY)])


def test_an_array_of_jax_is_no_output(monkeypatch):
    monkeypatch.setitem(sys.modules, "jax", SimpleNamespace(Array=HostTensor))
    with pytest.raises(ValueError, match="out must be writeable"):
        cellmat.StackFilter().apply(NOISY, out=HostTensor(NOISY.copy()))


@pytest.fixture
def gpu(monkeypatch):
    """The caller works on a stream of its own."""
    if "CELLMAT_ON_SIMULATED_GPU" not in os.environ:
        pytest.skip("needs the simulated GPU")
    monkeypatch.setattr(GpuTensor, "stream", new_stream())
    return {"backend": "cuda"}


@pytest.fixture(params=["torch", "cupy"])
def library(request, monkeypatch, gpu):
    """Makes GpuTensor that library's, with the few of its calls that the package uses."""

    def stream():
        handle = 0 if GpuTensor.stream == DEFAULT_STREAM else GpuTensor.stream
        return SimpleNamespace(cuda_stream=handle, ptr=handle)

    def empty_on(shape, *, dtype, device):
        assert device == "cuda"
        return GpuTensor(shape, dtype)

    types = {name: name for name in ("uint8", "uint16", "int32", "float32")}
    modules = {
        "torch": SimpleNamespace(
            Tensor=GpuTensor,
            empty=empty_on,
            cuda=SimpleNamespace(current_stream=stream, device=contextlib.nullcontext),
            **types,
        ),
        "cupy": SimpleNamespace(
            ndarray=GpuTensor,
            empty=GpuTensor,
            cuda=SimpleNamespace(get_current_stream=stream, Device=contextlib.nullcontext),
            **types,
        ),
    }
    monkeypatch.setitem(sys.modules, request.param, modules[request.param])


@every_capability
def test_any_librarys_gpu_arrays_give_device_arrays(work, gpu):
    results = work(GpuTensor.of, **gpu)
    assert {type(result) for result in results} == {cellmat.DeviceArray}
    found = [taken(results.pop(0)) for _ in range(len(results))]
    assert_same(found, work(np.array, backend="cpu"))


@every_capability
def test_gpu_arrays_of_torch_and_cupy_give_their_own(work, gpu, library):
    found = [result.numpy() for result in work(GpuTensor.of, **gpu)]
    assert_same(found, work(np.array, backend="cpu"))


@pytest.mark.parametrize("is_default", [False, True])
def test_a_gpu_call_is_queued_in_the_callers_stream_and_does_not_wait(gpu, library, is_default):
    if is_default:
        GpuTensor.stream = DEFAULT_STREAM
    median = cellmat.StackFilter("median3x3", **gpu)
    median.apply(GpuTensor.of(LEFT)).numpy()  # The first call allocates.
    image = GpuTensor.of(LEFT)
    result = median.apply(median.apply(image))
    image.pinned[...] = NOISY  # Only work that has not yet run sees this.
    assert_same([result.numpy()], [median_of(median_of(NOISY))])


def test_a_gpu_call_with_an_unknown_stream_is_done_when_it_returns(gpu):
    image = GpuTensor.of(NOISY, np.s_[2:, 1:-4])
    assert cellmat.StackFilter("median3x3", **gpu).apply(image, out=image) is image
    image.pinned[...] = 0
    assert_same([image.numpy()], [median_of(NOISY[2:, 1:-4])])


def test_gpu_arrays_of_two_libraries_and_the_hosts_mix(gpu, library):
    median = cellmat.StackFilter("median3x3", **gpu)
    other = cellmat.DeviceArray(NOISY.shape, np.uint8, 0)
    found = [
        taken(median.apply(GpuTensor.of(NOISY), out=other)),
        median.apply(GpuTensor.of(NOISY), out=np.empty_like(NOISY)),
        median.apply(NOISY, out=GpuTensor(NOISY.shape, np.uint8)).numpy(),
    ]
    assert_same(found, [median_of(NOISY)] * 3)


def test_a_gpu_array_that_would_need_a_copy_is_refused(gpu):
    segmenter = cellmat.SuperpixelSegmenter(**gpu)
    with pytest.raises(ValueError, match="image is on a GPU, and .* make it contiguous"):
        segmenter.compute(GpuTensor.of(LEFT, np.s_[:, ::2]))
    with pytest.raises(TypeError, match="image is float16 on a GPU; convert it to float32"):
        segmenter.compute(GpuTensor.of(LEFT.astype(np.float16)))
    with pytest.raises(TypeError, match="on a GPU, and this needs it on the host"):
        cellmat.add_noise(GpuTensor.of(LEFT), "impulse:0.1")
    with pytest.raises(ValueError, match="in device memory, which the cpu backend cannot use"):
        cellmat.SuperpixelSegmenter(backend="cpu").compute(GpuTensor.of(LEFT))


def test_an_array_on_another_gpu_is_refused(gpu, library):
    with pytest.raises(ValueError, match="the arrays are on GPU 0, but cuda_device_id is 1"):
        cellmat.SuperpixelSegmenter(cuda_device_id=1, **gpu).compute(GpuTensor.of(LEFT))
