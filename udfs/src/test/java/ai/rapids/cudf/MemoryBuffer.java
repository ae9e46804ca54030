package ai.rapids.cudf;

/**
 * The classes in this package stand in for cuDF's, which need a real GPU, over memory that the
 * simulator can give. They keep cuDF's signatures and its rules on who closes what.
 */
public abstract class MemoryBuffer implements AutoCloseable {
  private final long address;
  private int references = 1;

  MemoryBuffer(long address) {
    this.address = address;
  }

  abstract void free();

  public final long getAddress() {
    return address;
  }

  public void incRefCount() {
    references++;
  }

  public int getRefCount() {
    return references;
  }

  @Override
  public void close() {
    if (--references < 0) {
      throw new IllegalStateException("Close called too many times");
    } else if (references == 0) {
      free();
    }
  }
}
