"""Stack filters and their training."""

import _thread
import pickle

import cellmat
import cv2
import numpy as np
import pytest
from scenes import texture

CLEAN = texture()
NOISY = cellmat.add_noise(CLEAN, "impulse:0.1")


@pytest.fixture
def trainer():
    made = cellmat.StackTrainer()
    made.add(CLEAN, NOISY)
    return made


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16, np.float32])
@pytest.mark.parametrize("channels", [2, 3, 4])
def test_the_built_in_median_is_opencvs_even_in_place_but_leaves_alpha(dtype, channels):
    image = np.random.default_rng(1).integers(0, 65536, (23, 71, channels)).astype(dtype)
    expected = cv2.medianBlur(image, 5)
    expected[..., 3:] = image[..., 3:]
    assert np.array_equal(cellmat.StackFilter("median5x5").apply(image, out=image), expected)


def shaded():
    return np.uint8(np.add.outer(np.arange(96), np.arange(128)) + 10)


def test_the_default_chooses_and_tells_what_it_found_also_from_a_file_or_a_pickle(tmp_path):
    noisy = cellmat.add_noise(shaded(), "salt-pepper:0.1")
    cellmat.StackFilter().save(tmp_path / "auto")
    pickled = pickle.loads(pickle.dumps(cellmat.StackFilter()))
    for auto in (cellmat.StackFilter.load(tmp_path / "auto"), pickled):
        assert (repr(auto), auto.windows, auto.findings) == ("<StackFilter auto>", [], None)
        assert np.array_equal(auto.apply(shaded()), shaded())
        assert auto.findings == (0, 255, "none", 0, False, "none")
        result = auto.apply(noisy)
        assert auto.findings.impulses == "salt-pepper"
        assert auto.findings.share == pytest.approx(0.1, abs=0.02)
        assert np.array_equal(result, cellmat.StackFilter(auto.findings.choice).apply(noisy))


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64])
def test_floats_train_and_keep_every_bit_of_the_pixels_that_stay(dtype):
    clean = (shaded() / 7 - 3).astype(dtype)
    clean[0, :2] = -4, 40
    noisy = cellmat.add_noise(clean, "salt-pepper:0.05")
    is_spared = (noisy > -4) & (noisy < 40)
    trainer = cellmat.StackTrainer(gate="extremes")
    trainer.add(clean, noisy)
    for result in (trainer.train().apply(noisy), *cellmat.StackFilter().apply_video([noisy] * 2)):
        assert result.dtype == dtype
        assert np.array_equal(result[is_spared], clean[is_spared])
        assert np.mean(abs(result - clean) > 1) < 0.002


def test_noise_follows_its_seed_and_spoils_its_share():
    assert np.mean(NOISY != CLEAN) == pytest.approx(0.1, abs=0.01)
    assert np.array_equal(cellmat.add_noise(CLEAN, "impulse:0.1"), NOISY)
    assert not np.array_equal(cellmat.add_noise(CLEAN, "impulse:0.1", seed=1), NOISY)
    assert cellmat.add_noise(CLEAN.astype(np.uint16), "salt-pepper:0.5", depth=10).max() == 1023


def test_a_trained_filter_beats_the_median_and_survives_a_file(trainer, tmp_path):
    clean = texture(seed=2)
    noisy = cellmat.add_noise(clean, "impulse:0.1", seed=2)
    trained = trainer.train()
    denoised = trained.apply(noisy)
    assert cv2.PSNR(denoised, clean) > cv2.PSNR(cv2.medianBlur(noisy, 3), clean) + 1
    trained.save(path := tmp_path / "débruité 100%.stackfilter")
    for other in (cellmat.StackFilter.load(path), pickle.loads(pickle.dumps(trained))):
        assert np.array_equal(other.apply(noisy), denoised)
    scores = trainer.evaluate()
    assert scores["trained"].psnr > scores["median3x3"].psnr > scores["noisy"].psnr


def test_the_options_and_notes_reach_the_filter():
    after = cellmat.StackFilter("median3x3")
    trainer = cellmat.StackTrainer(".x./xxx/.x.", after=after, notes={"camera": "é"}, depth=10)
    trainer.add(CLEAN.astype(np.uint16) * 4, NOISY.astype(np.uint16) * 4)
    trainer.set(loss="mae", stages=2)
    trained = trainer.train()
    assert trained.windows == ["3x3", trainer.window, trainer.window]
    assert trained.depth == 10
    assert "é" in [value for _, value in trained.record]
    assert "mae" in [value for _, value in trained.record]


def test_a_window_across_frames_learns_and_applies_the_median_in_time():
    frames = np.random.default_rng(1).integers(0, 256, (8, 20, 30), np.uint8)
    padded = np.pad(frames, [(1, 1), (0, 0), (0, 0)], mode="edge")
    wanted = np.median([padded[:-2], frames, padded[2:]], axis=0).astype(np.uint8)
    trainer = cellmat.StackTrainer("1x1x3", gate="none")
    for index, views in enumerate(zip(wanted, frames, strict=True)):
        trainer.add(*views, follows=index > 0)
    assert np.array_equal(list(trainer.train().apply_video(frames)), wanted)


def test_progress_or_ctrl_c_stops_the_training_and_keeps_the_pairs(trainer):
    expected = trainer.train().apply(NOISY)
    with pytest.raises(ZeroDivisionError):
        trainer.train(lambda line: 1 / 0)
    with pytest.raises(KeyboardInterrupt):
        trainer.train(lambda line: _thread.interrupt_main())
    with pytest.raises(RuntimeError, match="must not use the trainer"):
        trainer.train(lambda line: trainer.add(CLEAN, NOISY))
    assert np.array_equal(trainer.train().apply(NOISY), expected)
    trainer.clear()
    with pytest.raises(ValueError):
        trainer.train()


def test_bad_names_files_and_pairs_are_named(trainer, tmp_path):
    with pytest.raises(ValueError, match="the built-in filters are impulse"):
        cellmat.StackFilter("blur")
    with pytest.raises(FileNotFoundError, match="absent"):
        cellmat.StackFilter.load(tmp_path / "absent")
    (path := tmp_path / "text\udcff").write_text("no filter")
    with pytest.raises(OSError, match="text"):
        cellmat.StackFilter.load(path)
    with pytest.raises(OSError, match="cannot write"):
        cellmat.StackFilter().save(tmp_path / "absent" / "f")
    with pytest.raises(ValueError, match="6x6"):
        cellmat.StackTrainer("6x6")
    with pytest.raises(ValueError, match="clean has the shape"):
        trainer.add(CLEAN, NOISY[..., :2])
    with pytest.raises(TypeError, match="clean is uint8 but noisy is uint16"):
        trainer.add(CLEAN, NOISY.astype(np.uint16))
