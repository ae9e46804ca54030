"""gpufn's functions for DataFrames. The gpufn jar must be on the Spark driver or Connect server.

As in `pyspark.sql.functions`, a string given for a column is that column's name.
"""

from gpufn._functions import (
    approx_topk,
    approx_topk_size,
    in_static_lut,
    one_cold,
    one_hot,
    one_hot_labels,
    one_hot_matmul,
    one_hot_scatter_add,
    prefix_scan,
    sample_range,
    sample_rows,
    shuffle_index,
    shuffle_sample,
    static_lut_get,
)
from gpufn._session import register

__all__ = [
    "approx_topk",
    "approx_topk_size",
    "in_static_lut",
    "one_cold",
    "one_hot",
    "one_hot_labels",
    "one_hot_matmul",
    "one_hot_scatter_add",
    "prefix_scan",
    "register",
    "sample_range",
    "sample_rows",
    "shuffle_index",
    "shuffle_sample",
    "static_lut_get",
]
