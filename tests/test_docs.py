"""The manual's Python examples run, on synthetic pictures."""

import re
from pathlib import Path

import pytest
from PIL import Image

import pfdp
from pfdp.cli.synthetic import draw_throat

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
    for name, pixels in {"throat.jpg": image, "photos/a.jpg": image, "patches/1.png": patch}.items():
        Path(name).parent.mkdir(exist_ok=True)
        Image.fromarray(pixels).save(name)
    names = {"pfdp": pfdp, "image": image, "gray": image[..., 1].copy(), "patches": [patch], "source": "throat.jpg"}
    exec(EXAMPLES[page], names)
    if page == "kaze.md":
        assert names["homography"][:2, 2] == pytest.approx([-10, -20], abs=0.5)
