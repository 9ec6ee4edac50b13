"""The registry of `models/`. Each name here is a file `models/NAME.npz`."""

LANDMARK_MODELS = ("default", "lgbp", "ferns")
"""What `model=` and `--model` take by name."""
MODEL_HELP = f"{', '.join(LANDMARK_MODELS)}, or a model file."

OTHER_MODELS = ("eyes", "expression", "detector", "head", "signature")
"""What the tracker loads besides its landmark model."""
