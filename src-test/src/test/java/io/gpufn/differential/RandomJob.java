package io.gpufn.differential;

import io.gpufn.kernels.Hashing;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;

/** A seeded random job in built-in SQL, of the kinds that the rewrites take. */
final class RandomJob {
  /** Every relation has these columns, and no id twice. */
  private static final String COLUMNS = "id, g, k, s, d, x";

  /** What a job does with its query. */
  enum Ending {
    COLLECT,
    COLLECT_IN_ORDER,
    WRITE,
    OVERWRITE
  }

  /** A part of the query that is cached or observed, which SQL cannot say. */
  record View(String name, String sql, boolean isCached) {}

  final Map<String, Object> settings = new TreeMap<>();
  final List<View> views = new ArrayList<>();
  final Ending ending;
  final String sql;
  private final Random random;
  private int aliases;

  RandomJob(long seed) {
    random = new Random(Hashing.mix(seed));
    settings.put("spark.sql.adaptive.enabled", random.nextBoolean());
    settings.put("spark.sql.ansi.enabled", random.nextInt(4) > 0);
    settings.put("spark.sql.autoBroadcastJoinThreshold", any("10m", "10m", "1", "-1"));
    settings.put("spark.sql.shuffle.partitions", 2 + random.nextInt(2));
    // Compiling takes most of a small job's time.
    boolean compiles = random.nextInt(3) == 0;
    settings.put("spark.sql.codegen.wholeStage", compiles);
    settings.put("spark.sql.codegen.factoryMode", compiles ? "FALLBACK" : "NO_CODEGEN");
    settings.put(
        "spark.sql.windowExec.buffer.spill.threshold", random.nextInt(12) > 0 ? 1 << 30 : 40);
    settings.put("spark.gpufn.lut.maxBroadcastBytes", random.nextInt(12) > 0 ? "auto" : "300");
    String rows = rewritable(random.nextInt(3) == 0 ? relation(1 + random.nextInt(2)) : table(), 2);
    int kind = random.nextInt(20);
    ending =
        kind < 9
            ? Ending.COLLECT
            : kind < 18 ? Ending.COLLECT_IN_ORDER : kind == 18 ? Ending.WRITE : Ending.OVERWRITE;
    sql =
        switch (ending) {
          case COLLECT ->
              any(
                      "FROM %s",
                      "FROM %s",
                      "SELECT count(*), sum(k), max(x), min(s) FROM %s",
                      "SELECT g, count(x) FROM %s GROUP BY g")
                  .formatted(rows);
          // All but the first of these depend on how the rows lie in their partitions.
          case COLLECT_IN_ORDER ->
              any(
                      "FROM %s ORDER BY id",
                      "FROM %s LIMIT 3",
                      "FROM %s TABLESAMPLE (30 PERCENT) REPEATABLE (7)",
                      "SELECT id, spark_partition_id(), rand(7) FROM %s",
                      "SELECT sum(d / 7), first(id), collect_list(g) FROM %s")
                  .formatted(rows);
          case WRITE -> "FROM " + rows;
          case OVERWRITE ->
              "INSERT OVERWRITE target FROM %s SELECT * WHERE id %s (SELECT id FROM target)"
                  .formatted(rows, any("IN", "NOT IN"));
        };
    // Without adaptive execution Spark itself deletes the target before it reads it.
    if (ending == Ending.OVERWRITE) {
      settings.put("spark.sql.adaptive.enabled", true);
    }
  }

  private String any(String... choices) {
    return choices[random.nextInt(choices.length)];
  }

  private String table() {
    return any(
        "in_parquet",
        "in_parquet",
        "in_parquet",
        "in_parquet",
        "in_orc",
        "in_csv",
        "in_json",
        "long_values",
        "(SELECT " + COLUMNS + " FROM partitioned)",
        random.nextInt(4) == 0 ? "malformed" : "in_parquet");
  }

