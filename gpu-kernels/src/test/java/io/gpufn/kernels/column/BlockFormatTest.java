package io.gpufn.kernels.column;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

/** What an exchange needs of a column: its bytes, and a checksum that a retried task repeats. */
class BlockFormatTest {
  private static Column rows(long first) {
    ColumnBuilder names = new ColumnBuilder(Kind.BYTES, 0);
    names.appendBytes(new byte[] {'a', 'b'}, 0, 2);
    names.appendNull();
    names.appendBytes(new byte[0], 0, 0);
    Column numbers = Column.flat(Kind.LONG, 3, new long[] {first, 7, Long.MIN_VALUE}, null);
    return Column.struct(
        null, numbers, names.build(), Column.list(3, new int[] {0, 2, 2, 3}, null, numbers));
  }

  @Test
  void packingKeepsEveryValue() {
    assertThat(PackedColumn.unpack(PackedColumn.pack(rows(1))).toList())
        .isEqualTo(rows(1).toList());
  }

  @Test
  void theDigestIgnoresOrderAndBatchesButNoValue() {
    Column rows = rows(1);
    assertThat(Digest.of(rows))
        .isEqualTo(Digest.of(rows.take(new int[] {2, 0}, 2)) + Digest.of(rows.slice(1, 2)))
        .isNotEqualTo(Digest.of(rows(2)))
        .isNotEqualTo(
            Digest.of(
                Column.struct(
                    null,
                    rows.child(0),
                    rows.child(1).take(new int[] {0, 2, 1}, 3),
                    rows.child(2))));
  }
}
