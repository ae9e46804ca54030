package io.gpufn.benchmarks.kernel;

import io.gpufn.kernels.device.Device;
import io.gpufn.kernels.device.DeviceAllocator;
import io.gpufn.kernels.device.DeviceBuffer;
import io.gpufn.kernels.device.DeviceColumn;
import io.gpufn.kernels.device.DeviceColumns;
import io.gpufn.kernels.device.DeviceScope;
import io.gpufn.kernels.device.Devices;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUevent;
import jcuda.driver.CUstream;
import jcuda.driver.JCudaDriver;

/**
 * Times {@link CudaCases} with device events, on data that is on the GPU already, beside the card's
 * copy bandwidth and any peers.
 *
 * <p>Arguments: log2 of the size, then files that the programs in {@code benchmarks/gpu} wrote for
 * that size. Their lines are a case, a peer, milliseconds, and the sum of the result.
 */
public final class CudaBenchmark {
  private static final int RUNS = 7;
  private static final CUstream STREAM = JCudaDriver.CU_STREAM_PER_THREAD;

  private CudaBenchmark() {}

  public static void main(String[] args) throws IOException {
    int n = 1 << Integer.parseInt(args[0]);
    List<String[]> peers = new ArrayList<>();
    for (String file : List.of(args).subList(1, args.length)) {
      Files.readAllLines(Path.of(file)).forEach(line -> peers.add(line.split("\t", -1)));
    }
    try (Device.Lease lease = Devices.get(0).lease()) {
      double copyRate = lease.run(Long.MAX_VALUE, scope -> copyRate(scope, 8L * n));
      System.out.printf(Locale.ROOT, "Device copy: %.0f GB/s%n%n", copyRate / 1e6);
      System.out.println(
          "| Kernel | gpufn | Of copy bandwidth | Peers, and the ratio to each |\n|---|---|---|---|");
      CudaCases.all(n)
          .forEach((name, make) -> {
            CudaCases.Case work = make.get();
            Timed ours = lease.run(Long.MAX_VALUE, scope -> time(lease, scope, work, n));
            System.out.printf(
                Locale.ROOT,
                "| `%s` | %.3f ms | %.0f%% | %s |%n",
                name,
                ours.milliseconds,
                100 * work.bytes() / ours.milliseconds / copyRate,
                peers.stream()
                    .filter(peer -> peer[0].equals(name))
                    .map(ours::against)
                    .collect(Collectors.joining("; ")));
          });
    }
  }

  private record Timed(double milliseconds, long sum) {
    String against(String[] peer) {
      if (Long.parseLong(peer[3]) != sum) {
        throw new IllegalStateException(
            peer[1] + " disagrees on " + peer[0] + ": " + peer[3] + ", not " + sum);
      }
      double time = Double.parseDouble(peer[2]);
      return String.format(Locale.ROOT, "%s %.3f ms, %.2fx", peer[1], time, time / milliseconds);
    }
  }

  /** Bytes read and written per millisecond. */
  private static double copyRate(DeviceScope scope, long bytes) {
    CUdeviceptr from = new CUdeviceptr().withByteOffset(scope.allocate(bytes));
    CUdeviceptr to = new CUdeviceptr().withByteOffset(scope.allocate(bytes));
    return 2
        * bytes
        / medianMilliseconds(() -> JCudaDriver.cuMemcpyDtoDAsync(to, from, bytes, STREAM));
  }

  /** Runs as under the RAPIDS Accelerator, whose pool makes allocation all but free. */
  private static Timed time(Device.Lease lease, DeviceScope owner, CudaCases.Case work, int n) {
    DeviceColumn[] arguments =
        Stream.of(work.arguments())
            .map(each -> DeviceColumns.upload(owner, each))
            .toArray(DeviceColumn[]::new);
    long poolBytes = 48L * n + (64 << 20);
    AtomicLong next = new AtomicLong(owner.allocate(poolBytes));
    DeviceAllocator pool = bytes -> new Pooled(next.getAndAdd((bytes + 255) / 256 * 256));
    owner.synchronize();
    long sum =
        lease.runAsGuest(
            pool,
            scope ->
                Inputs.sum(DeviceColumns.download(scope, work.kernel().launch(scope, arguments))));
    // The first run has uploaded any table, which stays.
    long free = next.get();
    double milliseconds =
        medianMilliseconds(() -> {
          next.set(free);
          lease.runAsGuest(pool, scope -> work.kernel().launch(scope, arguments));
        });
    Devices.evictAll();
    return new Timed(milliseconds, sum);
  }

  private record Pooled(long address) implements DeviceBuffer {
    @Override
    public void close() {}
  }

  private static double medianMilliseconds(Runnable work) {
    CUevent start = new CUevent();
    CUevent end = new CUevent();
    JCudaDriver.cuEventCreate(start, 0);
    JCudaDriver.cuEventCreate(end, 0);
    float[] times = new float[RUNS];
    for (int run = 0; run < RUNS; run++) {
      JCudaDriver.cuEventRecord(start, STREAM);
      work.run();
      JCudaDriver.cuEventRecord(end, STREAM);
      JCudaDriver.cuEventSynchronize(end);
      float[] elapsed = {0};
      JCudaDriver.cuEventElapsedTime(elapsed, start, end);
      times[run] = elapsed[0];
    }
    JCudaDriver.cuEventDestroy(start);
    JCudaDriver.cuEventDestroy(end);
    Arrays.sort(times);
    return times[RUNS / 2];
  }
}
