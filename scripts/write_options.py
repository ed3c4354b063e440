"""Writes what is made from the options' descriptors, under the folder that is named."""

import sys
from pathlib import Path

from cellmat import _core

Capability = _core.Capability
SECTIONS = {
    "Stereo": Capability.stereo,
    "Flow": Capability.flow,
    "Interpolation": Capability.interpolation,
    "Superpixels": Capability.superpixels,
    "Meshes": Capability.mesh,
    "Tours": Capability.tour,
    "Denoiser": Capability.denoiser,
    "Stack filters": Capability.denoising,
    "Training": Capability.training,
}
INTRODUCTION = """# Options

<!-- scripts/write-options writes this page from the options' descriptors. -->

An option has one name wherever you use it: `num_disparities` in Python and in OpenCV's stored
settings, `--num-disparities` on the command line, `num-disparities` in GStreamer, and
`setNumDisparities` in OpenCV. Meshes and tours are only in the command and in C++, and GStreamer
has no trainer.

The everyday options come first, and `--help` shows only those. Where several defaults are listed,
the preset sets the option, and they are those of `fast`, `balanced`, `quality` and `reference`,
with a dash where it does not apply. An option that is listed under an earlier heading means the
same later.

An option that you set where it does not apply is refused, with the reason. The command refuses the
flag at once. Python, OpenCV and GStreamer let the default value pass. A Python constructor refuses
any other at once; after a setter or a property, the refusal comes when the work starts, so you may
set an option before the one that makes it apply. In Python and OpenCV, an option that has applied
and no longer does is kept without complaint. Each setter must leave values that fit together, so in
Python change those in one call of `set`.

Some conditions depend on the input. Python and OpenCV judge those that ask for a density map at
each call. An element only posts a warning for them, since its maps may come later. The command
refuses a `depth` above 8, and `high_bits`, for input of 8 bits. The other interfaces let those two
pass, since one object may get input of both depths.
"""


def shown(value: object) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    if value == "":
        return "none"
    return f"`{value}`" if isinstance(value, str) else f"{value:g}"


def row(info: _core.OptionInfo, capability: Capability) -> str:
    options = _core.Options(capability)
    presets = options.describe()["preset"].choices if info.is_effort else []
    chosen = [options.changed({"preset": name}) for name in presets]
    values = [shown(each.get(info.name)) if each.applies(info.name) else "–" for each in chosen]
    default = "; ".join(values) if len(set(values)) > 1 else shown(info.default)
    allowed = ", ".join(map(shown, info.choices))
    if type(info.default) in (int, float) and info.most < 2**31 - 1:
        allowed = f"{info.least:.9g} to {info.most:.9g}"
    only_if = f" Only if {info.condition}." if info.condition else ""
    return f"| `{info.name}` | {default} | {allowed} | {info.help}{only_if} |"


def manual() -> str:
    lines = [INTRODUCTION]
    seen: set[str] = set()
    for title, capability in SECTIONS.items():
        infos = sorted(_core.Options(capability).describe().values(), key=lambda i: i.is_expert)
        rows = {info.name: row(info, capability) for info in infos}
        lines += [f"## {title}\n", "| Option | Default | Values | Meaning |", "| --- " * 4 + "|"]
        lines += [text for text in rows.values() if text not in seen]
        repeated = ", ".join(f"`{name}`" for name, text in rows.items() if text in seen)
        lines.append(f"\nIt also has {repeated}.\n" if repeated else "")
        seen.update(rows.values())
    return "\n".join(lines)


def declarations() -> str:
    lines = [
        '"""Option types, for type checkers. scripts/write-options writes this file."""',
        "\nfrom ._options import Option, TakesItsOptions",
    ]
    in_python = (
        "stereo",
        "flow",
        "interpolation",
        "superpixels",
        "denoiser",
        "denoising",
        "training",
    )
    for name in in_python:
        lines.append(f"\n\nclass {name.title()}(TakesItsOptions):")
        for info in _core.Options(getattr(Capability, name)).describe().values():
            lines.append(f"    {info.name}: Option[{type(info.default).__name__}] = Option()")
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    Path(sys.argv[1], "docs/options.md").write_text(manual())
    Path(sys.argv[1], "python/cellmat/_declared.py").write_text(declarations())
