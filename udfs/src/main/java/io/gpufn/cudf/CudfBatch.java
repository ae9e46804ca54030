package io.gpufn.cudf;

import ai.rapids.cudf.BaseDeviceMemoryBuffer;
import ai.rapids.cudf.ColumnVector;
import ai.rapids.cudf.ColumnView;
import ai.rapids.cudf.DType;
import ai.rapids.cudf.DeviceMemoryBuffer;
import io.gpufn.bridge.Layout;
import io.gpufn.kernels.column.Kind;
import io.gpufn.kernels.device.DeviceAllocator;
import io.gpufn.kernels.device.DeviceBuffer;
import io.gpufn.kernels.device.DeviceColumn;
import io.gpufn.kernels.device.DeviceScope;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.types.BinaryType;
import org.jspecify.annotations.Nullable;

/** Views cuDF's columns as ours and ours as cuDF's, with no copy, in memory from RMM. */
final class CudfBatch implements DeviceAllocator {
  private final Map<Long, DeviceMemoryBuffer> allocated = new HashMap<>();

  @Override
  public DeviceBuffer allocate(long bytes) {
    DeviceMemoryBuffer buffer = DeviceMemoryBuffer.allocate(bytes);
    allocated.put(buffer.getAddress(), buffer);
    return new RmmBuffer(buffer);
  }

  private record RmmBuffer(DeviceMemoryBuffer buffer) implements DeviceBuffer {
    @Override
    public long address() {
      return buffer.getAddress();
    }

    @Override
    public void close() {
      buffer.close();
    }
  }

  static DeviceColumn view(ColumnView view, Layout layout) {
    DType expected = CudfTypes.of(layout.type());
    if (!view.getType().equals(expected)) {
      throw new IllegalArgumentException(
          "Expected a column of " + layout.type().sql() + ", but got cuDF's " + view.getType());
    }
    long data = view.getType().isNestedType() ? 0 : address(view.getData());
    List<DeviceColumn> children = new ArrayList<>();
    for (int i = 0; i < view.getNumChildren(); i++) {
      try (ColumnView child = view.getChildColumnView(i)) {
        // Binary values are lists of bytes there, and laid out as strings here.
        if (layout.kind() == Kind.BYTES) {
          data = address(child.getData());
        } else {
          children.add(view(child, layout.child(i)));
        }
      }
    }
    long offsets = layout.kind().hasOffsets() ? address(view.getOffsets()) : 0;
    return new DeviceColumn(
        layout.kind(), (int) view.getRowCount(), data, address(view.getValid()), offsets, children);
  }

  private static long address(@Nullable BaseDeviceMemoryBuffer buffer) {
    return buffer == null ? 0 : buffer.getAddress();
  }

  /** A vector that shares the column's buffers with the scope, and keeps them when that closes. */
  ColumnVector toVector(DeviceScope scope, DeviceColumn column, Layout layout) {
    List<ColumnView> views = new ArrayList<>();
    List<DeviceMemoryBuffer> inner = new ArrayList<>();
    try {
      ColumnView[] children = childViews(scope, column, layout, views, inner);
      DeviceMemoryBuffer data = layout.type() instanceof BinaryType ? null : buffer(column.data());
      DeviceMemoryBuffer validity = buffer(column.validity());
      DeviceMemoryBuffer offsets = buffer(column.offsets());
      List<DeviceMemoryBuffer> all = new ArrayList<>(inner);
      Stream.of(data, validity, offsets).filter(Objects::nonNull).forEach(all::add);
      all.forEach(DeviceMemoryBuffer::incRefCount);
      try {
        long[] handles = Stream.of(children).mapToLong(ColumnView::getNativeView).toArray();
        return new ColumnVector(
            CudfTypes.of(layout.type()),
            column.size(),
            Optional.empty(),
            data,
            validity,
            offsets,
            inner,
            handles);
      } catch (RuntimeException | Error e) {
        // Depending on where it fails, the constructor has or has not closed the buffers.
        all.forEach(CudfBatch::dropSharedReference);
        throw e;
      }
    } finally {
      views.forEach(ColumnView::close);
    }
  }

  private static void dropSharedReference(DeviceMemoryBuffer buffer) {
    if (buffer.getRefCount() > 1) {
      buffer.close();
    }
  }

  /** Adds each view made to {@code views}, and each buffer under them to {@code buffers}. */
  private ColumnView[] childViews(
      DeviceScope scope,
      DeviceColumn parent,
      Layout layout,
      List<ColumnView> views,
      List<DeviceMemoryBuffer> buffers) {
    if (layout.type() instanceof BinaryType) {
      long end = parent.offsets() + (long) parent.size() * Integer.BYTES;
      int length = ((int[]) scope.read(Kind.INT, end, 1))[0];
      DeviceMemoryBuffer data = keep(parent.data(), buffers);
      ColumnView bytes = new ColumnView(DType.UINT8, length, Optional.of(0L), data, null);
      views.add(bytes);
      return new ColumnView[] {bytes};
    }
    ColumnView[] children = new ColumnView[parent.children().size()];
    for (int i = 0; i < children.length; i++) {
      DeviceColumn child = parent.children().get(i);
      DType type = CudfTypes.of(layout.child(i).type());
      DeviceMemoryBuffer validity = keep(child.validity(), buffers);
      DeviceMemoryBuffer offsets = keep(child.offsets(), buffers);
      children[i] =
          type.isNestedType()
              ? new ColumnView(
                  type,
                  child.size(),
                  Optional.empty(),
                  validity,
                  offsets,
                  childViews(scope, child, layout.child(i), views, buffers))
              : new ColumnView(
                  type,
                  child.size(),
                  Optional.empty(),
                  keep(child.data(), buffers),
                  validity,
                  offsets);
      views.add(children[i]);
    }
    return children;
  }

  private @Nullable DeviceMemoryBuffer keep(long address, List<DeviceMemoryBuffer> buffers) {
    DeviceMemoryBuffer buffer = buffer(address);
    if (buffer != null) {
      buffers.add(buffer);
    }
    return buffer;
  }

  private @Nullable DeviceMemoryBuffer buffer(long address) {
    return address == 0 ? null : Objects.requireNonNull(allocated.get(address));
  }
}
