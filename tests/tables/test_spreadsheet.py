from hypothesis import example, given
from hypothesis import strategies as st

from tracker.tables.spreadsheet import cell_text, text_cell


@given(st.text("=+-@'; a", max_size=8).map(str.strip))
@example("a;=1")
@example("'=1")
def test_text_is_no_formula_and_reads_back(text):
    cell = text_cell(text)
    assert not any(part.lstrip().startswith(tuple("=+-@")) for part in cell.split(";"))
    assert cell_text(cell) == text
