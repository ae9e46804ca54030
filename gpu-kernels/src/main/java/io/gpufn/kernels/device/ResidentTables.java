package io.gpufn.kernels.device;

import io.gpufn.kernels.Table;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The tables on one GPU, within a budget. The least recently used idle ones make room. */
final class ResidentTables {
  private final long budget;
  private final Map<UUID, Entry> entries = new LinkedHashMap<>(16, 0.75f, true);
  private long usedBytes;

  ResidentTables(long budget) {
    this.budget = budget;
  }

  private static final class Entry {
    final long bytes;
    final List<DeviceBuffer> buffers = new ArrayList<>();
    @Nullable Object uploaded;
    int readers;
    boolean evicted;

    Entry(long bytes) {
      this.bytes = bytes;
    }
  }

  /**
   * The table's device form, which stays valid until the action added to {@code releases} has run.
   *
   * @param upload copies the table, adding its buffers to the list it is given
   */
  <T> T acquire(Table table, List<Runnable> releases, Function<List<DeviceBuffer>, T> upload) {
    Entry entry = reserve(table);
    releases.add(() -> release(entry));
    // Only the tasks that need this table wait for its upload.
    synchronized (entry) {
      if (entry.uploaded == null) {
        try {
          entry.uploaded = upload.apply(entry.buffers);
        } catch (RuntimeException e) {
          evict(table.id()::equals);
          if (e instanceof BatchTooLargeException) {
            throw new DeviceDeclinedException("the table does not fit in the GPU's free memory");
          }
          throw e;
        }
      }
      @SuppressWarnings("unchecked") // A table has one device form.
      T uploaded = (T) entry.uploaded;
      return uploaded;
    }
  }

  private synchronized Entry reserve(Table table) {
    Entry entry = entries.get(table.id());
    if (entry == null) {
      entry = new Entry(table.bytes());
      long allowed = budget - entry.bytes;
      remove((id, other) -> allowed >= 0 && usedBytes > allowed && other.readers == 0);
      if (usedBytes > allowed) {
        throw new DeviceDeclinedException("tables may take only half of the GPU's memory");
      }
      usedBytes += entry.bytes;
      entries.put(table.id(), entry);
    }
    entry.readers++;
    return entry;
  }

  private synchronized void release(Entry entry) {
    entry.readers--;
    freeIfUnused(entry);
  }

  synchronized void evict(Predicate<UUID> which) {
    remove((id, entry) -> which.test(id));
  }

  private void remove(BiPredicate<UUID, Entry> which) {
    for (Iterator<Map.Entry<UUID, Entry>> all = entries.entrySet().iterator(); all.hasNext(); ) {
      Map.Entry<UUID, Entry> next = all.next();
      Entry entry = next.getValue();
      if (which.test(next.getKey(), entry)) {
        all.remove();
        entry.evicted = true;
        freeIfUnused(entry);
      }
    }
  }

  private void freeIfUnused(Entry entry) {
    if (entry.evicted && entry.readers == 0) {
      entry.buffers.forEach(DeviceBuffer::close);
      usedBytes -= entry.bytes;
    }
  }
}
