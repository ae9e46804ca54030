package io.gpufn.kernels.column;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInput;
import java.io.DataInputStream;
import java.io.DataOutput;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.lang.foreign.MemorySegment;
import java.util.BitSet;

/**
 * The serialized form of a {@link Column}: its buffers copied in bulk, with integers narrowed to
 * the width of their range.
 */
public final class PackedColumn implements Serializable {
  private static final long serialVersionUID = 1;
  private static final int PIECE_BYTES = 1 << 16;

  private transient Column column;

  PackedColumn(Column column) {
    this.column = column;
  }

  private void writeObject(ObjectOutputStream out) throws IOException {
    out.defaultWriteObject();
    write(column, out, newPiece(column.bytes()));
  }

  private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException {
    in.defaultReadObject();
    column = read(in);
  }

  private Object readResolve() {
    return column;
  }

  public static byte[] pack(Column column) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream(Math.toIntExact(column.bytes() + 256));
    try {
      write(column, new DataOutputStream(bytes), newPiece(column.bytes()));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.toByteArray();
  }

  public static Column unpack(byte[] bytes) {
    try {
      return read(new DataInputStream(new ByteArrayInputStream(bytes)));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static byte[] newPiece(long bytes) {
    return new byte[(int) Math.min(PIECE_BYTES, bytes + Long.BYTES)];
  }

  private static void write(Column column, DataOutput out, byte[] piece) throws IOException {
    Kind kind = column.kind();
    out.writeByte(kind.ordinal());
    out.writeInt(column.size());
    BitSet nulls = column.nulls();
    long[] mask = nulls == null ? new long[0] : nulls.toLongArray();
    writeArray(Kind.LONG, mask, mask.length, out, piece);
    writeArray(Kind.INT, column.offsets(), kind.hasOffsets() ? column.size() + 1 : 0, out, piece);
    if (kind == Kind.INT || kind == Kind.LONG) {
      writeNarrowed(column.bits(), column.size(), out, piece);
    } else {
      writeArray(kind, column.data(), column.dataLength(), out, piece);
    }
    out.writeInt(column.childCount());
    for (int i = 0; i < column.childCount(); i++) {
      write(column.child(i), out, piece);
    }
  }

  private static Column read(DataInput in) throws IOException {
    Kind kind = Kind.values()[in.readByte()];
    int size = in.readInt();
    BitSet nulls = BitSet.valueOf((long[]) readArray(Kind.LONG, in));
    int[] offsets = (int[]) readArray(Kind.INT, in);
    Object data =
        kind == Kind.INT || kind == Kind.LONG ? readNarrowed(kind, size, in) : readArray(kind, in);
    Column[] children = new Column[in.readInt()];
    for (int i = 0; i < children.length; i++) {
      children[i] = read(in);
    }
    return new Column(kind, size, data, nulls, offsets, children);
  }

  private static void writeNarrowed(long[] values, int size, DataOutput out, byte[] piece)
      throws IOException {
    long base = size == 0 ? 0 : values[0];
    long used = 0;
    for (int i = 0; i < size; i++) {
      long delta = values[i] - base;
      used |= delta ^ (delta >> 63);
    }
    Kind narrow =
        used < 1 << 7
            ? Kind.BYTE
            : used < 1 << 15 ? Kind.SHORT : used < 1L << 31 ? Kind.INT : Kind.LONG;
    out.writeByte(narrow.ordinal());
    out.writeLong(narrow == Kind.LONG ? 0 : base);
    writeArray(
        narrow,
        narrow == Kind.LONG ? values : narrow.narrow(values, size, -base),
        size,
        out,
        piece);
  }

  private static Object readNarrowed(Kind kind, int size, DataInput in) throws IOException {
    Kind narrow = Kind.values()[in.readByte()];
    long base = in.readLong();
    Object stored = readArray(narrow, in);
    long[] values = narrow == Kind.LONG ? (long[]) stored : narrow.widen(stored, size, base);
    return kind == Kind.LONG ? values : kind.narrow(values, size, 0);
  }

  private static void writeArray(Kind kind, Object array, int count, DataOutput out, byte[] piece)
      throws IOException {
    out.writeInt(count);
    for (int from = 0, items; from < count; from += items) {
      items = Math.min(count - from, piece.length / kind.width());
      MemorySegment.ofArray(piece).copyFrom(kind.bytesOf(array, from, items));
      out.write(piece, 0, items * kind.width());
    }
  }

  private static Object readArray(Kind kind, DataInput in) throws IOException {
    int count = in.readInt();
    Object array = kind.newArray(count);
    byte[] piece = newPiece((long) count * kind.width());
    for (int from = 0, items; from < count; from += items) {
      items = Math.min(count - from, piece.length / kind.width());
      in.readFully(piece, 0, items * kind.width());
      kind.bytesOf(array, from, items)
          .copyFrom(Kind.BYTE.bytesOf(piece, 0, (long) items * kind.width()));
    }
    return array;
  }
}
