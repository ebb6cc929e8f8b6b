import re

from PIL import Image

from tests.conftest import SHARED
from tests.program import facelatch


def test_the_demo_opens_for_residents_only_and_leaves_a_picture(tmp_path):
    folder = SHARED / "models"
    result = facelatch("demo", "--models", folder, cwd=tmp_path)
    assert result.returncode == 0, result.stderr
    assert ("Using dlib's" in result.stdout) != folder.is_dir()
    assert "Liveness is off" in result.stdout
    assert len(re.findall(r"(s\d+), a resident +open for \1 .*relay on", result.stdout)) == 3
    assert len(re.findall(r"a resident +locked again, relay off", result.stdout)) == 3
    assert len(re.findall(r"a stranger +denied: no match.*relay off", result.stdout)) == 3
    assert result.stdout.count("relay on") == 3
    assert [file.name for file in tmp_path.iterdir()] == ["demo.png"]
    with Image.open(tmp_path / "demo.png") as picture:
        assert picture.width > 1000
