"""The manual's Python examples run, on synthetic pictures."""

import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import pfdp
from pfdp.cli.synthetic import draw_throat
from tests import drawings

ROOT = Path(__file__).parents[1]
EXAMPLES = {
    page.name: code
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
    if (code := "".join(re.findall(r"```python\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)))
}


@pytest.mark.parametrize("page", EXAMPLES)
def test_examples(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    image = draw_throat(True, seed=0)
    patch = image[116:124, 66:74]
    files = {"throat.jpg": image, "photos/a.jpg": image, "patches/1.png": patch}
    scene = drawings.scene(seed=0)
    files |= {"first.jpg": scene, "second.jpg": scene[20:, 30:], "photos/b.jpg": image[:, ::-1]}
    files["tongue.jpg"], (files["eye.jpg"], files["mask.png"]) = (
        drawings.tongue("normal", 3)[0],
        drawings.eye("normal", 3),
    )
    files["cut-out.png"] = files["eye.jpg"] * (files["mask.png"] > 0)[..., None]
    shutil.copy(ROOT / "tests/models/fixtures/v1-influenza.pfdp", "flu.pfdp")
    for name, pixels in files.items():
        Path(name).parent.mkdir(exist_ok=True)
        Image.fromarray(pixels).save(name)
    names = {"pfdp": pfdp, "image": image, "gray": image[..., 1].copy(), "patches": [patch], "source": "throat.jpg"}
    for seed in range(12):
        place = Path("labelled", ["normal", "pharyngitis"][seed % 2])
        place.mkdir(parents=True, exist_ok=True)
        Image.fromarray(draw_throat(seed % 2, seed)).save(place / f"{seed}.png")
    names["frames"] = [image]
    exec(EXAMPLES[page], names)
    if page == "influenza.md":
        assert names["result"].problem is None
    if page == "kaze.md":
        assert names["homography"][:2, 2] == pytest.approx([-10, -20], abs=0.5)
    if page == "pairs.md":
        assert (names["x"] / names["w"], names["y"] / names["w"]) == pytest.approx((90, 60), abs=0.5)
        assert len(names["steady"]) == 1
        assert np.median(names["here"] - names["there"], axis=0) == pytest.approx([30, 20], abs=0.5)
    if page == "patches.md":
        assert names["place"].box == names["round_place"].box == (100, 200, 148, 264)
        assert names["track"] == [(100, 200, 148, 264), (90, 170, 138, 234)]
    if page == "copies.md":
        assert ([len(group) for group in names["groups"]], names["group"].indices) == ([2], [0, 2])
    if page == "matching.md":
        assert names["largest"].area >= 20
    if page == "embedding.md":
        assert names["counts"].tolist() == pfdp.count_matches(image, names["templates"]).tolist() != [0]
        assert (names["codes"] == pfdp.lbp(names["gray"], square=True)).all()


def test_every_link_leads_somewhere():
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]:
        for target, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", page.read_text(encoding="utf-8")):
            linked = page.parent / target if target else page
            assert linked.exists(), (page.name, target)
            titles = re.findall(r"^#+ (.*)", linked.read_text(encoding="utf-8"), re.M) if anchor else [""]
            assert anchor in [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles], page.name
