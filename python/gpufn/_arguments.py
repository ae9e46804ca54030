"""Turns Python values into the arguments of a SQL call, through PySpark's public API only."""

from collections.abc import Collection, Mapping
from typing import Any

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

ColumnOrName = Column | str
#: A subquery, a constant column, or Python values.
Values = DataFrame | Column | Collection[Any]


def call(function: str, *positional: Column, **named: Column | None) -> Column:
    """Calls a SQL function. Options that are None are left out."""
    # gpufn reads a struct whose one field is called "name =>" as a named argument.
    options = [
        F.named_struct(F.lit(f"{name} =>"), value)
        for name, value in named.items()
        if value is not None
    ]
    return F.call_function(function, *positional, *options)


def column(value: ColumnOrName | float) -> Column:
    """A column, the column with this name, or a number."""
    return F.col(value) if isinstance(value, str) else F.lit(value)


def optional_column(value: ColumnOrName | float | None) -> Column | None:
    return None if value is None else column(value)


def optional_literal(value: str | float | None) -> Column | None:
    return None if value is None else F.lit(value)


def values(argument: str, given: Values) -> Column:
    """A DataFrame as a subquery, a mapping as a map, and another collection as an array."""
    if isinstance(given, DataFrame):
        return given.scalar()
    if isinstance(given, str):
        raise TypeError(f"{argument} must be a DataFrame, a Column or a collection, not {given!r}")
    return _constant(given)


def _constant(value: Any) -> Column:
    if isinstance(value, Mapping):
        return F.create_map(*(_constant(item) for pair in value.items() for item in pair))
    if isinstance(value, Collection) and not isinstance(value, str | bytes | bytearray | Column):
        return F.array(*map(_constant, value))
    return F.lit(value)
