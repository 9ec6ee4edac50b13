import json

import numpy as np
import pyarrow.parquet
import pytest

from tests.clips import table
from tracker import Landmarker
from tracker.media.frame import ArrayFrame
from tracker.pipeline.loop import run
from tracker.tables.reader import read_csv
from tracker.tables.schema import face_of
from tracker.tables.writers import CsvWriter, JsonLinesWriter, ParquetWriter


def test_every_table_holds_the_3d_points(portrait, tmp_path):
    (face,) = Landmarker().detect(portrait)
    csv, parquet, jsonl = (tmp_path / f"a.{ending}" for ending in ("csv", "parquet", "jsonl"))
    writers = [CsvWriter(csv), ParquetWriter(parquet), JsonLinesWriter(jsonl, "a")]
    run([(ArrayFrame(0, 0.0, portrait), [face])], writers)

    rows = table(csv)[0], pyarrow.parquet.read_table(parquet).to_pylist()[0]
    stored = [[[float(row[f"{axis}_{n}"]) for axis in "XYZ"] for n in range(68)] for row in rows]
    stored.append(json.loads(jsonl.read_text())["faces"][0]["points_3d"])
    stored.append(face_of(read_csv(csv)[0][0]).points_3d)
    for points in stored:
        assert np.array(points) == pytest.approx(face.points_3d, abs=0.01)
