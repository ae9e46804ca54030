package ai.rapids.cudf;

/**
 * The classes in this package stand in for cuDF's, which need a real GPU, over memory that the
 * simulator can give. They keep cuDF's signatures and its rules on who closes what.
 */
public class BaseDeviceMemoryBuffer {
  private final long address;

  BaseDeviceMemoryBuffer(long address) {
    this.address = address;
  }

  public final long getAddress() {
    return address;
  }
}
