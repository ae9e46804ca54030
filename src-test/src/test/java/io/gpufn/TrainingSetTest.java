package io.gpufn;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.gpufn.examples.TrainingSet;
import io.gpufn.kernels.testing.OnGpu;
import io.gpufn.testing.TestSpark;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Test;

/** The example job against plain loops over its input. */
class TrainingSetTest {
  private static void check(SparkSession spark) {
    Dataset<Row> events = TrainingSet.generatedEvents(spark);
    Map<Long, List<Row>> byUser =
        events.orderBy("day").collectAsList().stream()
            .collect(Collectors.groupingBy(row -> row.getLong(0)));
    List<Row> users = TrainingSet.build(events, spark.range(0, 100, 2)).users().collectAsList();
    assertThat(users.stream().map(row -> row.getLong(0)))
        .containsExactlyInAnyOrderElementsOf(
            LongStream.range(0, 50).map(i -> 2 * i).boxed().toList());
    for (Row user : users) {
      List<Row> history = byUser.get(user.getLong(0));
      assertThat(user.<Float>getList(1))
          .isEqualTo(
              Stream.of("BR", "FR", "JP")
                  .map(c -> c.equals(history.get(0).get(1)) ? 1f : 0f)
                  .toList());
      long today = history.getLast().getLong(2);
      double activity =
          history.stream()
              .mapToDouble(event -> Math.pow(TrainingSet.DAILY_DECAY, today - event.getLong(2)))
              .sum();
      assertThat(user.getDouble(2)).isCloseTo(activity, within(1e-9));
      Comparator<Row> bestFirst =
          Comparator.<Row>comparingDouble(event -> -event.getDouble(4))
              .thenComparingInt(event -> event.getInt(3));
      assertThat(user.<Integer>getList(3))
          .isEqualTo(
              history.stream().sorted(bestFirst).limit(3).map(event -> event.getInt(3)).toList());
      assertThat(user.<Long>getList(4))
          .hasSize(4)
          .doesNotHaveDuplicates()
          .allMatch(item -> item >= 0 && item < TrainingSet.ITEMS)
          .doesNotContainAnyElementsOf(
              history.stream().map(event -> (long) event.getInt(3)).toList());
    }
  }

  @Test
  void onTheJvm() {
    check(TestSpark.session());
  }

  @Test
  @OnGpu
  void onTheGpu() {
    check(TestSpark.session("spark.gpufn.backend", "gpu"));
  }
}
