package ai.rapids.cudf;

import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/** Counts open views, each of which would be a native object. */
public class ColumnView implements AutoCloseable {
  public static final Map<Long, ColumnView> OPEN = new HashMap<>();
  private static long nextHandle;

  private final long handle = ++nextHandle;
  private final DType type;
  private final long rows;
  private final BaseDeviceMemoryBuffer data;
  private final BaseDeviceMemoryBuffer validity;
  private final BaseDeviceMemoryBuffer offsets;
  private final ColumnView[] children;

  ColumnView(
      DType type,
      long rows,
      BaseDeviceMemoryBuffer data,
      BaseDeviceMemoryBuffer validity,
      BaseDeviceMemoryBuffer offsets,
      ColumnView... children) {
    boolean ranged = type.equals(DType.LIST) || type.equals(DType.STRING);
    if ((offsets != null) != ranged
        || type.isNestedType() != (children.length > 0)
        || type.isNestedType() == (data != null)) {
      throw new IllegalArgumentException("Not the buffers of a " + type);
    }
    this.type = type;
    this.rows = rows;
    this.data = data;
    this.validity = validity;
    this.offsets = offsets;
    this.children = children;
    OPEN.put(handle, this);
  }

  public ColumnView(
      DType type,
      long rows,
      Optional<Long> nulls,
      BaseDeviceMemoryBuffer validity,
      BaseDeviceMemoryBuffer offsets,
      ColumnView[] children) {
    this(type, rows, (BaseDeviceMemoryBuffer) null, validity, offsets, children);
  }

  public ColumnView(
      DType type,
      long rows,
      Optional<Long> nulls,
      BaseDeviceMemoryBuffer data,
      BaseDeviceMemoryBuffer validity) {
    this(type, rows, data, validity, null);
  }

  public ColumnView(
      DType type,
      long rows,
      Optional<Long> nulls,
      BaseDeviceMemoryBuffer data,
      BaseDeviceMemoryBuffer validity,
      BaseDeviceMemoryBuffer offsets) {
    this(type, rows, data, validity, offsets);
  }

  public final long getNativeView() {
    return handle;
  }

  public final DType getType() {
    return type;
  }

  public final long getRowCount() {
    return rows;
  }

  public final BaseDeviceMemoryBuffer getData() {
    return rows == 0 ? null : data;
  }

  public final BaseDeviceMemoryBuffer getValid() {
    return validity;
  }

  public final BaseDeviceMemoryBuffer getOffsets() {
    return rows == 0 ? null : offsets;
  }

  public final int getNumChildren() {
    return children.length;
  }

  public final ColumnView getChildColumnView(int index) {
    ColumnView child = children[index];
    return new ColumnView(
        child.type, child.rows, child.data, child.validity, child.offsets, child.children);
  }

  @Override
  public void close() {
    Objects.requireNonNull(OPEN.remove(handle), "closed twice");
  }
}
