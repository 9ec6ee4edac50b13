"""The model file: a zip of plain arrays with a versioned header. Reading one runs no code."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any, Self

import numpy as np

from tracker.atomic import atomic_write
from tracker.errors import ModelError
from tracker.shipped import LANDMARK_MODELS

FORMAT = 1
MOST_BYTES = 1 << 30
# The start of the names of a net's float weights, which only training reads.
FLOAT_PREFIX = "float."


@dataclass(frozen=True)
class ModelFile:
    """A model as stored: which method runs it, its settings, and its arrays."""

    method: str
    settings: Mapping[str, Any]
    arrays: Mapping[str, np.ndarray]

    def array(self, name: str, dtype: type, *shape: int | None) -> np.ndarray:
        """The array `name` as `dtype`, checked, because kernels trust it. None is any length."""
        if name not in self.arrays:
            raise ModelError(f"it has no array {name!r}")
        found = self.arrays[name]
        fits = found.ndim == len(shape) and all(
            wanted in (None, length) for wanted, length in zip(shape, found.shape, strict=True)
        )
        if not fits or found.size == 0 or found.dtype.kind not in "biuf":
            raise ModelError(f"its array {name!r} is {found.dtype} {found.shape}")
        with np.errstate(all="ignore"):
            converted: np.ndarray = np.ascontiguousarray(found, dtype)
        if converted.dtype.kind == "f" and not np.isfinite(converted).all():
            raise ModelError(f"its array {name!r} holds values that are not finite")
        return converted

    def with_arrays(self, arrays: Mapping[str, np.ndarray]) -> Self:
        """A copy with `arrays` added, or replaced."""
        return replace(self, arrays={**self.arrays, **arrays})

    def check_graphs(self) -> None:
        """Refuse weights that are not finite in the nets: the arrays with `graph` in their name."""
        from tracker.graph_weights import float_weights

        for name in (name for name in self.arrays if "graph" in name):
            if not all(np.isfinite(w).all() for w in float_weights(self.arrays[name].tobytes())):
                raise ModelError(f"its net {name!r} holds weights that are not finite")

    def write(self, path: Path) -> None:
        header = {"format": FORMAT, "method": self.method, "settings": self.settings}
        stored: dict[str, Any] = {
            "header": np.frombuffer(json.dumps(header).encode(), np.uint8),
            **self.arrays,
        }
        with atomic_write(path) as unfinished, unfinished.open("wb") as file:
            np.savez_compressed(file, **stored)


def shipped_file(name: str) -> Path:
    """A file of `models/`: inside the package in a wheel, beside it in a checkout."""
    packed = Path(__file__).parent / "models"
    return (packed if packed.is_dir() else packed.parent.parent / "models") / name


def locate(model: str | PathLike[str]) -> Path:
    """The file of a shipped model's name, or of a path."""
    if not isinstance(model, str | PathLike):
        raise ModelError(f"the model must be a name or a path, not {model!r}")
    return shipped_file(f"{model}.npz") if model in LANDMARK_MODELS else Path(model)


def read_model_file(path: Path, whole: bool = False) -> ModelFile:
    """Unless `whole`, the float weights are left out: unpacking them would slow the start."""
    try:
        file = _unpack(path, whole)
        # The tests check the shipped nets, which spares every start-up the import of a parser.
        if path != shipped_file(path.name):
            file.check_graphs()
    except ModelError as error:
        raise ModelError(f"{path}: {error}") from None
    except FileNotFoundError:
        raise ModelError(
            f"{path}: no such model file; the shipped ones are {', '.join(LANDMARK_MODELS)}"
        ) from None
    except (PermissionError, IsADirectoryError) as error:
        raise ModelError(f"{path}: {error.strerror}") from error
    except Exception as error:  # zip, zlib, NumPy and JSON each have their own
        raise ModelError(f"{path}: not a model file, or a damaged one") from error
    return file


def _unpack(path: Path, whole: bool) -> ModelFile:
    with path.open("rb") as file, np.load(file, allow_pickle=False) as stored:
        if sum(member.file_size for member in stored.zip.infolist()) > MOST_BYTES:
            raise ModelError(f"it unpacks to more than {MOST_BYTES >> 30} GB")
        header = json.loads(stored["header"].tobytes())
        if (version := int(header["format"])) > FORMAT:
            raise ModelError(
                f"model format {version} is newer than this release reads ({FORMAT}); "
                "upgrade lear-tracker"
            )
        names = [name for name in stored.files if whole or not name.startswith(FLOAT_PREFIX)]
        arrays = {name: np.asarray(stored[name]) for name in names if name != "header"}
        return ModelFile(str(header["method"]), dict(header["settings"]), arrays)
