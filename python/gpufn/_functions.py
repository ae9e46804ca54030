"""One function for each SQL form; docs/functions.md describes their results."""

from collections.abc import Sequence
from typing import Literal

from pyspark.sql import Column, DataFrame, SparkSession
from pyspark.sql import functions as F

from gpufn._arguments import (
    ColumnOrName,
    Values,
    call,
    column,
    optional_column,
    optional_literal,
    values,
)


def in_static_lut(key: ColumnOrName, members: Values) -> Column:
    """Whether the key is a member, with the NULL logic of IN. Give a large set as a DataFrame."""
    return call("in_static_lut", column(key), values("members", members))


def static_lut_get(key: ColumnOrName, pairs: Values) -> Column:
    """The key's value in a dict or a DataFrame of two columns, or NULL."""
    return call("static_lut_get", column(key), values("pairs", pairs))


def one_hot(
    x: ColumnOrName,
    classes: int | Values,
    *,
    unknown: Literal["error", "zeros", "extra"] | None = None,
    format: Literal["array", "vector", "index"] | None = None,
) -> Column:
    """Encodes x by a depth, a list of labels, or a DataFrame of labels or of one array."""
    return call(
        "one_hot",
        column(x),
        F.lit(classes) if isinstance(classes, int) else values("classes", classes),
        unknown=optional_literal(unknown),
        format=optional_literal(format),
    )


def one_cold(scores: ColumnOrName, labels: Values | None = None) -> Column:
    """The position, or the label, of the first largest score; NULL where nothing is hot."""
    given = None if labels is None else values("labels", labels)
    return call("one_cold", column(scores), labels=given)


def one_hot_labels(x: ColumnOrName) -> Column:
    """An aggregate: the distinct non-NULL values, ascending."""
    return call("one_hot_labels", column(x))


def one_hot_matmul(index: ColumnOrName, weights: Values) -> Column:
    """Row `index` of a matrix, or its vector in a DataFrame of (index, vector)."""
    return call("one_hot_matmul", column(index), values("weights", weights))


def one_hot_scatter_add(index: ColumnOrName, vector: ColumnOrName, depth: int) -> Column:
    """An aggregate: for each index below depth, the sum of its vectors."""
    return call("one_hot_scatter_add", column(index), column(vector), F.lit(depth))


def prefix_scan(
    x: ColumnOrName,
    op: Literal["sum", "product", "min", "max", "fill"] | None = None,
    *,
    weight: ColumnOrName | float | None = None,
    initial: ColumnOrName | float | None = None,
    reset: ColumnOrName | None = None,
    floor: ColumnOrName | float | None = None,
    cap: ColumnOrName | float | None = None,
    exclusive: bool | None = None,
    reverse: bool | None = None,
) -> Column:
    """The running values of an array or, with `.over(window)`, of a column."""
    return call(
        "prefix_scan",
        column(x),
        op=optional_literal(op),
        weight=optional_column(weight),
        initial=optional_column(initial),
        reset=optional_column(reset),
        floor=optional_column(floor),
        cap=optional_column(cap),
        exclusive=optional_literal(exclusive),
        reverse=optional_literal(reverse),
    )


def shuffle_sample(
    population: ColumnOrName | int,
    k: int,
    seed: ColumnOrName | int | None = None,
    *,
    key: ColumnOrName | None = None,
    exclude: ColumnOrName | None = None,
) -> Column:
    """k distinct values below an integer, or k elements of an array, in random order."""
    return call(
        "shuffle_sample",
        column(population),
        F.lit(k),
        seed=optional_column(seed),
        key=optional_column(key),
        exclude=optional_column(exclude),
    )


def shuffle_index(i: ColumnOrName, n: ColumnOrName | int, seed: ColumnOrName | int) -> Column:
    """The value at position i of the random order of 0..n-1 that the seed names."""
    return call("shuffle_index", column(i), column(n), column(seed))


def sample_range(spark: SparkSession, n: int, k: int, seed: int | None = None) -> DataFrame:
    """k distinct values of 0..n-1, as rows (pos, id)."""
    return spark.sql(f"SELECT * FROM shuffle_sample({n:d}, {k:d}{_seed(seed)})")


def sample_rows(
    rows: DataFrame,
    k: int,
    seed: int | None = None,
    *,
    key: str | Sequence[str] = (),
    per: str | Sequence[str] = (),
) -> DataFrame:
    """Exactly k random rows, or k of each group of `per`; all of them where there are fewer.

    With `key`, unique columns, a seed picks the same rows under any partitioning.
    """
    names = {
        option: columns if isinstance(columns, str) else ",".join(columns)
        for option, columns in {"key": key, "per": per}.items()
        if columns
    }
    options = "".join(f", {option} => :{option}" for option in names)
    sql = f"SELECT * FROM shuffle_sample(TABLE({{rows}}), {k:d}{_seed(seed)}{options})"
    return rows.sparkSession.sql(sql, args=names, rows=rows)


def _seed(seed: int | None) -> str:
    return "" if seed is None else f", {seed:d}"


def approx_topk(
    scores: ColumnOrName,
    k: int,
    *,
    payload: ColumnOrName | None = None,
    recall_target: float | None = None,
    largest: bool | None = None,
    aggregate_to_topk: bool | None = None,
) -> Column:
    """The k best scores of an array with their indices, or as an aggregate with a payload."""
    return call(
        "approx_topk",
        column(scores),
        F.lit(k),
        payload=optional_column(payload),
        recall_target=optional_literal(recall_target),
        largest=optional_literal(largest),
        aggregate_to_topk=optional_literal(aggregate_to_topk),
    )


def approx_topk_size(
    n: ColumnOrName | int,
    k: ColumnOrName | int,
    recall_target: ColumnOrName | float,
    *,
    rank: ColumnOrName | int | None = None,
    input_size_override: ColumnOrName | int | None = None,
) -> Column:
    """The number of bins that an approximate top k of n scores needs, by XLA's rule."""
    return call(
        "approx_topk_size",
        column(n),
        column(k),
        column(recall_target),
        rank=optional_column(rank),
        input_size_override=optional_column(input_size_override),
    )
