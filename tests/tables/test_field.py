import json
from types import SimpleNamespace

import numpy as np
import pytest

from tracker.tables.field import Field, MappingField
from tracker.tables.tracks import Tracks


@pytest.mark.parametrize(
    ("order", "columns"), [("C", "x0 y0 x1 y1 x2 y2"), ("F", "x0 x1 x2 y0 y1 y2")]
)
def test_an_array_keeps_its_shape_in_json_and_on_the_way_back(order, columns):
    field = Field("a.b", [[f"x{n}", f"y{n}"] for n in range(3)], order=order)
    value = np.array([[0, 10], [1, 11], [2, 12]], np.float32)
    face = SimpleNamespace(a=SimpleNamespace(b=value))
    cells = field.cells(face)
    assert (field.name, field.columns) == ("a_b", columns.split())
    assert list(cells) == [int(name[1]) + 10 * (name[0] == "y") for name in field.columns]
    assert json.loads(field.json_template() % tuple(field.json_cells(face))) == value.tolist()
    assert np.array_equal(field.value(np.array(cells)), value)
    assert np.array_equal(field.stacked(np.array([cells, np.negative(cells)])), [value, -value])


def test_a_mapping_may_lack_names():
    field = MappingField("shapes", ["smile", "blink"])
    cells = np.array([field.cells(SimpleNamespace(shapes=s)) for s in ({"blink": 0.5}, {})])
    assert [dict(field.value(row)) for row in cells] == [{"blink": 0.5}, {}]
    tracks = Tracks(id=np.array([4, 7]), shapes=field.stacked(cells))
    assert tracks.of(4).shapes["blink"].tolist() == [0.5]
