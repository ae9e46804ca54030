package io.gpufn.kernels.device;

import io.gpufn.kernels.column.Kind;
import java.util.List;

/**
 * A column in device memory, in cuDF's layout. It owns nothing. An address of 0 means that the
 * buffer is absent; the first offset need not be 0; values under NULLs are garbage.
 *
 * @param validity one bit per row, lowest first, set where the row is not NULL
 */
public record DeviceColumn(
    Kind kind, int size, long data, long validity, long offsets, List<DeviceColumn> children) {
  /** Stands for an optional argument that was not given. */
  public static final DeviceColumn ABSENT = new DeviceColumn(Kind.BYTE, -1, 0, 0, 0, List.of());

  public static DeviceColumn list(int size, long validity, long offsets, DeviceColumn elements) {
    return new DeviceColumn(Kind.LIST, size, 0, validity, offsets, List.of(elements));
  }

  public static DeviceColumn struct(long validity, DeviceColumn... fields) {
    return new DeviceColumn(Kind.STRUCT, fields[0].size, 0, validity, 0, List.of(fields));
  }

  /** A list's elements; for any other column, the column itself. */
  public DeviceColumn elements() {
    return kind == Kind.LIST ? children.get(0) : this;
  }

  /** How many lists enclose the innermost values. */
  public int nesting() {
    return kind == Kind.LIST ? 1 + elements().nesting() : 0;
  }

  /** The memory image of {@code Column} in {@code column.cuh}. */
  public long[] image() {
    return new long[] {data, validity, offsets, (size & 0xFFFFFFFFL) | (long) kind.ordinal() << 32};
  }
}
