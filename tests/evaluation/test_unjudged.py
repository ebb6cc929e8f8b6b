from PIL import Image

from tests.program import facelatch, lay_out


def test_strangers_without_a_face_confirm_nothing(tmp_path, orl, models):
    photos = lay_out(tmp_path, {"ann": orl[0]})
    for shade in range(60):
        (photos / str(shade)).mkdir()
        Image.new("L", (64, 64), 100 + shade).save(photos / str(shade) / "blank.png")
    options = "--models", models, "--draws", "2", "--stranger-rate", "1/10"
    result = facelatch("evaluate", photos, *options)
    assert "untested: 120" in result.stdout
    assert "most strangers were never judged" in result.stdout
