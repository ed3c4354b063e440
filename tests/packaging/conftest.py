"""An installation under a staging folder."""

import os
import re
import subprocess

import pytest


def run(*command, cwd=None, **variables):
    environment = os.environ | {name: str(value) for name, value in variables.items()}
    return subprocess.run(
        command, env=environment, cwd=cwd, check=True, stdout=subprocess.PIPE, text=True
    ).stdout


@pytest.fixture(scope="session")
def prefix(tmp_path_factory):
    stage = tmp_path_factory.mktemp("stage")
    run("meson", "install", "-C", os.environ["BUILD"], "--no-rebuild", "--destdir", stage)
    return stage / os.environ["PREFIX"].lstrip("/")


@pytest.fixture(scope="session")
def libdir(prefix):
    return prefix / os.environ["LIBDIR"]


@pytest.fixture(scope="session")
def flags_of(prefix, libdir):
    """What pkg-config gives for a package."""
    for file in (libdir / "pkgconfig").iterdir():
        file.write_text(re.sub("^prefix=.*", f"prefix={prefix}", file.read_text()))
    return lambda package: run(
        "pkg-config", "--cflags", "--libs", package, PKG_CONFIG_PATH=libdir / "pkgconfig"
    ).split()


@pytest.fixture(scope="session")
def paths(prefix, libdir, tmp_path_factory):
    """The variables with which a program finds the package and the plugin."""
    return {
        "PYTHONPATH": next(prefix.rglob("cellmat/py.typed")).parents[1],
        "LD_LIBRARY_PATH": libdir,
        "GST_PLUGIN_PATH": libdir / "gstreamer-1.0",
        "GST_REGISTRY": tmp_path_factory.mktemp("gstreamer") / "registry",
    }
