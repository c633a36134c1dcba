"""The header's promises on threads, memory and NULL. contract.c has the checks."""

import platform
import subprocess
from pathlib import Path

import pytest

from tests.drawings import far_throat
from tests.hosts.c.cameras import in_one_buffer

FRAME = in_one_buffer(far_throat(True, (1080, 1920), (200, 600, 880, 1340))[0], "nv21")


@pytest.fixture(scope="module")
def check(processor, model_file, tmp_path_factory):
    folder = tmp_path_factory.mktemp("contract")
    (folder / "frame").write_bytes(FRAME)
    flags = ["-pthread", "-Wl,--wrap=malloc", "-Wl,--wrap=realloc", "-Wl,--wrap=free"]
    program = processor.link(Path(__file__).with_name("contract.c"), folder / "contract", *flags)
    return lambda name: subprocess.run([*program, name, model_file, folder / "frame"], capture_output=True, text=True)


def test_threads_with_small_stacks_share_a_model(check):
    done = check("threads")
    assert done.returncode == 0, done.stderr


def test_null_is_an_error(check):
    done = check("nulls")
    assert done.returncode == 0, done.stderr


def test_any_allocation_may_fail_and_nothing_leaks(check, processor):
    if processor.emulator:
        pytest.skip("it screens a frame for each allocation, which is slow under emulation")
    done = check("exhaustion")
    assert done.returncode == 0, done.stderr


def test_a_1080p_frame_is_screened_in_8_mb_with_the_frame(check):
    assert 0 < int(check("memory").stdout) < 8e6 - len(FRAME)


def test_a_stream_of_frames_reuses_its_memory(check, processor):
    """If glibc gave the working memory back after each frame, the next would fault in about 400 pages."""
    if processor.emulator or platform.libc_ver()[0] != "glibc":
        pytest.skip("this is about glibc's allocator")
    assert int(check("faults").stdout) < 50
