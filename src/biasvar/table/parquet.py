"""The rows of a Parquet file, through the optional pyarrow."""

from collections.abc import Iterator
from importlib.util import find_spec

from biasvar._errors import InputError
from biasvar.table.source import Row, Source

BATCH_ROWS = 2000


def open_parquet(name: str, data: bytes) -> Source:
    """The column names as line 1, and then the rows, a batch at a time."""
    if not find_spec("pyarrow"):
        raise InputError(
            f"Reading the Parquet in {name} needs pyarrow, which the parquet extra installs: "
            "pip install pyarrow."
        )
    import pyarrow as pa
    from pyarrow.parquet import ParquetFile

    categorical: list[str] = []

    def rows() -> Iterator[Row]:
        try:
            file, line = ParquetFile(pa.BufferReader(data)), 1
            schema = file.schema_arrow
            categorical.extend(field.name for field in schema if pa.types.is_dictionary(field.type))
            yield Row(line, schema.names)
            for batch in file.iter_batches(BATCH_ROWS, use_threads=False):
                for cells in zip(*(column.to_pylist() for column in batch.columns), strict=True):
                    yield Row(line := line + 1, cells)
        except (pa.ArrowException, OSError) as error:
            raise InputError(f"Cannot read {name} as Parquet ({error}).") from error

    return Source(rows(), "Parquet", "point", bare=True, categorical=categorical)
