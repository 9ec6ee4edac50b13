"""Which of a landmark model's points the details may move.

The nets place eyes and lips as 300-W's labellers did. A user's model may have learnt another way,
or their faces better, so `lear train` tries both and records the answer in the model's file.
"""

import filecmp
from collections.abc import Collection
from os import PathLike

from tracker.errors import ModelError
from tracker.markup import INNER_LIPS, LEFT_EYE, OUTER_LIPS, RIGHT_EYE
from tracker.model_file import locate, read_model_file
from tracker.shipped import LANDMARK_MODELS

PARTS = {"eyes": [*RIGHT_EYE, *LEFT_EYE], "lips": [*OUTER_LIPS, *INNER_LIPS]}
SETTING = "refined"


def refined_parts(model: str | PathLike[str]) -> Collection[str]:
    """Those of `PARTS` that the details place anew for a model's name or file."""
    if model in LANDMARK_MODELS:
        return PARTS
    path = locate(model)
    file = read_model_file(path)
    if SETTING in file.settings:
        if not isinstance(parts := file.settings[SETTING], list):
            raise ModelError(f"{path}: its setting {SETTING!r} is not a list")
        return parts
    # Before 0.3.0 nothing was recorded, and any net but the shipped one may have been fine-tuned.
    default = locate("default")
    is_default = default.exists() and filecmp.cmp(path, default, shallow=False)
    return PARTS if is_default or file.method != "learned" else ()
