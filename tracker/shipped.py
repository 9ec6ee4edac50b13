"""The registry of `models/`. Each name here is a file `models/NAME.npz`."""

LANDMARK_MODELS = ("default", "lgbp", "ferns")
"""What `model=` and `--model` take by name."""
MODEL_HELP = f"{', '.join(LANDMARK_MODELS)}, or a model file."
NETS = ("default", "large")
"""The sizes of net that `lear train` makes and fine-tunes. Only `default` is shipped."""

OTHER_MODELS = ("eyes", "expression", "mouth", "detector", "head", "signature")
"""What the tracker loads besides its landmark model."""
TRAINING_MODELS = ("rehearsal",)
"""What only `lear train` loads."""
