#!/usr/bin/python3
"""Reads the disparity, the superpixels and the flow of a side-by-side stereo video into NumPy.

    read_results.py VIDEO

It needs only PyGObject and NumPy.
"""

import sys
from collections.abc import Iterator
from typing import Any

import gi
import numpy as np
from numpy.typing import NDArray

gi.require_version("Gst", "1.0")
from gi.repository import Gst  # noqa: E402

PIPELINE = """
    filesrc name=file ! decodebin ! videoconvert !
    dlsstereo output=meta packing=side-by-side ! spasm output=meta ! dlsflow output=meta !
    appsink name=sink sync=false max-buffers=2
"""


def result_of(frame: Gst.Buffer, name: str) -> NDArray[Any]:
    """Return the meta of that name as an array of rows, columns and channels."""
    fields = frame.get_custom_meta(name).get_structure()
    height, width, channels, stride = map(
        fields.get_value, ("height", "width", "channels", "stride")
    )
    data = fields.get_value("data")
    values = np.frombuffer(data.extract_dup(0, height * stride), fields.get_value("type"))
    return values.reshape(height, -1)[:, : width * channels].reshape(height, width, channels)


def frames_of(path: str) -> Iterator[Gst.Buffer]:
    """Yield each frame with its results. Exit with the reason if the pipeline fails."""
    pipeline = Gst.parse_launch(PIPELINE)
    pipeline.get_by_name("file").set_property("location", path)
    sink = pipeline.get_by_name("sink")
    pipeline.set_state(Gst.State.PLAYING)
    try:
        while True:
            if sample := sink.emit("try-pull-sample", Gst.SECOND // 10):
                yield sample.get_buffer()
            elif message := pipeline.get_bus().pop_filtered(Gst.MessageType.ERROR):
                sys.exit(f"{path}: {message.parse_error()[0].message}")
            elif sink.get_property("eos"):
                return
    finally:
        pipeline.set_state(Gst.State.NULL)


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    Gst.init(None)
    for frame in frames_of(sys.argv[1]):
        disparity = result_of(frame, "CellmatDisparityMeta")
        labels = result_of(frame, "CellmatLabelsMeta")
        u, v = np.median(result_of(frame, "CellmatFlowMeta"), axis=(0, 1)).round(1) + 0  # Not -0.
        print(
            f"{frame.pts / Gst.SECOND:.2f} s: {len(np.unique(labels))} superpixels, "
            f"median disparity {np.median(disparity):.1f}, median motion {u:.1f} {v:.1f}"
        )


if __name__ == "__main__":
    main()
