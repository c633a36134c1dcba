import pytest

import pfdp
from tests.layouts import drawings, names_in, photos, table

CASES = [(label, number) for label in ("ill", "normal") for number in (1, 2)]


def filled(pattern):
    return [pattern.format(label=label, number=number) for label, number in CASES]


@pytest.mark.parametrize(
    ("image", "mask"),
    [
        ("{label}/{number}.png", "{label}/{number}_mask.png"),
        ("{label}/{label} ({number}).png", "{label}/{label} ({number})_mask.png"),
        ("{label}/img_{number}.png", "{label}/mask_{number}.png"),
        ("{label}/{number}.jpg", "{label}/{number}-seg.jpg"),
        ("{label}/{number}.jpg", "{label}/masks/{number}.png"),
        ("{label}/{number}.jpg", "{label}/{number}.png"),
        ("{label}/{label}{number}/image.jpg", "{label}/{label}{number}/mask.png"),
        ("{label}/{label}{number}/{number}.jpg", "{label}/{label}{number}/Mask.png"),
        ("{label}/{label}{number}/photo.png", "{label}/{label}{number}/outline.png"),
        ("{label}/images/{number}.png", "{label}/masks/{number}.png"),
        ("{label}/scans/{number}.png", "{label}/Ground truth/{number}_outline.png"),
        ("images/{label}/{number}.png", "annotations/{label}/{number}.png"),
        ("{label}/{number}.png", "{label}_masks/{number}.png"),
        ("{label}/{label}{number}.png", "masks/{label}{number}.png"),
        ("train/{label}/{label}{number}.png", "outlines/all/{label}{number}.png"),
    ],
)
@pytest.mark.parametrize("level", [1, 255])
def test_masks_go_with_their_images(tmp_path, image, mask, level):
    photos(tmp_path, *filled(image))
    drawings(tmp_path, *filled(mask), level=level)
    data = pfdp.read_labelled(tmp_path)
    assert names_in(data, tmp_path) == list(zip(filled(image), filled(mask), strict=True))
    assert (data.labels, data.groups) == (["ill", "ill", "normal", "normal"], None)
    assert "masks go with 4 of the 4 images, by their names" in data.notes


@pytest.mark.parametrize(
    "names",
    [
        ["mask/1.png", "plain/1.png"],
        ["with_masks/1.png", "without/1.png"],
        ["ill/1.jpg", "ill/1.png", "normal/1.jpg", "normal/1.png"],
        ["ill/p1/left.png", "ill/p1/right.png", "normal/p2/left.png", "normal/p2/right.png"],
        ["ill/1.png", "ill/1_left.png", "normal/1.png", "normal/1_left.png"],
    ],
)
def test_photos_are_no_masks(tmp_path, names):
    photos(tmp_path, *names)
    assert names_in(pfdp.read_labelled(tmp_path), tmp_path) == names


def test_a_data_set_of_drawings_has_no_masks(tmp_path):
    drawings(tmp_path, *filled("{label}/{number}.png"))
    assert len(pfdp.read_labelled(tmp_path).images) == 4


def test_a_stray_mask_takes_no_image_of_another_class(tmp_path):
    photos(tmp_path, "ill/1.png", "normal/2.png")
    drawings(tmp_path, "ill/masks/1.png", "ill/masks/2.png")
    data = pfdp.read_labelled(tmp_path)
    assert names_in(data, tmp_path) == [("ill/1.png", "ill/masks/1.png"), "normal/2.png"]
    assert data.notes[1].startswith("1 of the masks are left out")


def test_of_numbered_masks_the_first_is_used(tmp_path):
    photos(tmp_path, "ill/1.png", "normal/2.png")
    drawings(tmp_path, "ill/1_mask.png", "ill/1_mask_1.png")
    assert names_in(pfdp.read_labelled(tmp_path), tmp_path) == [("ill/1.png", "ill/1_mask.png"), "normal/2.png"]


def test_of_several_kinds_of_mask_none_is_used(tmp_path):
    images = filled("{label}/images/{number}.png")
    photos(tmp_path, *images)
    drawings(tmp_path, *filled("{label}/lung masks/{number}.png"), *filled("{label}/infection masks/{number}.png"))
    data = pfdp.read_labelled(tmp_path)
    assert names_in(data, tmp_path) == images
    assert data.notes[0].startswith("8 masks of several kinds are left out")


def test_a_folder_with_a_table_and_no_classes(tmp_path, monkeypatch):
    photos(tmp_path, "images/1.png", "images/2.png")
    drawings(tmp_path, "masks/1.png", "masks/2.png")
    table(tmp_path, "path,label", "1,ill", "2,normal", name="labels.csv")
    monkeypatch.chdir(tmp_path)
    pairs = [("images/1.png", "masks/1.png"), ("images/2.png", "masks/2.png")]
    assert names_in(pfdp.read_labelled("."), tmp_path) == pairs
    named = table(tmp_path, "image_file,mask_file,label", "1.png,1.png,ill", "2.png,2.png,normal")
    assert names_in(pfdp.read_labelled(named), tmp_path) == pairs


def test_a_folders_one_mask_goes_with_none_of_its_several_images(tmp_path):
    photos(tmp_path, "ill/p1/1.png", "ill/p1/2.png", "normal/p2/3.png")
    drawings(tmp_path, "ill/p1/mask.png", "normal/p2/mask.png")
    data = pfdp.read_labelled(tmp_path)
    assert names_in(data, tmp_path) == ["ill/p1/1.png", "ill/p1/2.png", ("normal/p2/3.png", "normal/p2/mask.png")]
    assert data.notes[1].startswith("1 of the masks are left out")
