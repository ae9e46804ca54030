package io.gpufn.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpufn.GpuFn;
import io.gpufn.GpuFnExtensions;
import io.gpufn.examples.TrainingSet;
import io.gpufn.kernels.device.Devices;
import io.gpufn.testing.TestSpark;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.serializer.KryoSerializer;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The ways in which users put the shaded jar into Spark, on hosts with no GPU. */
class InstallTest {
  private static final String SCAN =
      "SELECT prefix_scan(array(1, 2, 3)) FROM range(1) WHERE id = 0";
  private static final Path JAR = Submit.jarOf(GpuFn.class);

  private final Path folder = TestSpark.temporaryFolder();

  @Test
  @Tag("smoke")
  void theGoldenFilesPassOnTwoExecutorsWithKryo() throws Exception {
    new Submit(folder)
        .onCluster(1)
        .set("spark.serializer", KryoSerializer.class.getName())
        .run(GoldenJob.class);
  }

  @Test
  void theExampleJobRunsOnTwoExecutors() throws Exception {
    new Submit(folder).onCluster(1).run(TrainingSet.class, folder);
    assertThat(TestSpark.session().read().parquet(folder + "/users").count()).isEqualTo(50);
  }

  @Test
  void packagesFindsItInTheLocalMavenRepository() throws Exception {
    String[] name = JAR.getFileName().toString().split("-(?=[^-]*$)|\\.jar");
    Path installed =
        Files.createDirectories(
            folder.resolve(".m2/repository/io/gpufn/" + name[0] + "/" + name[1]));
    Files.copy(JAR, installed.resolve(JAR.getFileName()));
    // As the install phase writes it: the jar depends on nothing.
    Files.writeString(
        installed.resolve(name[0] + "-" + name[1] + ".pom"),
        "<project><modelVersion>4.0.0</modelVersion><groupId>io.gpufn</groupId><artifactId>%s</artifactId><version>%s</version></project>"
            .formatted(name[0], name[1]));
    String output =
        new Submit(folder)
            .jvmOption("-Duser.home=" + folder)
            .option("--master", "local[1]")
            .option("--packages", "io.gpufn:" + name[0] + ":" + name[1])
            .set("spark.sql.extensions", GpuFnExtensions.class.getName())
            .run(SqlJob.class, SCAN);
    assertThat(output).contains("rows [[1,3,6]]");
  }

  @Test
  void withNoDriverAutoSaysWhyAndGpuFailsOnce() throws Exception {
    Assumptions.assumeTrue(Devices.unavailableReason().isPresent(), "a GPU is present");
    String sql = "SELECT prefix_scan(array(id, 2, 3)) FROM range(1, 2)";
    String output =
        new Submit(folder)
            .option("--master", "local[1]")
            .withExtension(JAR)
            .run(SqlJob.class, sql, "SET spark.gpufn.backend=gpu", sql);
    assertThat(output)
        .contains("rows [[1,3,6]]", "backend=jvm (no NVIDIA driver")
        .containsOnlyOnce("error [GPUFN_NO_GPU]");
  }

  @Test
  void executorsWithNoDriverRunTheJvmPathAndSaySoOnce() throws Exception {
    Assumptions.assumeTrue(Devices.unavailableReason().isPresent(), "a GPU is present");
    String sql =
        "SELECT sum(xxhash64(shuffle_sample(999, 99, 7, key => id)) >> 24) FROM range(0, 40000, 1, 8)";
    Submit submit = new Submit(folder).onGpuCluster(1);
    assertThat(submit.run(SqlJob.class, sql))
        .contains("rows " + TestSpark.lines(TestSpark.session().sql(sql)), "fallbacks 8");
    assertThat(submit.executorLogs())
        .hasSize(2)
        .allSatisfy(
            log -> assertThat(log).containsOnlyOnce("moved a batch to the JVM: no NVIDIA driver"));
  }

  @Test
  @Tag("smoke")
  void aJarForAnotherSparkSaysSoAtStartUp() throws Exception {
    Optional<Path> other;
    try (Stream<Path> files = Files.walk(Submit.ROOT.resolve("spark-ext/target"), 2)) {
      other =
          files
              .filter(file ->
                  file.getFileName().toString().matches("gpufn-spark-.*\\.jar")
                      && !file.equals(JAR))
              .sorted()
              .findFirst();
    }
    Assumptions.assumeTrue(other.isPresent(), "no jar has been built for another Spark");
    Submit.Outcome outcome =
        new Submit(folder)
            .option("--master", "local[1]")
            .withExtension(other.get())
            .attempt(SqlJob.class, SCAN);
    assertThat(outcome.succeeded()).isFalse();
    assertThat(outcome.output())
        .contains(
            "This gpufn jar is for Spark",
            "It needs " + JAR.getFileName().toString().replaceFirst("-[^-]*$", ""));
  }
}
