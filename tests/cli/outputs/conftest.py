import pytest
from PIL import Image

from pfdp.cli.synthetic import draw_throat


@pytest.fixture(autouse=True)
def photos(tmp_path):
    for number, label in enumerate(["normal", "pharyngitis"] * 2):
        (tmp_path / "photos" / label).mkdir(parents=True, exist_ok=True)
        Image.fromarray(draw_throat(number % 2, number)).save(tmp_path / f"photos/{label}/{number}.jpg")
