from pathlib import Path

import pytest

from tracker.shipped import LANDMARK_MODELS, OTHER_MODELS

ROOT = Path(__file__).parents[1]


@pytest.mark.parametrize("page", ["NOTICE", "models/README.md"])
def test_every_shipped_file_has_its_terms(page):
    text = (ROOT / page).read_text(encoding="utf-8")
    assert [name for name in (*LANDMARK_MODELS, *OTHER_MODELS) if f"{name}.npz" not in text] == []
