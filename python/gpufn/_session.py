from pyspark.sql import SparkSession


def register(spark: SparkSession) -> None:
    """Adds the functions to a classic session that started with the jar but not the extension."""
    jvm = getattr(spark, "_jvm", None)
    if jvm is None:
        raise RuntimeError(
            "A Spark Connect client cannot add gpufn to its server. Start the server with the jar"
            " and spark.sql.extensions=io.gpufn.GpuFnExtensions."
        )
    # Py4J stands a package in for any class that it cannot find.
    if type(jvm.io.gpufn.GpuFn).__name__ != "JavaClass":
        raise RuntimeError("The gpufn jar is not on the driver. Pass it with --jars or spark.jars.")
    jvm.io.gpufn.GpuFn.register(spark._jsparkSession)
