package io.gpufn;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpufn.examples.TrainingSet;
import io.gpufn.testing.TestSpark;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * With {@code --jars}, Spark and its libraries cannot see our classes, as they can in other tests.
 */
class SparkSubmitTest {
  private static String jarOf(Class<?> type) throws Exception {
    return Path.of(type.getProtectionDomain().getCodeSource().getLocation().toURI()).toString();
  }

  @Test
  void theExampleJobRunsFromJarsWithKryo(@TempDir Path output) throws Exception {
    String root = System.getProperty("gpufn.root");
    String libraries =
        Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
            .filter(entry -> !Path.of(entry).getParent().endsWith("target"))
            .collect(Collectors.joining(File.pathSeparator));
    Path log = output.resolve("log");
    Process job =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "@" + root + "/config/spark-jvm.args",
                "-Xmx2g",
                "-cp",
                libraries,
                "org.apache.spark.deploy.SparkSubmit",
                "--master=local[2]",
                "--conf=spark.serializer=org.apache.spark.serializer.KryoSerializer",
                "--conf=spark.sql.shuffle.partitions=4",
                "--conf=spark.log.level=WARN",
                "--jars=" + jarOf(GpuFn.class),
                "--class=" + TrainingSet.class.getName(),
                jarOf(TrainingSet.class),
                output.toString())
            .directory(output.toFile())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
    assertThat(job.waitFor()).as(Files.readString(log)).isZero();
    assertThat(TestSpark.session().read().parquet(output + "/users").count()).isEqualTo(50);
  }
}
