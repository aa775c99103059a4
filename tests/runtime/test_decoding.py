import pytest

from fadewell import InvalidInputError
from fadewell.runtime.decoding import decode

WESTERN = [
    "Café",
    "Não há açúcar, é ótimo",
    "Crème brûlée à l'été",
    "£5, ½ off, 20°C",
    "“Only 5 €”",
]
UNICODE = [*WESTERN, "1 ≤ i ≤ |V|", "Total(μs)\tTime%", "😀 !!! ╔══╗", "charset=windows-1252 é"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
@pytest.mark.parametrize("text", ["", "plain", *UNICODE])
def test_unicode_is_never_taken_for_anything_else(text, encoding):
    assert decode(text.encode(encoding)) == (text, encoding)


@pytest.mark.parametrize("text", WESTERN)
def test_a_spreadsheets_windows_1252_is_read(text):
    assert decode(text.encode("cp1252")) == (text, "cp1252")


@pytest.mark.parametrize(
    "data",
    [
        "Мой телефон сломался".encode("cp1251"),
        "東京に住んでいます".encode("shift_jis"),
        "no mark".encode("utf-16-le"),
        b"\x89PNG\0\0\1",
    ],
)
def test_anything_else_is_refused_by_name(data):
    with pytest.raises(InvalidInputError, match=r"^a\.txt is .* unknown encoding"):
        decode(data, "a.txt")
