package io.gpufn.kernels.device;

import static io.gpufn.kernels.device.DeviceException.check;

import io.gpufn.kernels.Kernel;
import io.gpufn.kernels.Limits;
import io.gpufn.kernels.Table;
import io.gpufn.kernels.column.Column;
import io.gpufn.kernels.column.Kind;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import jcuda.Pointer;
import jcuda.driver.CUfunction;
import jcuda.driver.CUstream;
import jcuda.driver.JCudaDriver;

/**
 * One batch's work on one stream. Launchers get their memory and start their kernels here, and so
 * run unchanged on our own memory and on the RAPIDS Accelerator's. Closing the scope waits for the
 * stream and closes all that was allocated.
 */
public final class DeviceScope implements AutoCloseable {
  /** The threads of every block; {@code BLOCK} in {@code column.cuh}. */
  public static final int BLOCK = 256;

  public static final int WARP = 32;

  private static final int BLOCKS_PER_MULTIPROCESSOR = 32;

  private final Device device;
  private final Lane lane;
  private final CUstream stream;
  private final DeviceAllocator allocator;
  private final DeviceAllocator lastingAllocator;
  private final long maxResultBytes;
  private final Map<Long, DeviceBuffer> buffers = new LinkedHashMap<>();
  private final List<Runnable> tableReleases = new ArrayList<>();
  private long faultFlag;

  DeviceScope(
      Device device,
      Lane lane,
      CUstream stream,
      DeviceAllocator allocator,
      DeviceAllocator lastingAllocator,
      long maxResultBytes) {
    this.device = device;
    this.lane = lane;
    this.stream = stream;
    this.allocator = allocator;
    this.lastingAllocator = lastingAllocator;
    this.maxResultBytes = maxResultBytes;
  }

  /** Uninitialized memory, padded to whole words so that kernels can read strings by the word. */
  public long allocate(long bytes) {
    DeviceBuffer buffer =
        allocator.allocate(Math.ceilDiv(Math.max(bytes, 1), Long.BYTES) * Long.BYTES);
    buffers.put(buffer.address(), buffer);
    return buffer.address();
  }

  /** Memory in which each byte is {@code value}. */
  public long allocateFilled(long bytes, int value) {
    long address = allocate(bytes);
    fill(address, bytes, value);
    return address;
  }

  /** Memory in which each int is {@code value}. */
  public long allocateInts(int count, int value) {
    long address = allocate((long) count * Integer.BYTES);
    if (count > 0) {
      check(JCudaDriver.cuMemsetD32Async(Address.of(address), value, count, stream), "fill");
    }
    return address;
  }

  public void fill(long address, long bytes, int value) {
    if (bytes > 0) {
      check(JCudaDriver.cuMemsetD8Async(Address.of(address), (byte) value, bytes, stream), "fill");
    }
  }

  /** The length as an int, if a result may have that many items of this size. */
  public int checkedLength(long items, int itemBytes) {
    if (items > Limits.MAX_ARRAY_LENGTH || items * itemBytes > maxResultBytes) {
      throw new BatchTooLargeException("a result of " + items + " items is too large for a batch");
    }
    return (int) items;
  }

  /** A new copy of device memory. */
  public long copy(long address, long bytes) {
    long copy = allocate(bytes);
    check(
        JCudaDriver.cuMemcpyDtoDAsync(Address.of(copy), Address.of(address), bytes, stream),
        "copy");
    return copy;
  }

  /** Copies {@code count} items of a primitive array to {@code address}. */
  public void write(Kind kind, Object array, int count, long address) {
    lane.staging().upload(kind, array, count, address, stream);
  }

  /** Copies {@code count} items of a primitive array to new memory. */
  public long upload(Kind kind, Object array, int count) {
    long address = allocate((long) count * kind.width());
    write(kind, array, count, address);
    return address;
  }

  /** Waits for the queued work and reads {@code count} items into a primitive array. */
  public Object read(Kind kind, long address, int count) {
    return lane.staging().download(kind, count, address, stream);
  }

