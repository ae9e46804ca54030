package io.gpufn.benchmarks.query;

import io.gpufn.benchmarks.runner.SparkMlEncoding;
import java.util.List;
import java.util.stream.Stream;

/** The queries that are timed. */
final class Workloads {
  /** A digest of arrays of float sums, which a GPU may round differently. */
  static final String ROUNDED_TOTAL = "count(*), round(sum(aggregate(y, 0d, (a, b) -> a + b)), 1)";

  private Workloads() {}

  static List<Workload> all() {
    return Stream.of(lookups(), scans(), oneHots(), samples(), topKs())
        .flatMap(List::stream)
        .toList();
  }

  static Workload membership(String name, double target, String probes, String set) {
    return Workload.of(
            name,
            target,
            "SELECT count(*) FROM %s WHERE in_static_lut(k, (%s))".formatted(probes, set),
            "SELECT /*+ BROADCAST(s) */ count(*) FROM %s p LEFT SEMI JOIN (%s) s ON p.k = s.k"
                .formatted(probes, set))
        .above("SELECT count(k) + (SELECT count(k) FROM (%s)) FROM %s".formatted(set, probes));
  }

  private static List<Workload> lookups() {
    return List.of(
        membership("lut-longs", 2.5, "long_probes", "SELECT k FROM long_set"),
        Workload.rewritten(
            "lut-in-subquery",
            4,
            "SELECT count(*) FROM long_probes WHERE k IN (SELECT k FROM long_set)"),
        membership("lut-strings", 1.3, "text_probes", "SELECT k FROM text_set"),
        membership("lut-100-keys", 1, "long_probes", "SELECT xxhash64(id) AS k FROM range(100)"),
        membership(
            "lut-1-percent-hit", 2, "long_probes", "SELECT xxhash64(id) AS k FROM range({200000})"),
        membership(
            "lut-99-percent-hit",
            2,
            "long_probes",
            "SELECT xxhash64(id) AS k FROM range({19800000})"),
        membership("lut-dense", 2, "dense_probes", "SELECT id * 4 AS k FROM range({5000000})"),
        membership(
            "lut-ten-rows", 1, "(SELECT id AS k FROM range(10))", "SELECT id AS k FROM range(3)"),
        Workload.rewritten(
            "lut-not-in",
            2,
            "SELECT count(*) FROM long_probes WHERE k NOT IN (SELECT k FROM long_set)"),
        Workload.of(
                "lut-get",
                2,
                "SELECT sum(static_lut_get(k, (SELECT k, k % 9 FROM long_set))) FROM long_probes",
                "SELECT /*+ BROADCAST(s) */ sum(v) FROM long_probes p LEFT JOIN (SELECT k, k % 9 AS v FROM long_set) s ON p.k = s.k")
            .above("SELECT count(k) + (SELECT count(k) FROM long_set) FROM long_probes"));
  }

  private static List<Workload> scans() {
    String ewma =
        "SELECT g, ts, prefix_scan(x, weight => 0.5) OVER (PARTITION BY g ORDER BY ts) AS y FROM events";
    return List.of(
        Workload.of(
            "scan-table",
            3,
            "SELECT ts, prefix_scan(x) OVER (ORDER BY ts) FROM events",
            "SELECT ts, sum(x) OVER (ORDER BY ts) FROM events"),
        Workload.of(
            "scan-groups",
            3,
            "SELECT g, ts, prefix_scan(x) OVER (PARTITION BY g ORDER BY ts) FROM events",
            "SELECT g, ts, sum(x) OVER (PARTITION BY g ORDER BY ts) FROM events"),
        Workload.rewritten(
            "scan-unchanged-sum", 3, "SELECT ts, sum(x) OVER (ORDER BY ts) FROM events"),
        // Spark has no recurrence. Its best is a fold per group, which gives only the last value.
        Workload.of(
            "scan-ewma",
            2,
            "SELECT g, round(max_by(y, ts), 6) FROM (" + ewma + ") GROUP BY g",
            "SELECT g, round(aggregate(sort_array(collect_list((ts, x))), 0d, (y, e) -> e.x + 0.5d * y), 6) FROM events GROUP BY g"),
        Workload.of(
                "scan-arrays",
                20,
                "SELECT prefix_scan(xs) AS y FROM short_arrays",
                "SELECT aggregate(xs, cast(array() AS ARRAY<DOUBLE>),"
                    + " (ys, x) -> array_append(ys, coalesce(try_element_at(ys, -1), 0d) + x)) AS y FROM short_arrays")
            .comparing(ROUNDED_TOTAL));
  }

