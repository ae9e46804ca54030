package io.gpufn.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpufn.GpuFn;
import io.gpufn.GpuFnExtensions;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Runs spark-submit's main class in an empty folder, on a Spark home made of the test libraries.
 * Spark cannot see gpufn's classes there unless an option brings them, as on a real cluster.
 */
final class Submit {
  static final Path ROOT = Path.of(System.getProperty("gpufn.root"));

  private final Path folder;
  private final List<String> jvmOptions = new ArrayList<>();
  private final List<String> options = new ArrayList<>();
  private final Map<String, String> environment = new HashMap<>();

  Submit(Path folder) throws IOException {
    this.folder = folder;
    Path jars = Files.createDirectories(folder.resolve("jars"));
    for (String entry : System.getProperty("java.class.path").split(File.pathSeparator)) {
      Path library = Path.of(entry);
      if (entry.endsWith(".jar") && !library.getFileName().toString().startsWith("gpufn")) {
        Files.createSymbolicLink(jars.resolve(library.getFileName()), library);
      }
    }
    environment.put("SPARK_HOME", folder.toString());
    environment.put(
        "SPARK_SCALA_VERSION", scala.util.Properties.versionNumberString().substring(0, 4));
    environment.put("SPARK_LOCAL_IP", "127.0.0.1");
    set("spark.sql.shuffle.partitions", 4).set("spark.sql.session.timeZone", "UTC");
  }

  static Path jarOf(Class<?> type) {
    return Path.of(URI.create(type.getProtectionDomain().getCodeSource().getLocation().toString()));
  }

  Submit option(String name, Object value) {
    options.add(name + "=" + value);
    return this;
  }

  Submit set(String key, Object value) {
    return option("--conf", key + "=" + value);
  }

  Submit jvmOption(String option) {
    jvmOptions.add(option);
    return this;
  }

  /** Sets a variable of the driver and the executors. */
  Submit env(String name, Object value) {
    environment.put(name, value.toString());
    return this;
  }

  Submit withExtension(Path jar) {
    return option("--jars", jar).set("spark.sql.extensions", GpuFnExtensions.class.getName());
  }

  /** Two executor processes with the shaded jar. */
  Submit onCluster(int coresEach) {
    return option("--master", "local-cluster[1,%d,2048]".formatted(2 * coresEach))
        .withExtension(jarOf(GpuFn.class))
        .set("spark.executor.cores", coresEach)
        .set("spark.executor.memory", "1g")
        .set("spark.executor.extraJavaOptions", "-XX:+UseSerialGC -XX:TieredStopAtLevel=1")
        .set("spark.scheduler.minRegisteredResourcesRatio", 1)
        .set("spark.locality.wait", 0);
  }

  /** As {@link #onCluster}, with a GPU for each executor that its tasks share. */
  Submit onGpuCluster(int coresEach) {
    return onCluster(coresEach)
        .env("CUDASIM_DEVICES", 2)
        .env("CUDA_VISIBLE_DEVICES", "0,1")
        .set("spark.worker.resource.gpu.discoveryScript", ROOT.resolve("bin/find-gpus"))
        .set("spark.worker.resource.gpu.amount", 2)
        .set("spark.executor.resource.gpu.amount", 1)
        .set("spark.task.resource.gpu.amount", 1.0 / coresEach);
  }

  /** What a job printed, and whether it succeeded. */
  record Outcome(boolean succeeded, String output) {}

  Outcome attempt(Class<?> job, Object... arguments) throws IOException, InterruptedException {
    List<String> command =
        new ArrayList<>(
            List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "@" + ROOT.resolve("config/spark-jvm.args"),
                "-Dlog4j2.configurationFile=" + ROOT.resolve("config/log4j2.properties"),
                "-Xmx2g",
                "-XX:TieredStopAtLevel=1",
                "-cp",
                folder.resolve("jars") + "/*"));
    command.addAll(jvmOptions);
    command.add("org.apache.spark.deploy.SparkSubmit");
    command.addAll(options);
    command.addAll(List.of("--class=" + job.getName(), packed(jarOf(job)).toString()));
    Stream.of(arguments).map(String::valueOf).forEach(command::add);
    Path log = folder.resolve("output");
    ProcessBuilder builder =
        new ProcessBuilder(command)
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile());
    builder.environment().putAll(environment);
    Process process = builder.start();
    try {
      return new Outcome(process.waitFor() == 0, Files.readString(log));
    } finally {
      process.destroy();
    }
  }

  /** The output of a job, which must succeed. */
  String run(Class<?> job, Object... arguments) throws IOException, InterruptedException {
    Outcome outcome = attempt(job, arguments);
    assertThat(outcome.succeeded).as(outcome.output).isTrue();
    return outcome.output;
  }

  /** The logs of the executors, one text each. */
  List<String> executorLogs() throws IOException {
    List<String> logs = new ArrayList<>();
    try (Stream<Path> files = Files.walk(folder.resolve("work"))) {
      for (Path log : files.filter(file -> file.endsWith("stderr")).toList()) {
        logs.add(Files.readString(log));
      }
    }
    return logs;
  }

  private Path packed(Path classes) {
    if (!Files.isDirectory(classes)) {
      return classes;
    }
    Path jar = folder.resolve("job.jar");
    java.util.spi.ToolProvider.findFirst("jar")
        .orElseThrow()
        .run(System.out, System.err, "cf", jar.toString(), "-C", classes.toString(), ".");
    return jar;
  }
}