  /** Copies the arguments to the device, runs the kernel there and copies the result back. */
  public Column roundTrip(Kernel kernel, Column... arguments) {
    DeviceColumn[] uploaded =
        Stream.of(arguments)
            .map(each -> DeviceColumns.upload(this, each))
            .toArray(DeviceColumn[]::new);
    return DeviceColumns.download(this, kernel.launch(this, uploaded));
  }

  /** What {@code upload} returned for this table, running it if the table is not on this GPU. */
  public <T> T resident(Table table, Function<DeviceScope, T> upload) {
    return device
        .tables()
        .acquire(
            table,
            tableReleases,
            kept -> {
              try (DeviceScope scope =
                  new DeviceScope(
                      device, lane, stream, lastingAllocator, lastingAllocator, Long.MAX_VALUE)) {
                T uploaded = upload.apply(scope);
                scope.synchronize();
                kept.addAll(scope.buffers.values());
                scope.buffers.clear();
                return uploaded;
              }
            });
  }

  /** The address of an int that a kernel sets when it meets a value that the function refuses. */
  public long faultFlag() {
    if (faultFlag == 0) {
      faultFlag = allocateFilled(Integer.BYTES, 0);
    }
    return faultFlag;
  }

  /** Waits for the queued kernels and declines the batch if one has set the {@link #faultFlag}. */
  public void declineOnFault() {
    if (((int[]) read(Kind.INT, faultFlag(), 1))[0] != 0) {
      throw DeviceDeclinedException.refusedValue();
    }
  }

  /** The blocks that hold this many threads. */
  public static int blocks(long threads) {
    return Math.toIntExact(Math.ceilDiv(threads, BLOCK));
  }

  /** Launches a kernel that strides over its work with up to {@code threads} threads. */
  public void forEach(CudaFunction function, long threads, Object... arguments) {
    long enough = (long) device.multiprocessors() * BLOCKS_PER_MULTIPROCESSOR * BLOCK;
    launch(function, blocks(Math.min(threads, enough)), arguments);
  }

  /**
   * Launches a kernel, unless there are no blocks.
   *
   * @param arguments an Integer or Boolean for an {@code int}, a Long for an {@code i64} or a
   *     pointer, a {@link DeviceColumn} for a {@code Column}, a long[] for any other struct
   */
  public void launch(CudaFunction function, int blocks, Object... arguments) {
    launchSharing(function, blocks, 0, arguments);
  }

  /**
   * The most that {@link #launchSharing} can give a kernel with few shared variables of its own.
   */
  public int maxSharedBytes() {
    return device.maxSharedBytes();
  }

  /** As {@link #launch}, giving each block this much dynamic shared memory. */
  public void launchSharing(CudaFunction function, int blocks, int bytes, Object... arguments) {
    if (blocks == 0) {
      return;
    }
    Pointer[] values = new Pointer[arguments.length];
    Arrays.setAll(values, i -> pointerTo(arguments[i]));
    CUfunction loaded = device.forLaunch(function, bytes > 0);
    check(
        JCudaDriver.cuLaunchKernel(
            loaded, blocks, 1, 1, BLOCK, 1, 1, bytes, stream, Pointer.to(values), null),
        "launch " + function.name());
  }

  /** The memory image of a struct. Each number or flag in it is an {@code i64} or a pointer. */
  public static long[] struct(Object... fields) {
    LongStream.Builder image = LongStream.builder();
    for (Object field : fields) {
      for (long word : words(field)) {
        image.add(word);
      }
    }
    return image.build().toArray();
  }

  private static long[] words(Object value) {
    return switch (value) {
      case Number number -> new long[] {number.longValue()};
      case Boolean flag -> new long[] {flag ? 1 : 0};
      case DeviceColumn column -> column.image();
      default -> (long[]) value;
    };
  }

  /** The driver reads as many bytes as the parameter has, so an int is a word's low half. */
  private static Pointer pointerTo(Object argument) {
    return Pointer.to(words(argument));
  }

  /** Waits for the queued work. */
  public void synchronize() {
    check(JCudaDriver.cuStreamSynchronize(stream), "finish its work");
  }

  @Override
  public void close() {
    try {
      synchronize();
    } finally {
      buffers.values().forEach(DeviceBuffer::close);
      tableReleases.forEach(Runnable::run);
    }
  }
}
