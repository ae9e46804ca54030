package io.gpufn.kernels.device;

import static io.gpufn.kernels.device.DeviceException.check;
import static jcuda.driver.CUdevice_attribute.CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN;
import static jcuda.driver.CUdevice_attribute.CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT;
import static jcuda.driver.CUfunction_attribute.CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;

import java.lang.foreign.Arena;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import jcuda.Pointer;
import jcuda.driver.CUcontext;
import jcuda.driver.CUdevice;
import jcuda.driver.CUfunction;
import jcuda.driver.CUmodule;
import jcuda.driver.CUstream;
import jcuda.driver.JCudaDriver;
import org.jspecify.annotations.Nullable;

/** One GPU, shared by all tasks of the process through its primary context, as cuDF shares it. */
public final class Device {
  /** Batches in flight at once; further tasks wait, which bounds device and pinned memory. */
  private static final int MAX_CONCURRENT_BATCHES = 4;

  private static final int CANCEL_CHECK_MILLIS = 200;

  /** What is left for the shared variables of a kernel that has dynamic shared memory too. */
  private static final int STATIC_SHARED_BYTES = 1024;

  private final CUcontext context = new CUcontext();
  private final Map<CudaFunction, CUfunction> functions = new ConcurrentHashMap<>();
  private final Semaphore batchPermits = new Semaphore(MAX_CONCURRENT_BATCHES, true);
  private final Deque<Lane> idleLanes = new ArrayDeque<>();
  private final AtomicLong heldBytes = new AtomicLong();
  private final AtomicLong launchCount = new AtomicLong();
  private final ResidentTables tables;
  private final int multiprocessors;
  private final int maxSharedBytes;
  private int leases;
  private volatile @Nullable String failure;

