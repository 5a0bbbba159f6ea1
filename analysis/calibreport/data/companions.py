"""The other files that are read with a data file. The cache must know them too, so this imports no reader."""

from collections.abc import Iterable
from pathlib import Path


def companions_of(path: Path, columns: Iterable[str]) -> list[Path]:
    """The catalogue of value labels beside SAS data, or the arrays that `columns` name beside a lone array."""
    if path.suffix.lower() in (".sas7bdat", ".xpt"):
        catalogues = (path.with_suffix(".sas7bcat"), path.with_name("formats.sas7bcat"))
        return [catalogue for catalogue in catalogues if catalogue.is_file()][:1]
    if path.suffix.lower() != ".npy":
        return []
    names = {name.removesuffix(".npy") for name in columns}
    return sorted(file for file in path.parent.glob("*.npy") if file.stem in names and file.name != path.name)
