"""Parquet, through pyarrow."""

from typing import Any

import numpy as np
import pandas as pd

from .source import need, opening
from .table import NewColumns, Table

SUFFIXES = (".parquet", ".pq")


class ParquetTable(Table):
    def __init__(self, content: bytes) -> None:
        arrow, parquet = need("pyarrow", "parquet"), need("pyarrow.parquet", "parquet")
        with opening("Parquet"):
            self._stored = parquet.ParquetFile(arrow.BufferReader(content)).read()
            frame = self._stored.to_pandas(types_mapper=pd.ArrowDtype)
        is_plain = isinstance(frame.index, pd.RangeIndex) and frame.index.name is None
        levels = [] if is_plain else [frame.index.get_level_values(i) for i in range(frame.index.nlevels)]
        self._exact = [level.array for level in levels] + [column.array for _, column in frame.items()]
        names = [str(level.name or "") for level in levels] + list(map(str, frame.columns))
        super().__init__(names, [], ids=set(range(len(levels))), decimal=".")
        for j, column in enumerate(self._exact):
            kind = getattr(column.dtype, "pyarrow_dtype", arrow.null())
            if arrow.types.is_dictionary(kind):
                self._exact[j] = column = column.astype(pd.ArrowDtype(kind.value_type))
            if column.dtype.kind in "iu" and not column.isna().any():
                self.columns.append(column.to_numpy(f"{column.dtype.kind}8"))
            elif column.dtype.kind in "iuf" or arrow.types.is_decimal(kind):
                self.columns.append(column.to_numpy(np.float64, na_value=np.nan))
            else:
                self.texts.add(j)
                if arrow.types.is_nested(kind):
                    self._exact[j] = np.array([x if x is pd.NA else str(x) for x in column], dtype=object)
                self.columns.append(self._exact[j])

    def written(self, j: int) -> Any:
        return self._exact[j]

    def typed(self, j: int) -> Any:
        return self._exact[j]

    def extended(self, new: NewColumns, suffix: str) -> bytes | None:
        if suffix not in SUFFIXES:
            return None
        stored = self._stored
        for name, column in new.items():
            stored = stored.append_column(name, need("pyarrow", "parquet").array(column))
        return _bytes(stored)


def parquet_bytes(frame: pd.DataFrame) -> bytes:
    arrow = need("pyarrow", "parquet")
    columns = []
    for _, column in frame.items():
        try:
            columns.append(arrow.array(column, from_pandas=True))
        except (arrow.ArrowException, OverflowError):  # a column has one type, and text holds any cell
            columns.append(arrow.array(column.map(str, na_action="ignore"), from_pandas=True))
    return _bytes(arrow.table(columns, names=list(frame.columns)))


def _bytes(table: Any) -> bytes:
    sink = need("pyarrow", "parquet").BufferOutputStream()
    need("pyarrow.parquet", "parquet").write_table(table, sink)
    return sink.getvalue().to_pybytes()
