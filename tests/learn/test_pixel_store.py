import pickle
import tempfile
import tracemalloc
from dataclasses import replace

import numpy as np
import pytest

from pfdp.cli.synthetic import draw_throat
from pfdp.io.images.photo import Photo
from pfdp.learn import pixel_store, training
from pfdp.learn.pixel_store import PixelStore
from pfdp.learn.training import Example
from pfdp.recipes import ThroatClassifier
from pfdp.runtime import pool

SHAPE = (101, 99, 3)
BYTES = 101 * 99 * 3


def noise(seed):
    return Photo(np.random.default_rng(seed).integers(0, 256, SHAPE, np.uint8), (200, 300), name=str(seed), turn=1)


@pytest.fixture
def room_for_two(monkeypatch):
    monkeypatch.setattr(training, "STORE", PixelStore(2 * BYTES))


def test_many_photos_take_little_memory_and_keep_their_pixels(room_for_two, monkeypatch):
    monkeypatch.setattr(pixel_store, "_MOST_BYTES_IN_A_FILE", 70 * BYTES)
    tracemalloc.start()
    examples = list(pool.stream(lambda seed: Example(noise(seed)), range(300), 3))
    held, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert held < 30 * BYTES
    assert all(pool.stream(lambda seed: np.array_equal(examples[seed].photo.pixels, noise(seed).pixels), range(300), 3))


def test_a_stored_photo_is_copied_and_pickled_like_any_other(room_for_two):
    examples = [Example(noise(seed)) for seed in range(3)]
    for photo in (replace(examples[2].photo, box=None), pickle.loads(pickle.dumps(examples[2].photo))):
        assert (photo.original, photo.name, photo.turn) == ((200, 300), "2", 1)
        assert np.array_equal(photo.pixels, noise(2).pixels)


def test_only_what_does_not_fit_needs_a_temporary_folder(room_for_two, monkeypatch, tmp_path):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "missing"))
    examples = [Example(noise(seed)) for seed in range(2)]
    with pytest.raises(OSError, match="set TMPDIR"):
        Example(noise(2))
    examples.pop()
    photo = noise(2)
    assert Example(photo).photo is photo


def test_a_fit_is_the_same_with_its_photos_in_a_file(monkeypatch, tmp_path):
    photos = [draw_throat(inflamed=seed % 2 == 1, seed=seed) for seed in range(24)]
    for name, room in (("memory.json", 10**9), ("file.json", 0)):
        monkeypatch.setattr(training, "STORE", PixelStore(room))
        fitted = ThroatClassifier(templates=4, copies=1).fit(photos, ["normal", "sore"] * 12, groups=range(24))
        fitted.model_.save(tmp_path / name)
    assert (tmp_path / "memory.json").read_bytes() == (tmp_path / "file.json").read_bytes()
