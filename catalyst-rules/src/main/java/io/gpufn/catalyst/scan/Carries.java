package io.gpufn.catalyst.scan;

import io.gpufn.bridge.Parcel;
import io.gpufn.catalyst.sort.BlockShuffle;
import io.gpufn.catalyst.tree.Rdds;
import io.gpufn.kernels.sort.RangeBounds;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.spark.rdd.RDD;

/** Works out the state that enters each partition. The driver sees one summary per partition. */
final class Carries {
  private Carries() {}

  /**
   * Summarizes, in parallel, the partitions that end inside a group, and chains the summaries.
   *
   * @param repeatable whether computing the input again gives the same rows
   */
  static List<PartitionScan.Entry> of(
      RDD<BlockShuffle.Block> blocks, RangeBounds bounds, PartitionScan scan, boolean repeatable) {
    List<Integer> open =
        IntStream.range(0, bounds.partitions()).filter(bounds::endsInsideGroup).boxed().toList();
    Iterator<Parcel<PartitionScan.Summaries>> summaries =
        Rdds.<BlockShuffle.Block, Parcel<PartitionScan.Summaries>>collect(
                blocks,
                open,
                (partition, received) -> Rdds.single(new Parcel<>(scan.summarize(received), 0)))
            .iterator();
    List<PartitionScan.Entry> entries = new ArrayList<>();
    PartitionScan.Entry entry = PartitionScan.Entry.FRESH;
    for (int partition = 0; partition < bounds.partitions(); partition++) {
      if (!bounds.endsInsideGroup(partition)) {
        entries.add(entry);
        entry = PartitionScan.Entry.FRESH;
        continue;
      }
      PartitionScan.Summaries summary = summaries.next().contents();
      entries.add(repeatable ? entry : entry.expecting(summary.senders()));
      if (!summary.scans().get(0).isEmpty()) {
        entry =
            new PartitionScan.Entry(
                bounds.groupAtEnd(partition), after(summary, entry, blocks, partition, scan), null);
      }
    }
    return entries;
  }

  private static List<Running> after(
      PartitionScan.Summaries summary,
      PartitionScan.Entry entry,
      RDD<BlockShuffle.Block> blocks,
      int partition,
      PartitionScan scan) {
    List<Running> states = new ArrayList<>();
    for (Summary each : summary.scans()) {
      Optional<Running> state =
          each.after(entry.group() == null ? null : entry.states().get(states.size()));
      if (state.isEmpty()) {
        // Rare: this partition is scanned in order before the next one's entry is known.
        List<Parcel<Running[]>> scanned =
            Rdds.collect(
                blocks,
                List.of(partition),
                (index, received) -> Rdds.single(new Parcel<>(scan.endStates(received, entry), 0)));
        return List.of(scanned.get(0).contents());
      }
      states.add(state.get());
    }
    return List.copyOf(states);
  }
}
