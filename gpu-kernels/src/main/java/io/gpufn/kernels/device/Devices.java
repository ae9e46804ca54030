package io.gpufn.kernels.device;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import jcuda.driver.CUresult;
import jcuda.driver.JCudaDriver;

/** Loads the CUDA driver on first use and opens each GPU once per process. */
public final class Devices {
  private static final String TEMP_FOLDER = "java.io.tmpdir";
  private static final Map<Integer, Device> OPEN = new ConcurrentHashMap<>();

  private Devices() {}

  /** Why this process cannot use a GPU, if it cannot. */
  public static Optional<String> unavailableReason() {
    return Driver.PROBLEM;
  }

  /**
   * The GPU with this CUDA device number.
   *
   * @throws DeviceException if it is missing or an earlier failure has broken its context
   */
  public static Device get(int ordinal) {
    if (Driver.PROBLEM.isPresent()) {
      throw new DeviceException(Driver.PROBLEM.get());
    }
    Device device = OPEN.computeIfAbsent(ordinal, Device::new);
    device.requireWorking();
    return device;
  }

  /** Frees a table's copy on each GPU, as soon as no batch is reading it. */
  public static void evict(UUID table) {
    OPEN.values().forEach(device -> device.tables().evict(table::equals));
  }

  /** Frees the copies of all tables. */
  public static void evictAll() {
    OPEN.values().forEach(device -> device.tables().evict(table -> true));
  }

  /** The device and pinned memory that this process holds through the driver. */
  public static long heldBytes() {
    return OPEN.values().stream().mapToLong(Device::heldBytes).sum();
  }

  /** The number of kernels that this process has launched. */
  public static long launchCount() {
    return OPEN.values().stream().mapToLong(Device::launchCount).sum();
  }

  /** Loaded on first use, so that a process that wants no GPU never touches JCuda. */
  private static final class Driver {
    static final Optional<String> PROBLEM = load();

    private static Optional<String> load() {
      try {
        int result = initializeInPrivateFolder();
        return result == CUresult.CUDA_SUCCESS
            ? Optional.empty()
            : Optional.of("the NVIDIA driver found no GPU (" + CUresult.stringFor(result) + ")");
      } catch (LinkageError e) {
        return Optional.of("no NVIDIA driver for x86-64 Linux (libcuda.so.1) could be loaded");
      } catch (IOException e) {
        return Optional.of("JCuda could not be unpacked: " + e);
      }
    }

    /**
     * JCuda unpacks its library to a fixed name in the temp folder and loads whatever is there. A
     * folder of our own keeps other executors, class loaders and users out of it. The folder stays
     * until exit, since another thread may have read the property meanwhile.
     */
    private static int initializeInPrivateFolder() throws IOException {
      File folder = Files.createTempDirectory("gpufn-jcuda").toFile();
      folder.deleteOnExit();
      // An interned string is the one lock that every class loader shares.
      synchronized (TEMP_FOLDER) {
        String shared = System.setProperty(TEMP_FOLDER, folder.getPath());
        try {
          return JCudaDriver.cuInit(0);
        } finally {
          System.setProperty(TEMP_FOLDER, shared);
          for (File library : Objects.requireNonNullElse(folder.listFiles(), new File[0])) {
            library.deleteOnExit();
          }
        }
      }
    }
  }
}
