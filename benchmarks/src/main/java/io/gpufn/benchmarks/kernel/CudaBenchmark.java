package io.gpufn.benchmarks.kernel;

import io.gpufn.kernels.device.Device;
import io.gpufn.kernels.device.DeviceColumns;
import io.gpufn.kernels.device.DeviceScope;
import io.gpufn.kernels.device.Devices;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUevent;
import jcuda.driver.CUstream;
import jcuda.driver.JCudaDriver;

/**
 * Times {@link CudaCases} with device events, on data that is on the GPU already, beside the card's
 * copy bandwidth and any peers. A time covers a whole call: its launches, fills and waits.
 *
 * <p>Arguments: log2 of the size, a pattern for the cases' names, then files that the programs in
 * {@code benchmarks/gpu} wrote for that size.
 */
public final class CudaBenchmark {
  private static final int MIN_RUNS = 7;

  /** Short cases run more often, so that the launcher is compiled for most runs. */
  private static final double ENOUGH_MILLISECONDS = 200;

  private static final CUstream STREAM = JCudaDriver.CU_STREAM_PER_THREAD;

  private CudaBenchmark() {}

  /** A line of a peer's file. {@code sum} is that of its result. */
  private record Timing(String work, String peer, double milliseconds, long sum) {
    static Timing parse(String line) {
      String[] fields = line.split("\t", -1);
      return new Timing(
          fields[0], fields[1], Double.parseDouble(fields[2]), Long.parseLong(fields[3]));
    }
  }

  static void main(String[] args) throws IOException {
    int n = 1 << Integer.parseInt(args[0]);
    List<Timing> peers = new ArrayList<>();
    for (String file : List.of(args).subList(2, args.length)) {
      Files.readAllLines(Path.of(file)).forEach(line -> peers.add(Timing.parse(line)));
    }
    peers.sort(Comparator.comparingDouble(Timing::milliseconds));
    double copyRate;
    try (Device.Lease lease = Devices.get(0).lease()) {
      copyRate = lease.run(Long.MAX_VALUE, scope -> copyRate(scope, 8L * n));
    }
    System.out.printf(Locale.ROOT, "Device copy: %.0f GB/s%n%n", copyRate / 1e6);
    IO.println(
        "| Case | gpufn | Of copy bandwidth | Peers, and the ratio to each |\n|---|---|---|---|");
    CudaCases.matching(args[1], n)
        .forEach((name, make) -> {
          CudaCases.Case work = make.get();
          List<Timing> rivals = peers.stream().filter(peer -> peer.work.equals(name)).toList();
          double time = CaseOnDevice.with(work, onDevice -> time(onDevice, rivals));
          System.out.printf(
              Locale.ROOT,
              "| `%s` | %.2f ms | %.0f%% | %s |%n",
              name,
              time,
              100 * work.bytes() / time / copyRate,
              rivals.stream()
                  .map(rival -> describe(rival, time))
                  .collect(Collectors.joining("; ")));
        });
  }

  private static String describe(Timing rival, double ours) {
    return String.format(
        Locale.ROOT,
        "%s %.2f ms, %.2fx",
        rival.peer,
        rival.milliseconds,
        rival.milliseconds / ours);
  }

  private static double time(CaseOnDevice work, List<Timing> rivals) {
    if (!rivals.isEmpty()) {
      long sum = work.run((scope, result) -> Inputs.sum(DeviceColumns.download(scope, result)));
      for (Timing rival : rivals) {
        if (rival.sum != sum) {
          throw new IllegalStateException(rival + " disagrees with our sum, " + sum);
        }
      }
    }
    return medianMilliseconds(stop ->
        work.run((_, result) -> {
          stop.run();
          return result;
        }));
  }

  /** Bytes read and written per millisecond. */
  private static double copyRate(DeviceScope scope, long bytes) {
    CUdeviceptr from = new CUdeviceptr().withByteOffset(scope.allocate(bytes));
    CUdeviceptr to = new CUdeviceptr().withByteOffset(scope.allocate(bytes));
    double time =
        medianMilliseconds(stop -> {
          JCudaDriver.cuMemcpyDtoDAsync(to, from, bytes, STREAM);
          stop.run();
        });
    return 2 * bytes / time;
  }

  /** {@code work} calls what it is given once it has queued its last step. */
  private static double medianMilliseconds(Consumer<Runnable> work) {
    CUevent start = new CUevent();
    CUevent end = new CUevent();
    JCudaDriver.cuEventCreate(start, 0);
    JCudaDriver.cuEventCreate(end, 0);
    List<Float> times = new ArrayList<>();
    for (double total = 0;
        times.size() < MIN_RUNS || total < ENOUGH_MILLISECONDS;
        total += times.getLast()) {
      JCudaDriver.cuEventRecord(start, STREAM);
      work.accept(() -> JCudaDriver.cuEventRecord(end, STREAM));
      JCudaDriver.cuEventSynchronize(end);
      float[] elapsed = {0};
      JCudaDriver.cuEventElapsedTime(elapsed, start, end);
      times.add(elapsed[0]);
    }
    JCudaDriver.cuEventDestroy(start);
    JCudaDriver.cuEventDestroy(end);
    return times.stream().sorted().toList().get(times.size() / 2);
  }
}
