package io.gpufn.kernels.device;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gpufn.kernels.Table;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class ResidentTablesTest {
  private final ResidentTables tables = new ResidentTables(100);
  private final List<String> events = new ArrayList<>();

  private static Table sized(long bytes) {
    return new Table() {
      @Override
      public long bytes() {
        return bytes;
      }
    };
  }

  /** Returns the action that ends the use. */
  private Runnable use(Table table, String name) {
    List<Runnable> releases = new ArrayList<>();
    DeviceBuffer buffer =
        new DeviceBuffer() {
          @Override
          public long address() {
            return 1;
          }

          @Override
          public void close() {
            events.add("free " + name);
          }
        };
    tables.acquire(table, releases, buffers -> buffers.add(buffer) && events.add("upload " + name));
    return releases.get(0);
  }

  @Test
  void theLeastRecentlyUsedTableMakesRoom() {
    Table a = sized(40);
    use(a, "a").run();
    use(sized(40), "b").run();
    use(a, "a").run();
    use(sized(40), "c").run();
    assertThat(events).containsExactly("upload a", "upload b", "free b", "upload c");
  }

  @Test
  void aTableInUseIsNeverFreed() {
    Table a = sized(70);
    Runnable release = use(a, "a");
    assertThatThrownBy(() -> use(sized(70), "b")).isInstanceOf(DeviceDeclinedException.class);
    tables.evict(a.id()::equals);
    assertThat(events).containsExactly("upload a");
    release.run();
    assertThat(events).containsExactly("upload a", "free a");
  }
}
