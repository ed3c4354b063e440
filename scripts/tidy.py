#!/usr/bin/env python3
"""Runs clang-tidy on all C and C++ that build/ compiles, from the project's root.

Most of its time goes on the headers that files share, so files with the same flags are read as one.
"""

import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

BUILD = Path("build").resolve()
ROOT = BUILD.parent
PRIVATE_PART = re.compile(r"^namespace \{$.*?^\}  // namespace$", re.MULTILINE | re.DOTALL)
# The first name that an unindented line declares.
DECLARATION = re.compile(
    r"^(?!namespace|using namespace|template|static_assert|[A-Z_]+\()"
    r"\w[^=({\n]*?[ *&](\w+)(?: final)?(?:[({\[;]| [={:])",
    re.MULTILINE,
)


@dataclass
class Batch:
    flags: list[str]
    files: list[Path] = field(default_factory=list)
    names: set[str] = field(default_factory=set)


def flags_of(command: str) -> list[str]:
    words = shlex.split(command)
    first = next(i for i, word in enumerate(words) if word.startswith("-"))
    return words[first : words.index("-MD")]


def sources_and_flags() -> dict[Path, list[str]]:
    """A file that the build leaves out, such as CUDA's without a toolkit, has no flags."""
    sources: dict[Path, list[str]] = {}
    for entry in json.loads((BUILD / "compile_commands.json").read_text()):
        file = (BUILD / entry["file"]).resolve()
        is_written = file.suffix != ".h" and not file.is_relative_to(BUILD)
        if is_written or "-unity" in file.name:
            sources.setdefault(file, flags_of(entry["command"]))
    return sources


def source_batches() -> list[Batch]:
    """Each file joins the first batch that has its flags and none of its private names."""
    batches: list[Batch] = []
    for file, flags in sources_and_flags().items():
        names = set(DECLARATION.findall("".join(PRIVATE_PART.findall(file.read_text()))))
        batch = next((b for b in batches if b.flags == flags and not b.names & names), Batch(flags))
        if not batch.files:
            batches.append(batch)
        batch.files.append(file)
        batch.names |= names
    return batches


def kernel_batches() -> list[Batch]:
    """The build compiles the kernels for every lane layer. These are Highway's and a scalar one."""
    found = [*ROOT.glob("common-cuda/src/**/*-inl.h"), *ROOT.glob("tests/**/*-inl.h")]
    kernels = sorted(file for file in found if file.parent.name != "lanes")
    flags = "-std=c++20 -Wall -Wextra -I../common-cuda/include -I../common-cuda/src -I../tests"
    layers = [
        "-DLANE_LAYER=checked -DLANES_CHECKED",
        "-DLANE_LAYER=avx2 -DLANES_HIGHWAY -DHWY_COMPILE_ONLY_STATIC -march=haswell -maes",
    ]
    return [Batch(f"{flags} {layer}".split(), kernels) for layer in layers]


def findings(number: int, files: list[Path], flags: list[str]) -> str:
    whole = BUILD / "lint" / f"batch{number}{'.c' if files[0].suffix == '.c' else '.cpp'}"
    whole.write_text("".join(f'#include "{file}"\n' for file in files))
    # One file may hide another's names. The compiler, which reads each alone, checks for that.
    lenient = ["-Wno-shadow", "-Wno-unknown-warning-option"]
    command = ["clang-tidy", "--quiet", str(whole), "--", *flags, *lenient]
    run = subprocess.run(command, cwd=BUILD, capture_output=True, text=True, check=False)
    return f"{run.stdout}{run.stderr}{whole} failed.\n" if run.returncode else ""


def check(number: int, batch: Batch) -> str:
    found = findings(number, batch.files, batch.flags)
    if "[clang-diagnostic-error]" not in found or len(batch.files) == 1:
        return found
    print(f"The files of batch{number} do not compile as one, so each is read alone.", flush=True)
    return "".join(findings(number, [file], batch.flags) for file in batch.files)


def main() -> int:
    (BUILD / "lint").mkdir(exist_ok=True)
    batches = sorted(kernel_batches() + source_batches(), key=lambda batch: -len(batch.files))
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        report = "".join(pool.map(check, range(len(batches)), batches))
    print(report, end="")
    return 1 if report else 0


if __name__ == "__main__":
    sys.exit(main())
