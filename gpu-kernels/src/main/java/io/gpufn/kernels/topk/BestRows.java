package io.gpufn.kernels.topk;

import io.gpufn.kernels.column.Column;
import io.gpufn.kernels.column.ColumnBuilder;
import io.gpufn.kernels.sort.RowOrder;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Thins a stream of rows to the first k of each group in some order, in bounded memory. It may let
 * more through, so a final step must follow.
 *
 * <p>Rows gather until there are as many as are kept, and are then sorted and cut back. The k-th
 * row of each full group then turns most newcomers away with one comparison.
 */
public final class BestRows {
  private static final int MIN_GATHERED_ROWS = 1 << 14;

  /** Past this, what is kept is passed on and the work starts afresh. */
  private static final long MAX_BYTES = 32 << 20;

  private final RowOrder order;
  private final int groupKeys;
  private final long k;

  /** The kept rows, sorted, then the batches since. */
  private final List<Column> held = new ArrayList<>();

  private long gatheredRows;
  private long gatheredBytes;
  private long offeredRows;
  private boolean isFutile;
  private @Nullable Cutoffs cutoffs;

  public BestRows(RowOrder order, int groupKeys, long k) {
    this.order = order;
    this.groupKeys = groupKeys;
    this.k = k;
  }

  /** Takes a batch, and returns any rows that must be passed on now. */
  public Optional<Column> offer(Column batch) {
    if (isFutile) {
      return Optional.of(batch);
    }
    offeredRows += batch.size();
    Column contenders = cutoffs == null ? batch : cutoffs.filter(batch);
    if (contenders.size() > 0) {
      held.add(contenders);
      gatheredRows += contenders.size();
      gatheredBytes += contenders.bytes();
    }
    long wanted = Math.max(MIN_GATHERED_ROWS, cutoffs == null ? 0 : cutoffs.rows.size());
    if ((gatheredRows < wanted && gatheredBytes < MAX_BYTES) || cut().bytes() < MAX_BYTES) {
      return Optional.empty();
    }
    // With groups this small or k this large, sorting here would only repeat the final step's work.
    isFutile = 2L * held.get(0).size() > offeredRows;
    return finish();
  }

  /** Returns the rows still held. */
  public Optional<Column> finish() {
    Optional<Column> rest =
        held.isEmpty() ? Optional.empty() : Optional.of(gatheredRows > 0 ? cut() : held.get(0));
    held.clear();
    cutoffs = null;
    offeredRows = 0;
    return rest;
  }

  private Column cut() {
    Column sorted = order.sorted(ColumnBuilder.concat(held));
    BitSet starts = order.changes(sorted, groupKeys);
    int[] kept = new int[sorted.size()];
    int count = 0;
    IntStream.Builder lastOfFullGroups = IntStream.builder();
    for (int start = 0, end; start < sorted.size(); start = end) {
      end = starts.nextSetBit(start + 1) < 0 ? sorted.size() : starts.nextSetBit(start + 1);
      for (int row = start; row < end && row - start < k; row++) {
        kept[count++] = row;
      }
      if (end - start >= k) {
        lastOfFullGroups.add(count - 1);
      }
    }
    Column best = count == sorted.size() ? sorted : sorted.take(kept, count);
    held.clear();
    held.add(best);
    gatheredRows = 0;
    gatheredBytes = 0;
    cutoffs = new Cutoffs(best, lastOfFullGroups.build().toArray());
    return best;
  }

  /** The k-th row of each full group, in an open-addressing table by the group's hash. */
  private final class Cutoffs {
    private final Column rows;
    private final long[] hashes;
    private final long[] prefixes;

    /** The row plus one; 0 in an empty slot. */
    private final int[] lastRows;

    Cutoffs(Column rows, int[] last) {
      this.rows = rows;
      int slots = Integer.highestOneBit(4 * last.length + 1) * 2;
      hashes = new long[slots];
      prefixes = new long[slots];
      lastRows = new int[slots];
      Column lasts = rows.take(last, last.length);
      long[] groupHashes = order.hashes(lasts, groupKeys);
      long[] lastPrefixes = order.prefixes(lasts, groupKeys);
      for (int i = 0; i < last.length; i++) {
        int slot = slotOf(groupHashes[i]);
        hashes[slot] = groupHashes[i];
        prefixes[slot] = lastPrefixes[i];
        lastRows[slot] = last[i] + 1;
      }
    }

    private int slotOf(long hash) {
      int slot = (int) hash & (hashes.length - 1);
      while (hashes[slot] != hash && lastRows[slot] != 0) {
        slot = (slot + 1) & (hashes.length - 1);
      }
      return slot;
    }

    Column filter(Column batch) {
      long[] groups = order.hashes(batch, groupKeys);
      long[] scores = order.prefixes(batch, groupKeys);
      boolean hashIsGroup = groupKeys == 0 || (groupKeys == 1 && isPlain(batch) && isPlain(rows));
      int[] kept = new int[batch.size()];
      int count = 0;
      for (int row = 0; row < groups.length; row++) {
        int slot = slotOf(groups[row]);
        boolean loses =
            scores[row] >= prefixes[slot]
                && lastRows[slot] != 0
                && ((hashIsGroup && scores[row] != prefixes[slot])
                    || losesTo(lastRows[slot] - 1, batch, row));
        if (!loses) {
          kept[count++] = row;
        }
      }
      return count == batch.size() ? batch : batch.take(kept, count);
    }

    private boolean isPlain(Column some) {
      Column key = some.child(order.keys().get(0).field());
      return key.kind().isFixedWidth() && key.nulls() == null;
    }

    private boolean losesTo(int last, Column batch, int row) {
      return order.compare(rows, last, batch, row, groupKeys) == 0
          && order.compare(rows, last, batch, row, order.keys().size()) <= 0;
    }
  }
}