  Device(int ordinal) {
    CUdevice device = new CUdevice();
    check(JCudaDriver.cuDeviceGet(device, ordinal), "find GPU " + ordinal);
    check(JCudaDriver.cuDevicePrimaryCtxRetain(context, device), "open GPU " + ordinal);
    multiprocessors = attribute(device, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
    maxSharedBytes =
        attribute(device, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN)
            - STATIC_SHARED_BYTES;
    long[] memory = {0};
    check(JCudaDriver.cuDeviceTotalMem(memory, device), "describe the GPU");
    tables = new ResidentTables(memory[0] / 2);
  }

  private static int attribute(CUdevice device, int attribute) {
    int[] value = {0};
    check(JCudaDriver.cuDeviceGetAttribute(value, attribute, device), "describe the GPU");
    return value[0];
  }

  /** A lease whose waits nothing cancels. */
  public Lease lease() {
    return lease(() -> {});
  }

  /**
   * Keeps streams and buffers for reuse between batches. The last lease to close frees them.
   *
   * @param checkCancelled ends a wait for the device by throwing
   */
  public synchronized Lease lease(Runnable checkCancelled) {
    leases++;
    return new Lease(checkCancelled);
  }

  /** A task's use of the device. */
  public final class Lease implements AutoCloseable {
    private final Runnable checkCancelled;

    private Lease(Runnable checkCancelled) {
      this.checkCancelled = checkCancelled;
    }

    private void awaitTurn() {
      try {
        do {
          checkCancelled.run();
        } while (!batchPermits.tryAcquire(CANCEL_CHECK_MILLIS, TimeUnit.MILLISECONDS));
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw new CancellationException("Interrupted while waiting for the GPU");
      }
    }

    /** Runs one batch on a stream and memory of our own. Its result must not be on the device. */
    public <T> T run(long maxResultBytes, Function<DeviceScope, T> batch) {
      awaitTurn();
      try {
        return onLane(
            lane ->
                new DeviceScope(
                    Device.this, lane, lane.stream(), lane, Device.this::allocate, maxResultBytes),
            batch);
      } catch (BatchTooLargeException e) {
        freeIdleLanes();
        throw e;
      } finally {
        batchPermits.release();
      }
    }

    /** Runs one batch on this thread's default stream, in memory that {@code allocator} owns. */
    public <T> T runAsGuest(DeviceAllocator allocator, Function<DeviceScope, T> batch) {
      CUstream stream = JCudaDriver.CU_STREAM_PER_THREAD;
      return onLane(
          lane -> new DeviceScope(Device.this, lane, stream, allocator, allocator, Long.MAX_VALUE),
          batch);
    }

    @Override
    public void close() {
      synchronized (Device.this) {
        if (--leases == 0) {
          freeIdleLanes();
        }
      }
    }
  }

  private <T> T onLane(Function<Lane, DeviceScope> open, Function<DeviceScope, T> batch) {
    requireWorking();
    try {
      check(JCudaDriver.cuCtxSetCurrent(context), "select the GPU");
      Lane lane = takeLane();
      try (DeviceScope scope = open.apply(lane)) {
        return batch.apply(scope);
      } finally {
        synchronized (this) {
          idleLanes.push(lane);
        }
      }
    } catch (DeviceException e) {
      // After a failed launch a context gives errors or wrong results until the process ends.
      failure = e.getMessage();
      throw e;
    }
  }

  private synchronized Lane takeLane() {
    return idleLanes.isEmpty() ? new Lane(this) : idleLanes.pop();
  }

  private synchronized void freeIdleLanes() {
    JCudaDriver.cuCtxSetCurrent(context);
    while (!idleLanes.isEmpty()) {
      idleLanes.pop().close();
    }
  }

  void requireWorking() {
    if (failure != null) {
      throw new DeviceException("the GPU failed earlier (" + failure + ")");
    }
  }

  /** Memory straight from the driver. */
  DeviceBuffer allocate(long bytes) {
    Address pointer = new Address();
    check(JCudaDriver.cuMemAlloc(pointer, bytes), "allocate " + bytes + " bytes");
    heldBytes.addAndGet(bytes);
    return new DeviceBuffer() {
      @Override
      public long address() {
        return pointer.value();
      }

      @Override
      public void close() {
        // Any thread may free a table. Freeing fails only in a broken context, which is reported.
        JCudaDriver.cuCtxSetCurrent(context);
        JCudaDriver.cuMemFree(pointer);
        heldBytes.addAndGet(-bytes);
      }
    };
  }

  /** The loaded function, for one launch. */
  CUfunction forLaunch(CudaFunction function, boolean sharesDynamically) {
    launchCount.incrementAndGet();
    return functions.computeIfAbsent(function, _ -> load(function, sharesDynamically));
  }

  private CUfunction load(CudaFunction function, boolean sharesDynamically) {
    CUmodule module = new CUmodule();
    // From the heap, the text would keep the garbage collector waiting while the driver compiles.
    try (Arena arena = Arena.ofConfined()) {
      Pointer ptx = Pointer.to(arena.allocateFrom(function.ptx()).asByteBuffer());
      check(
          JCudaDriver.cuModuleLoadDataEx(module, ptx, 0, new int[0], new Pointer()),
          "load " + function);
    }
    CUfunction loaded = new CUfunction();
    check(JCudaDriver.cuModuleGetFunction(loaded, module, function.name()), "find " + function);
    if (sharesDynamically) {
      check(
          JCudaDriver.cuFuncSetAttribute(
              loaded, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, maxSharedBytes),
          "give shared memory to " + function);
    }
    return loaded;
  }

  int maxSharedBytes() {
    return maxSharedBytes;
  }

  int multiprocessors() {
    return multiprocessors;
  }

  ResidentTables tables() {
    return tables;
  }

  void countPinned(long bytes) {
    heldBytes.addAndGet(bytes);
  }

  long heldBytes() {
    return heldBytes.get();
  }

  long launchCount() {
    return launchCount.get();
  }
}
