"""The denoiser, on arrays of every type."""

import pickle

import cellmat
import cv2
import numpy as np
import pytest

RANDOM = np.random.default_rng(4)
CLEAN = RANDOM.integers(40, 210, (4, 5, 3), np.uint8).repeat(32, axis=0).repeat(32, axis=1)


def noisy(seed=0):
    return cellmat.add_noise(CLEAN, "gaussian:12", seed=seed)


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16, np.int16, np.float16, np.float64])
def test_a_still_keeps_its_type_and_loses_its_noise(dtype):
    denoiser = cellmat.Denoiser()
    assert denoiser.findings is None
    result = denoiser.apply(noisy().astype(dtype)[:, ::-1])
    assert result.dtype == dtype
    assert np.std(result[:, ::-1] - CLEAN.astype(float)) < 4
    assert denoiser.findings.noise == pytest.approx(12, abs=1.5)


def test_each_frame_of_a_video_comes_before_the_next_is_read():
    frames = iter([noisy(seed) for seed in range(6)])
    results = cellmat.Denoiser(preset="fast").apply_video(frames)
    first = next(results)
    assert frames.__length_hint__() == 5
    assert cv2.PSNR(list(results)[-1], CLEAN) > cv2.PSNR(first, CLEAN) + 3


def test_it_is_pickled_with_its_filter_and_refuses_what_it_cannot_use(tmp_path):
    cellmat.StackFilter("impulse").save(tmp_path / "my.stackfilter")
    denoiser = cellmat.Denoiser.load(tmp_path / "my.stackfilter", strength=0.5)
    result = pickle.loads(pickle.dumps(denoiser)).apply(noisy())
    assert (result == denoiser.apply(noisy())).all()
    assert (result != cellmat.Denoiser(strength=0.5).apply(noisy())).any()
    with pytest.raises(TypeError, match="Denoiser.load"):
        cellmat.Denoiser("my.stackfilter")
    with pytest.raises(ValueError, match="a mosaic must be grey"):
        cellmat.Denoiser(bayer="rggb").apply(CLEAN)