  private String relation(int depth) {
    if (depth == 0) {
      return table();
    }
    String input = relation(depth - 1);
    return switch (random.nextInt(10)) {
      case 0, 1 -> "(FROM %s SELECT * WHERE %s)".formatted(input, filter());
      case 2 ->
          "(FROM %s UNION ALL SELECT id + %d, g, k, s, d, x FROM %s)"
              .formatted(input, 1000 << depth, table());
      case 3 -> "(FROM %s ORDER BY k, id LIMIT 60)".formatted(input);
      case 4 ->
          "(SELECT f.id, f.g, f.k, f.s, f.d, e.x FROM partitioned f JOIN %s e ON f.p = e.id WHERE e.id < 3)"
              .formatted(input);
      case 5, 6 -> {
        views.add(new View("v" + views.size(), "FROM " + input, random.nextBoolean()));
        yield views.getLast().name();
      }
      default -> rewritable(input, depth - 1);
    };
  }

  private String filter() {
    return any(
        "id % 3 = 1", "id < 40", "k IS NOT NULL", "id * 2 = 1", "g = 2", "100 div (id - 150) < 5");
  }

  private String rewritable(String input, int depth) {
    return switch (random.nextInt(5)) {
      case 0, 1 -> lookup(input, depth);
      case 2, 3 -> window(input);
      default ->
          "(SELECT id, g, k, s, d, bigint(r) AS x FROM (SELECT *, row_number() OVER (PARTITION BY %s ORDER BY %s, id) AS r FROM %s) WHERE %s)"
              .formatted(
                  any("g", "s", "g, k % 2"),
                  any("d DESC", "k NULLS LAST", "s"),
                  input,
                  any("r = 1", "r <= 3", "r < 30", "r % 2 = 0"));
    };
  }

  private String lookup(String input, int depth) {
    String key = any("k", "k", "id", "g", "s", "d");
    String members =
        "(FROM %s SELECT * WHERE %s)"
            .formatted(relation(depth > 0 && random.nextInt(4) == 0 ? depth - 1 : 0), filter());
    String a = "a" + aliases++;
    String in = "%s IN (SELECT %1$s FROM %s)".formatted(key, members);
    String exists =
        "EXISTS (SELECT 1 FROM %s b WHERE b.%s = %s.%2$s%s)"
            .formatted(members, key, a, any("", " AND b.g = " + a + ".g"));
    return random.nextInt(8) == 0
        ? "(SELECT id, g, k, s, d, bigint(%s) AS x FROM %s)".formatted(in, input)
        : "(FROM %s %s SELECT * WHERE %s)"
            .formatted(
                input,
                a,
                any(
                    in,
                    in,
                    "NOT " + in,
                    "NOT " + in,
                    exists,
                    "NOT " + exists,
                    "id < 9 OR NOT " + in));
  }

  private String window(String input) {
    String groups = any("", "PARTITION BY g", "PARTITION BY g", "PARTITION BY s");
    // Tied rows share a RANGE frame, so their order does not matter to these.
    boolean hasTies = random.nextBoolean();
    String order =
        any("k", "d DESC", "s NULLS LAST")
            // By a single key, Spark's radix sort shuffles tied rows whenever it meets a NULL.
            + (!hasTies
                ? ", id" + any("", " ROWS UNBOUNDED PRECEDING")
                : groups.isEmpty() ? ", g" : "");
    String x =
        any(
            "sum(k) OVER w",
            "sum(x) OVER w",
            "count(k) OVER w",
            "max(k) OVER w",
            "bigint(sum(cast(g AS DECIMAL(20, 2))) OVER w)",
            hasTies ? "min(x) OVER w" : "bigint(sum(1) OVER w)");
    String s = any("s", "max(s) OVER w", hasTies ? "s" : "last(s, true) OVER w");
    String d = hasTies ? "d" : any("d", "sum(d) OVER w");
    return "(SELECT id, g, k, %s AS s, %s AS d, %s AS x FROM %s WINDOW w AS (%s ORDER BY %s))"
        .formatted(s, d, x, input, groups, order);
  }

  @Override
  public String toString() {
    return "%s %s %s%n%s".formatted(ending, settings, views, sql);
  }
}
