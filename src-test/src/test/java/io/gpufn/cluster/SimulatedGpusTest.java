package io.gpufn.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpufn.GpuFn;
import io.gpufn.kernels.device.Devices;
import io.gpufn.testing.TestSpark;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;

/** Two executors with a GPU each, on a CUDA simulator that can log launches and inject faults. */
@Tag("simulator")
@EnabledIfEnvironmentVariable(named = "CUDASIM", matches = "1")
class SimulatedGpusTest {
  private static final int QUERIES = Integer.getInteger("gpufn.test.queries", 44);
  private static final long SEED = Long.getLong("gpufn.test.seed", 1);

  private final Path folder = TestSpark.temporaryFolder();

  @Test
  void theGoldenFilesPassAndEachExecutorUsesItsOwnGpu() throws Exception {
    Path log = folder.resolve("launches");
    new Submit(folder)
        .onGpuCluster(2)
        .set("spark.gpufn.backend", "gpu")
        .env("CUDASIM_LOG", log)
        .run(GoldenJob.class);
    List<String> users =
        Files.readAllLines(log).stream()
            .filter(line -> line.startsWith("launch"))
            .map(line -> line.replaceFirst(" kernel=.*", ""))
            .distinct()
            .toList();
    assertThat(users)
        .map(line -> line.split(" ")[2])
        .containsExactlyInAnyOrder("device=0", "device=1");
    assertThat(users).map(line -> line.split(" ")[1]).doesNotHaveDuplicates();
  }

  @Test
  void faults() throws Exception {
    String output =
        new Submit(folder)
            .onGpuCluster(1)
            .env("CUDASIM_MEMORY", 600_000)
            .env("CUDASIM_FAIL_LAUNCH", 70)
            .set("spark.deploy.maxExecutorRetries", -1)
            .set("spark.shuffle.io.maxRetries", 0)
            .run(FaultRun.class, QUERIES, SEED);
    System.out.println(output);
    assertThat(output)
        .containsPattern(
            "cancelled=[1-9].*executorsKilled=[1-9].*gpuFallbacks=[1-9].*gpuSplits=[1-9].*refusedBrokenGpu=[1-9]");
  }

  @Test
  void soak() throws Exception {
    String output =
        new Submit(folder)
            .onGpuCluster(2)
            // Spark's own history of queries would count as growth.
            .set("spark.sql.ui.retainedExecutions", 5)
            .set("spark.ui.retainedJobs", 5)
            .set("spark.ui.retainedStages", 5)
            .run(Soak.class, QUERIES, SEED);
    System.out.println(output);
    assertThat(output).contains("deviceBytes=0");
  }

  @Test
  void classLoadersThatStartAtOnceEachLoadJCuda() throws Exception {
    URL[] jar = {Submit.jarOf(GpuFn.class).toUri().toURL()};
    Callable<Object> load =
        () -> {
          // Left open: closing one loader would close the jar file that all of them read.
          Class<?> devices =
              new URLClassLoader(jar, ClassLoader.getPlatformClassLoader())
                  .loadClass(Devices.class.getName());
          devices.getMethod("get", int.class).invoke(null, 0);
          return devices.getMethod("unavailableReason").invoke(null);
        };
    ExecutorService threads = Executors.newFixedThreadPool(4);
    for (Future<Object> problem : threads.invokeAll(Collections.nCopies(4, load))) {
      assertThat(problem.get()).isEqualTo(Optional.empty());
    }
    threads.shutdown();
  }
}
