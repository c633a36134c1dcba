import io
import itertools

import cv2
import numpy as np
import pytest
from PIL import Image

import pfdp
from pfdp.runtime import isa
from tests.io.images.scenes import saved
from tests.matching.scenes import scene


def picture(seed):
    return scene(seed, (200, 240))


def indices(images, **options):
    return [group.indices for group in pfdp.find_copies(images, **options)]


def captioned(image):
    return cv2.putText(image.copy(), "Figure 1", (20, 180), cv2.FONT_HERSHEY_SIMPLEX, 0.7, 255, 2)


EDITS = {
    "crop": lambda image: image[40:170, 70:],
    "mirror": np.fliplr,
    "upside-down mirror": np.flipud,
    "quarter turn": np.rot90,
    "half turn": lambda image: np.rot90(image, 2),
    "slight turn": lambda image: Image.fromarray(image).rotate(12, Image.Resampling.BICUBIC),
    "mirrored crop": lambda image: image[30:, 200:20:-1],
    "smaller": lambda image: pfdp.resize(image, (90, 108)),
    "stretched": lambda image: pfdp.resize(image, (400, 300)),
    "recompressed": lambda image: saved(image, "JPEG", quality=30),
    "darker": lambda image: np.uint8(255 * (image / 255) ** 1.6),
    "tinted": lambda image: np.dstack([image, image // 2, image // 3]),
    "between bars": lambda image: np.pad(image, [(150, 150), (0, 0)]),
    "captioned": captioned,
    "watermarked": lambda image: cv2.putText(image.copy(), "DRAFT", (70, 110), cv2.FONT_HERSHEY_SIMPLEX, 0.9, 255, 2),
    "redacted": lambda image: cv2.rectangle(image.copy(), (90, 80), (135, 120), 0, cv2.FILLED),
    "with a logo": lambda image: np.block([[image[:160]], [image[160:, :195], picture(7)[:40, :45]]]),
    "unevenly lit": lambda image: np.uint8(image * np.linspace(0.4, 1, 240)),
}


@pytest.mark.parametrize("edit", EDITS)
def test_each_kind_of_copy(edit):
    [group] = pfdp.find_copies([picture(0), picture(1), picture(2), EDITS[edit](picture(1))])
    assert group.indices == [1, 3]
    assert 0.55 <= group.scores[0] == group.scores[1] <= 1


def test_many_copies_of_one_picture_among_others():
    """They crowd each other out of the votes, in clusters of descriptors."""
    versions = [picture(0), picture(0)[40:, 60:], picture(0)[:150, 170::-1]]
    copies = [saved(version, "JPEG", quality=quality) for version in versions for quality in range(60, 90, 3)]
    assert indices(copies + [picture(seed) for seed in range(1, 12)]) == [list(range(30))]


def test_one_result_on_every_build_and_thread_count(monkeypatch):
    images = [picture(seed) for seed in range(20)] + [picture(seed)[30:, :20:-1] for seed in range(5)]
    results = []
    for name, workers in itertools.product(isa.available, [1, 3]):
        monkeypatch.setattr(isa, "core", isa.load(name))
        results.append([(group.indices, group.scores) for group in pfdp.find_copies(images, workers=workers)])
    assert [members for members, _ in results[0]] == [[seed, 20 + seed] for seed in range(5)]
    assert all(result == results[0] for result in results)


@pytest.mark.parametrize("ground", [0, 255])
def test_a_shared_outline_joins_nothing(ground):
    rows, cols = np.indices((200, 240)) - np.array([100, 120])[:, None, None]
    star = np.hypot(rows, cols) < 70 + 25 * np.cos(7 * np.arctan2(rows, cols))
    cutouts = [np.where(star, picture(seed), np.uint8(ground)) for seed in range(6)]
    assert indices([saved(image, "JPEG", quality=85) for image in [*cutouts, cutouts[2][:, ::-1]]]) == [[2, 6]]


@pytest.mark.parametrize("side", [150, 90, 50])
def test_a_shared_backdrop_joins_nothing(side):
    images = [picture(99).copy() for _ in range(6)]
    for seed, image in enumerate(images):
        image[25 : 25 + side, 50 : 50 + side] = picture(seed)[:side, :side]
    assert indices([*images, saved(images[2], "JPEG", quality=70)]) == [[2, 6]]


def test_images_without_keypoints():
    black, dot, strip = np.zeros((50, 50), np.uint8), np.full((1, 1), 200, np.uint8), np.uint8([range(250)])
    assert indices([black, dot, strip, black.copy(), strip.T]) == [[0, 3]]
    assert indices([black, picture(0), picture(0)[20:]]) == [[1, 2]]
    assert indices([]) == indices([black]) == indices(picture(0)) == []


def test_folders_files_and_what_cannot_be_read(tmp_path):
    (tmp_path / "below").mkdir()
    (tmp_path / "a.png").write_bytes(saved(picture(0)))
    (tmp_path / "b.png").write_bytes(saved(picture(0))[:300])
    (tmp_path / "below" / "c.jpg").write_bytes(saved(picture(0)[20:], "JPEG"))
    file, ticks = io.BytesIO(saved(picture(0))), []
    sources = [b"no image", tmp_path, file, tmp_path / "missing.png"]
    found = pfdp.find_copies(iter(sources), progress=lambda: ticks.append(None))
    [group] = found
    assert (group.indices, found.total, len(ticks)) == ([1, 3, 4], 6, 6)
    assert list(map(str, group))[:2] == [str(tmp_path / "a.png"), str(tmp_path / "below" / "c.jpg")]
    assert group.sources[2] is file
    assert not file.closed
    assert list(found.unreadable) == [0, 2, 5]
    assert "b.png" in found.unreadable[2]
    assert indices(tmp_path) == [[0, 2]]
    assert len(pfdp.find_copies([b"no image", b"no image"]).unreadable) == 2


def test_real_cutouts_of_different_patients_stay_apart(data):
    eyes = pfdp.read_labelled(data / "eye_cutouts" / "labels.csv")
    images, patients = eyes.images[::3], eyes.groups[::3]
    mirrors = [saved(pfdp.read_image(image)[:, ::-1], "JPEG") for image in images[:5]]
    groups = indices([*images, *mirrors])
    assert [group[0] for group in groups if group[-1] >= len(images)] == [0, 1, 2, 3, 4]
    assert all(len({[*patients, *patients][index] for index in group}) == 1 for group in groups)
