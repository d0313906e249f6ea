"""What the table reader does for curves and samples alike."""

import io

import pytest

from bkcore.errors import InputError
from bkcore.files import table
from bkcore.files.limits import UPLOAD

ROWS = "a,b,c\n" + "1.5,2.5,3.5\n" * 5


def read(text):
    return table.read_table(io.BytesIO(text.encode()), UPLOAD)


@pytest.mark.parametrize("cells", [9, 300], ids=["ends a block", "one block"])
@pytest.mark.parametrize("delimiter", ", ")
def test_only_a_short_last_line_is_called_cut_short(monkeypatch, cells, delimiter):
    monkeypatch.setattr(table, "_BLOCK_CELLS", cells)
    cut = (ROWS + "1.5,2.").replace(",", delimiter)
    with pytest.raises(InputError, match=r"Line 7 has 2 cells.*cut short") as refusal:
        read(cut)
    assert not isinstance(refusal.value, table.RaggedRows)
    with pytest.raises(table.RaggedRows, match="Line 7 has 2 cells"):
        read(cut + "\n1,2,3".replace(",", delimiter))


def test_rows_keep_their_lines_after_a_quoted_line_break():
    found = read('"a\nb",note\n1,"x\n\ny"\n2,"z"\n3,"p\nq"\n')
    assert found.names == ("a b", "note")
    assert (found.values[:, 0].tolist(), found.lines.tolist()) == ([1, 2, 3], [3, 6, 7])


def test_a_short_row_of_0_and_1_is_no_header():
    with pytest.raises(InputError, match="Line 1 has 2 cells"):
        read("0,1\n1,2,3\n1,2,3\n")


def test_ditto_marks_never_swallow_a_row():
    with pytest.raises(InputError, match="Line 3 has a quotation mark"):
        read('a,note\n1,x\n2,"\n3,"\n4,y\n')
