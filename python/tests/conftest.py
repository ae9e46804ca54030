import os
from pathlib import Path

import pytest
from pyspark.sql import SparkSession

import gpufn

ROOT = Path(__file__).parents[2]


def pytest_addoption(parser):
    parser.addoption(
        "--session",
        choices=["classic", "connect", "register"],
        default="classic",
        help="how Spark starts; a process can have only one kind of session",
    )


@pytest.fixture(scope="session")
def kind(request):
    return request.config.getoption("--session")


@pytest.fixture(scope="session")
def spark(kind, tmp_path_factory):
    jar = os.environ["GPUFN_JAR"]
    os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
    builder = (
        SparkSession.builder.config("spark.jars", jar)
        .config("spark.driver.host", "127.0.0.1")
        .config("spark.connect.grpc.binding.address", "127.0.0.1")
        .config("spark.ui.enabled", "false")
        .config("spark.sql.shuffle.partitions", "3")
        .config("spark.sql.session.timeZone", "UTC")
        .config("spark.sql.warehouse.dir", str(tmp_path_factory.mktemp("warehouse")))
    )
    if kind != "register":
        builder = builder.config("spark.sql.extensions", "io.gpufn.GpuFnExtensions")
    session = builder.remote("local[2]") if kind == "connect" else builder.master("local[2]")
    started = session.getOrCreate()
    if kind == "register":
        gpufn.register(started)
    yield started
    started.stop()
