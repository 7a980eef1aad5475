import zipfile

import pytest

from workbench.errors import InputError
from workbench.store.bundles import open_sealed

ENTRY, END = b"PK\x01\x02", b"PK\x05\x06"


@pytest.mark.parametrize(
    ("record", "offset"), [(ENTRY, 6), (ENTRY, 46), (END, 16)], ids=["version", "name", "start of the directory"]
)
def test_a_damaged_directory_is_refused_in_words(tmp_path, record, offset):
    path = tmp_path / "run.zip"
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("é", "text")
    data = bytearray(path.read_bytes())
    data[data.index(record) + offset] = 0xFF
    path.write_bytes(data)
    with pytest.raises(InputError, match=r"not a whole zip|damaged header"), open_sealed(path):
        pass
