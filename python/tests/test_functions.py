import numpy as np
import pytest
from pyspark.sql import Window
from pyspark.sql import functions as F

import gpufn


@pytest.fixture(scope="module")
def rows(spark):
    # In SQL, so that no Python worker starts: that needs a PySpark of the jars' own version.
    return spark.sql(
        "SELECT * FROM VALUES (0, 'oak', 4, array(1, 2, 3)), (1, 'ash', -9, array(3, 8, 8)),"
        ' (2, "it\'s", 3, array(0, 0, 0)) AS t(id, tree, x, xs)'
    )


def results(rows, column):
    return [row[1] for row in sorted(rows.select("id", column).collect())]


def test_lookups(spark, rows):
    assert results(rows, gpufn.in_static_lut("tree", {"it's", "oak"})) == [True, False, True]
    assert results(rows, gpufn.in_static_lut("id", [1, None])) == [None, True, None]
    assert results(rows, gpufn.in_static_lut("id", [])) == [False] * 3
    assert results(rows, gpufn.in_static_lut("x", spark.range(4))) == [False, False, True]
    assert results(rows, gpufn.static_lut_get("tree", {"ash": [1]})) == [None, [1], None]
    pairs = rows.select("id", "tree")
    assert results(rows, gpufn.static_lut_get(F.col("x") - 3, pairs)) == ["ash", None, "oak"]
    with pytest.raises(TypeError, match="members"):
        gpufn.in_static_lut("id", "xs")


def test_one_hot(rows):
    assert results(rows, gpufn.one_hot("id", 2, unknown="zeros")) == [[1, 0], [0, 1], [0, 0]]
    labels = rows.agg(gpufn.one_hot_labels("tree"))
    assert results(rows, gpufn.one_hot("tree", labels, format="index")) == [2, 0, 1]
    vectors = results(rows, gpufn.one_hot("tree", ["ash"], unknown="extra", format="vector"))
    assert [list(vector.toArray()) for vector in vectors] == [[0, 1], [1, 0], [0, 1]]
    assert results(rows, gpufn.one_cold("xs")) == [2, 1, None]
    assert results(rows, gpufn.one_cold("xs", labels)) == ["oak", "it's", None]


def test_embeddings(rows):
    weights = np.arange(6.0).reshape(3, 2)
    assert results(rows, gpufn.one_hot_matmul("id", weights)) == weights.tolist()
    by_index = gpufn.one_hot_matmul(2 - F.col("id"), rows.select("id", "xs"))
    assert results(rows, by_index) == [[0, 0, 0], [3, 8, 8], [1, 2, 3]]
    gradient = rows.agg(gpufn.one_hot_scatter_add(F.col("id") % 2, "xs", 2)).head()[0]
    assert gradient == [[1, 2, 3], [3, 8, 8]]


def test_scans(rows):
    assert results(rows, gpufn.prefix_scan("xs"))[0] == [1, 3, 6]
    assert results(rows, gpufn.prefix_scan("xs", "product", reverse=True))[0] == [6, 6, 3]
    decayed = gpufn.prefix_scan("xs", weight=0.5, initial="x", exclusive=True)
    assert results(rows, decayed)[0] == [4, 3, 3.5]
    by_id = Window.orderBy("id")
    assert results(rows, gpufn.prefix_scan("x", floor=0, cap=3).over(by_id)) == [3, 0, 3]
    assert results(rows, gpufn.prefix_scan("x", reset=F.col("id") == 2).over(by_id)) == [4, -5, 3]


def test_samples(spark, rows):
    assert results(rows, gpufn.shuffle_sample(1000, 3, 42, key=F.lit("ann")))[0] == [740, 791, 539]
    assert sorted(results(rows, gpufn.shuffle_sample(5, 9, exclude="xs"))[0]) == [0, 4]
    assert results(rows, gpufn.shuffle_index("id", 5, 42)) == [1, 4, 0]
    assert [row.id for row in sorted(gpufn.sample_range(spark, 5, 3, 42).collect())] == [1, 4, 0]
    table = spark.range(100).withColumn("it's", F.col("id") % 4)
    assert gpufn.sample_rows(table, 7).distinct().count() == 7
    sample = gpufn.sample_rows(table, 2, 1, key=["id"], per="`it's`")
    assert sorted(row[1] for row in sample.collect()) == [0, 0, 1, 1, 2, 2, 3, 3]
    moved = gpufn.sample_rows(table.repartition(5), 2, 1, key="id", per="`it's`")
    assert sorted(moved.collect()) == sorted(sample.collect())


def test_top_k(rows):
    assert results(rows, gpufn.approx_topk("xs", 2, recall_target=1.0))[1] == [(8, 1), (8, 2)]
    least = rows.agg(gpufn.approx_topk("x", 2, payload="tree", largest=False)).head()[0]
    assert least == [(-9, "ash"), (3, "it's")]
    assert results(rows, gpufn.approx_topk_size(1048576, 100, 0.95, rank=1))[0] == (2048, 9)


def test_register(spark, kind):
    if kind == "connect":
        with pytest.raises(RuntimeError, match="spark.sql.extensions"):
            gpufn.register(spark)
    else:
        gpufn.register(spark)
        assert spark.sql("SELECT prefix_scan(array(1, 2, 3))").head()[0] == [1, 3, 6]
