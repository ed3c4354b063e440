"""Ctrl-C during a call."""

import os
import signal
import threading

import cellmat
import numpy as np
import pytest

# The reference presets take many seconds on it.
LARGE = np.random.default_rng(1).integers(0, 256, (1440, 2560), dtype=np.uint8)
SMALL = LARGE[:24, :32]


def press_ctrl_c_during(call, handler=signal.default_int_handler):
    """Returns what `call` does, or None if it is interrupted."""
    previous = signal.signal(signal.SIGINT, handler)
    timer = threading.Timer(0.05, os.kill, (os.getpid(), signal.SIGINT))
    try:
        timer.start()
        result = call()
        timer.join()
        return result
    except KeyboardInterrupt:
        return None
    finally:
        signal.signal(signal.SIGINT, previous)


@pytest.mark.parametrize("kind", [cellmat.StereoMatcher, cellmat.FlowEstimator])
def test_ctrl_c_ends_a_long_call_and_the_object_goes_on(kind):
    estimator = kind(preset="reference", backend="cpu", record_energies=True)
    assert press_ctrl_c_during(lambda: estimator.compute(LARGE, LARGE)) is None
    assert not estimator.energies()  # A finished call would have left them.
    expected = kind(preset="reference").compute(SMALL, SMALL)
    assert np.array_equal(estimator.compute(SMALL, SMALL), expected)


def test_a_handler_of_the_programs_own_loses_no_result():
    presses = []
    segmenter = cellmat.SuperpixelSegmenter(preset="reference", backend="cpu")
    image = LARGE[:180, :240]
    labels = press_ctrl_c_during(lambda: segmenter.compute(image), lambda *_: presses.append(1))
    assert labels.shape == image.shape
    assert presses == [1]
