"""Every form by its SQL name, over Spark Connect. Golden.java describes the files."""

import re

import pytest
from conftest import ROOT
from pyspark.errors import PySparkException

STATEMENT = re.compile(r"^([A-Z][^;]*);\n((?:--\w*>[^\n]*\n)*)", re.MULTILINE)


def plain(text):
    """Drops what the spark-sql shell and a cast to STRING print differently."""
    return re.sub(r'"[a-z]\w*":|[a-z]\w* ->|[" ]', "", text.lower()).replace("->", ":")


@pytest.mark.parametrize("name", ["lut", "onehot", "scan", "shuffle", "topk"])
def test_golden_file(spark, kind, name):
    if kind != "connect":
        pytest.skip("GoldenSqlTest covers classic sessions")
    text = (ROOT / f"src-test/src/test/resources/golden/{name}.sql").read_text("utf-8")
    wrong = []
    for sql, answer in STATEMENT.findall(text):
        lines = [line for line in answer.splitlines() if not line.startswith("--legacy>")]
        expected = [line.partition(">")[2].strip() for line in lines]
        try:
            query = spark.sql(sql)
            names = [f"c{i}" for i in range(len(query.columns))]
            rows = query.toDF(*names).selectExpr(*(f"string({c})" for c in names or ["0"]))
            found = ["|".join(str(v).replace("None", "null") for v in r) for r in rows.collect()]
            right = sorted(map(plain, found)) == sorted(map(plain, expected))
        except PySparkException as error:
            found = [str(error)]
            parts = "".join(expected).partition("error: ")[2]
            right = parts and all(part in str(error) for part in parts.split(" ... "))
        if not right:
            wrong.append((sql, expected, found))
    assert not wrong
