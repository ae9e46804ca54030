package io.gpufn.catalyst.scan;

import io.gpufn.catalyst.columnar.SpilledRun;
import io.gpufn.catalyst.tree.Rdds;
import io.gpufn.kernels.column.Column;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Chunks that can be put back, and looked at before their turn. */
final class ChunkQueue {
  /** The first of these is read first. */
  private final Deque<scala.collection.Iterator<Column>> sources = new ArrayDeque<>();

  ChunkQueue(scala.collection.Iterator<Column> chunks) {
    sources.push(chunks);
  }

  @Nullable Column poll() {
    while (!sources.isEmpty() && !sources.getFirst().hasNext()) {
      sources.pop();
    }
    return sources.isEmpty() ? null : sources.getFirst().next();
  }

  @Nullable Column peek() {
    Column next = poll();
    if (next != null) {
      push(next);
    }
    return next;
  }

  void push(Column chunk) {
    sources.push(Rdds.single(chunk));
  }

  /**
   * The next chunks up to and with the first that fails a test, which stay in the queue. Those that
   * pass may be more than fit in memory, and wait on disk.
   */
  scala.collection.Iterator<Column> preview(Predicate<Column> test) {
    if (!nextPasses(test)) {
      return peeked();
    }
    SpilledRun run = new SpilledRun(Rdds.iterator(() -> nextPasses(test) ? poll() : null));
    scala.collection.Iterator<Column> last = peeked();
    sources.push(
        run.read()
            .<Column>concat(() -> {
              run.close();
              return Rdds.none();
            }));
    return run.read().<Column>concat(() -> last);
  }

  private boolean nextPasses(Predicate<Column> test) {
    Column next = peek();
    return next != null && test.test(next);
  }

  private scala.collection.Iterator<Column> peeked() {
    Column next = peek();
    return next == null ? Rdds.none() : Rdds.single(next);
  }
}
