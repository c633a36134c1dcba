import numpy as np
import pytest

import pfdp
from pfdp.learn import near_copy_groups
from tests.io.images.scenes import saved


def texture(seed):
    noise = np.random.default_rng(seed).normal(0, 400, (200, 200))
    return np.uint8(np.clip(128 + pfdp.gaussian(noise, 3), 0, 255))


def test_crops_mirrors_and_recompressed_copies():
    first, second = texture(0), texture(1)
    images = [first, second, first[30:, :170], second[:, ::-1], saved(first, "JPEG", quality=60), texture(2)]
    assert near_copy_groups(iter(images)).tolist() == [0, 1, 0, 1, 0, 2]
    assert near_copy_groups(images, list("abcdeb")).tolist() == [0, 1, 0, 1, 0, 1]


def test_images_without_keypoints_and_no_images():
    black, white = np.zeros((9, 9), np.uint8), np.full((9, 9), 255, np.uint8)
    assert near_copy_groups([black, white, black]).tolist() == [0, 1, 0]
    assert near_copy_groups([]).tolist() == []


def test_a_folder_or_one_image_is_not_taken_apart(tmp_path):
    for folder in (tmp_path, str(tmp_path)):
        with pytest.raises(ValueError, match=r"not the folder .*read_labelled"):
            near_copy_groups(folder)
    for image in ("a.png", saved(texture(0)), texture(0)):
        with pytest.raises(ValueError, match="put a single one in a list"):
            near_copy_groups(image)


@pytest.mark.parametrize("groups", ["ab", ["a"], ["a", "b", "c"]])
def test_groups_need_one_entry_for_each_image(groups):
    with pytest.raises(ValueError, match="one entry for each of the 2 images"):
        near_copy_groups([texture(0), texture(1)], groups)