  private static List<Workload> oneHots() {
    return List.of(
        Workload.of(
            "one-hot-dense",
            8,
            "SELECT one_hot(c, 100) FROM classes",
            "SELECT transform(sequence(0, 99), i -> if(i = c, 1f, 0f)) FROM classes"),
        Workload.of(
                "one-hot-vector",
                2,
                "SELECT one_hot(label, (SELECT label FROM classes), format => 'vector') AS v FROM classes",
                "SELECT v FROM encoded_by_ml /* of classes */")
            .comparing("count(*), sum(hash(v))")
            .beforeBuiltIn(new SparkMlEncoding())
            .above("SELECT label, (SELECT count(label) FROM classes) FROM classes"),
        Workload.of(
            "one-cold",
            1,
            "SELECT one_cold(xs) FROM long_arrays",
            "SELECT int(array_position(xs, array_max(xs)) - 1) FROM long_arrays"),
        Workload.of(
                "one-cold-against-reading",
                0.87,
                "SELECT one_cold(xs) FROM long_arrays",
                "SELECT xs[int(id % 9)] FROM long_arrays")
            .comparing("count(*)"),
        Workload.of(
                "one-hot-embedding",
                2,
                "SELECT one_hot_matmul(abs(ts % {100000}), (SELECT * FROM embeddings)) FROM events",
                "SELECT /*+ BROADCAST(e) */ vector FROM events JOIN embeddings e ON abs(ts % {100000}) = e.id")
            .above(
                "SELECT if(ts = 0, NULL, array_repeat(0f, 32)), (SELECT count(vector) FROM embeddings) FROM events"));
  }

  private static List<Workload> samples() {
    return List.of(
        Workload.of(
                "sample-range",
                40,
                "SELECT id FROM shuffle_sample({100000000}, 1000, 7)",
                "SELECT id FROM range({100000000}) ORDER BY rand(7) LIMIT 1000")
            .comparing("count(DISTINCT id)"),
        Workload.of(
                "sample-per-row",
                2,
                "SELECT shuffle_sample(200, 5, 7, key => id) AS s FROM classes",
                "SELECT slice(shuffle(sequence(0L, 199L)), 1, 5) AS s FROM classes")
            .comparing("sum(size(array_distinct(s)))"),
        Workload.of(
                "sample-table",
                25,
                "SELECT * FROM shuffle_sample(TABLE(scored), {1000000}, 7)",
                "SELECT * FROM scored ORDER BY rand(7) LIMIT {1000000}")
            .comparing("count(DISTINCT id)"),
        Workload.of(
                "sample-per-group",
                2,
                "SELECT * FROM shuffle_sample(TABLE(events), 100, 7, key => 'ts', per => 'g')",
                "SELECT * FROM (SELECT *, row_number() OVER (PARTITION BY g ORDER BY xxhash64(ts)) AS r FROM events) WHERE r <= 100")
            .comparing("count(DISTINCT ts)"));
  }

  private static List<Workload> topKs() {
    return List.of(
        Workload.of(
            "topk-arrays",
            3,
            "SELECT approx_topk(xs, 10).value FROM long_arrays",
            "SELECT slice(sort_array(xs, false), 1, 10) FROM long_arrays"),
        Workload.rewritten(
                "topk-unchanged-slice",
                2,
                "SELECT slice(sort_array(xs, false), 1, 10) FROM short_arrays")
            .above("SELECT xs[int(id % 9)] FROM short_arrays"),
        grouped("topk-groups", 7, "scored", "g", "score", 100),
        Workload.rewritten("topk-unchanged-rank", 7, ranked("scored", "g", "score", 100)),
        grouped("topk-rising", 2, "scored", "g", "id", 100),
        grouped("topk-small-groups", 2, "events", "abs(ts % {1000000})", "ts", 3),
        global("topk-k1", 1, 1),
        global("topk-k100000", 2, 100_000));
  }

  private static String ranked(String table, String group, String score, int k) {
    return ("SELECT g, s FROM (SELECT %s AS g, %s AS s, row_number() OVER (PARTITION BY %1$s ORDER BY %2$s DESC) AS r"
            + " FROM %s) WHERE r <= %d")
        .formatted(group, score, table, k);
  }

  static Workload grouped(
      String name, double target, String table, String group, String score, int k) {
    String best =
        "SELECT %s AS g, approx_topk(%s, %d) AS best FROM %s GROUP BY 1"
            .formatted(group, score, k, table);
    return Workload.of(
        name,
        target,
        "SELECT g, explode(best.value) FROM (" + best + ")",
        ranked(table, group, score, k));
  }

  private static Workload global(String name, double target, int k) {
    return Workload.of(
            name,
            target,
            "SELECT inline(approx_topk(score, %d, payload => id)) FROM scored".formatted(k),
            "SELECT score, id FROM scored ORDER BY score DESC, id LIMIT " + k)
        .above("SELECT max(score), max(id) FROM scored");
  }
}
