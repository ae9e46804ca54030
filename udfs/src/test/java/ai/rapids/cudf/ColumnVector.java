package ai.rapids.cudf;

import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Takes over its buffers. Counting the NULLs of a new vector allocates, and so may fail. */
public final class ColumnVector extends ColumnView {
  private final List<DeviceMemoryBuffer> owned;

  public ColumnVector(
      DType type,
      long rows,
      Optional<Long> nulls,
      DeviceMemoryBuffer data,
      DeviceMemoryBuffer validity,
      DeviceMemoryBuffer offsets,
      List<DeviceMemoryBuffer> toClose,
      long[] childHandles) {
    super(type, rows, data, validity, offsets, children(childHandles));
    owned =
        Stream.concat(Stream.of(data, validity, offsets).filter(Objects::nonNull), toClose.stream())
            .toList();
  }

  private static ColumnView[] children(long[] handles) {
    DeviceMemoryBuffer.mayFail();
    return LongStream.of(handles)
        .mapToObj(handle -> Objects.requireNonNull(OPEN.get(handle)))
        .toArray(ColumnView[]::new);
  }

  @Override
  public void close() {
    super.close();
    owned.forEach(DeviceMemoryBuffer::close);
  }
}
