"""The models, the templates, and the modules behind the public names, which load lazily."""

from PyInstaller.utils.hooks import collect_data_files

import tracker
from tracker.model_file import shipped_file

hiddenimports = [
    getattr(getattr(tracker, name), "__module__", "tracker.version") for name in dir(tracker)
]
datas = collect_data_files("tracker", excludes=["**/__pycache__"])
datas.append((str(shipped_file("*.npz")), "tracker/models"))  # an editable install's lie outside it
