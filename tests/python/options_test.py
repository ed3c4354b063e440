"""The descriptors say what is true, and what is made from them is up to date."""

import pickle
import subprocess
import sys
from pathlib import Path

import cellmat
import numpy as np
import pytest
from scenes import pair

ROOT = Path(__file__).parents[2]


def test_the_written_files_follow_the_descriptors(tmp_path):
    files = "docs/options.md", "python/cellmat/_declared.py"
    for file in files:
        (tmp_path / file).parent.mkdir(parents=True)
    subprocess.run([sys.executable, ROOT / "scripts/write_options.py", tmp_path], check=True)
    for file in files:
        assert (tmp_path / file).read_text() == (
            ROOT / file
        ).read_text(), "run scripts/write-options"


def test_an_option_that_does_not_apply_is_refused_before_the_work():
    with pytest.raises(ValueError, match="operators has no effect; it applies only if the model"):
        cellmat.FlowEstimator(operators="line")
    matcher = cellmat.StereoMatcher()
    matcher.prior = "linear"
    with pytest.raises(ValueError, match="prior has no effect"):
        matcher.compute(*pair()[:2])
    matcher.model = "published"
    matcher.model = "robust"
    assert pickle.loads(pickle.dumps(matcher)).prior == "linear"


def test_a_density_map_decides_what_applies_to_a_call():
    image = pair()[0]
    seeded = cellmat.SuperpixelSegmenter(preset="fast", seed=1)
    with pytest.raises(ValueError, match="seed has no effect"):
        seeded.compute(image)
    unseeded = cellmat.SuperpixelSegmenter(preset="fast").compute(image, density=image)
    assert not np.array_equal(seeded.compute(image, density=image), unseeded)
    with pytest.raises(ValueError, match="adaptivity has no effect"):
        cellmat.SuperpixelSegmenter(adaptivity=1).compute(image, density=image)


def another_value(info, value):
    if info.choices:
        return info.choices[info.choices.index(value) - 1]
    if info.name == "calibration":
        return value
    if isinstance(value, bool | str):
        return "propagation" if isinstance(value, str) else not value
    if value + 2 <= info.most:
        return value + 2
    return value / 2 if isinstance(value, float) else value - 1


@pytest.mark.parametrize(
    "cls, settings",
    [
        (cellmat.StereoMatcher, {"preset": "fast", "cross_check_tolerance": -1}),
        (cellmat.StereoMatcher, {"model": "published", "prior": "linear", "start": "zero"}),
        (cellmat.StereoMatcher, {"operators": "local-move", "frontiers": "synchronized"}),
        (cellmat.FlowEstimator, {}),
        (cellmat.FlowEstimator, {"preset": "reference", "start": "zero", "rounds": 2}),
        (cellmat.SuperpixelSegmenter, {"preset": "reference", "online_rounds": 3}),
        (cellmat.SuperpixelSegmenter, {"preset": "reference", "online_rounds": 0}),
        (cellmat.SuperpixelSegmenter, {}),
    ],
)
def test_what_is_refused_would_change_nothing(cls, settings):
    images = pair()[: 1 if cls is cellmat.SuperpixelSegmenter else 2]
    plain = cls(**settings)
    expected = plain.compute(*images)
    refused = 0
    for name, info in plain._options.describe().items():
        change = {name: another_value(info, getattr(plain, name))}
        try:
            cls(**settings | change)
        except ValueError as error:
            if f"{name} has no effect" in str(error):
                refused += 1
                forced = cls(**settings)
                forced._options = forced._options.changed(change, are_stored=True)
                assert np.array_equal(forced.compute(*images), expected), name
        except cellmat.BackendError:
            continue
    assert refused >= 3
