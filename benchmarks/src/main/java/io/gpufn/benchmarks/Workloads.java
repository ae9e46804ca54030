package io.gpufn.benchmarks;

import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The queries that are timed. */
final class Workloads {
  private Workloads() {}

  static List<Workload> all() {
    return Stream.of(lookups(), scans(), oneHots(), samples(), topKs())
        .flatMap(List::stream)
        .toList();
  }

  private static Workload membership(String name, double target, String probes, String set) {
    return Workload.exact(
        name,
        target,
        "SELECT count(*) FROM %s WHERE in_static_lut(k, (%s))".formatted(probes, set),
        "SELECT /*+ BROADCAST(s) */ count(*) FROM %s p LEFT SEMI JOIN (%s) s ON p.k = s.k"
            .formatted(probes, set));
  }

  private static List<Workload> lookups() {
    return List.of(
        membership("lut-longs", 2, "long_probes", "SELECT k FROM long_set"),
        Workload.rewritten(
            "lut-in-subquery",
            2,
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
        Workload.rewritten(
            "lut-in-list",
            1,
            IntStream.range(0, 500)
                .mapToObj(i -> Long.toString(i * 39_989L))
                .collect(
                    Collectors.joining(", ", "SELECT count_if(k IN (", ")) FROM dense_probes"))),
        Workload.exact(
            "lut-get",
            2,
            "SELECT sum(static_lut_get(k, (SELECT k, k % 9 FROM long_set))) FROM long_probes",
            "SELECT /*+ BROADCAST(s) */ sum(v) FROM long_probes p LEFT JOIN (SELECT k, k % 9 AS v FROM long_set) s ON p.k = s.k"));
  }

  private static List<Workload> scans() {
    String ewma =
        "SELECT g, ts, prefix_scan(x, weight => 0.5) OVER (PARTITION BY g ORDER BY ts) AS y FROM events";
    return List.of(
        Workload.exact(
            "scan-table",
            2,
            "SELECT ts, prefix_scan(x) OVER (ORDER BY ts) FROM events",
            "SELECT ts, sum(x) OVER (ORDER BY ts) FROM events"),
        Workload.exact(
            "scan-groups",
            2,
            "SELECT g, ts, prefix_scan(x) OVER (PARTITION BY g ORDER BY ts) FROM events",
            "SELECT g, ts, sum(x) OVER (PARTITION BY g ORDER BY ts) FROM events"),
        Workload.rewritten(
            "scan-unchanged-sum", 2, "SELECT ts, sum(x) OVER (ORDER BY ts) FROM events"),
        // Spark has no recurrence. Its best is a fold per group, which gives only the last value.
        Workload.exact(
            "scan-ewma",
            2,
            "SELECT g, round(max_by(y, ts), 6) FROM (" + ewma + ") GROUP BY g",
            "SELECT g, round(aggregate(sort_array(collect_list((ts, x))), 0d, (y, e) -> e.x + 0.5d * y), 6) FROM events GROUP BY g"),
        Workload.exact(
            "scan-arrays",
            10,
            "SELECT prefix_scan(xs) FROM short_arrays",
            "SELECT aggregate(xs, cast(array() AS ARRAY<DOUBLE>),"
                + " (ys, x) -> array_append(ys, coalesce(try_element_at(ys, -1), 0d) + x)) FROM short_arrays"));
  }

  private static List<Workload> oneHots() {
    return List.of(
        Workload.exact(
            "one-hot-dense",
            4,
            "SELECT one_hot(c, 100) FROM classes",
            "SELECT transform(sequence(0, 99), i -> if(i = c, 1f, 0f)) FROM classes"),
        new Workload(
            "one-hot-vector",
            2,
            "SELECT one_hot(label, (SELECT label FROM classes), format => 'vector') AS v FROM classes",
            "SELECT v FROM encoded_by_ml",
            "count(*), sum(hash(v))",
            SparkMlEncoding::fit),
        Workload.exact(
            "one-cold",
            1,
            "SELECT one_cold(xs) FROM long_arrays",
            "SELECT int(array_position(xs, array_max(xs)) - 1) FROM long_arrays"),
        new Workload(
            "one-cold-against-reading",
            0.87,
            "SELECT one_cold(xs) FROM long_arrays",
            "SELECT xs[int(id % 9)] FROM long_arrays",
            "count(*)"),
        Workload.exact(
            "one-hot-embedding",
            2,
            "SELECT one_hot_matmul(abs(ts % {100000}), (SELECT * FROM embeddings)) FROM events",
            "SELECT /*+ BROADCAST(e) */ vector FROM events JOIN embeddings e ON abs(ts % {100000}) = e.id"));
  }

  private static List<Workload> samples() {
    return List.of(
        new Workload(
            "sample-range",
            20,
            "SELECT id FROM shuffle_sample({100000000}, 1000, 7)",
            "SELECT id FROM range({100000000}) ORDER BY rand(7) LIMIT 1000",
            "count(DISTINCT id)"),
        new Workload(
            "sample-per-row",
            2,
            "SELECT shuffle_sample(200, 5, 7, key => id) AS s FROM classes",
            "SELECT slice(shuffle(sequence(0L, 199L)), 1, 5) AS s FROM classes",
            "sum(size(array_distinct(s)))"),
        new Workload(
            "sample-table",
            10,
            "SELECT * FROM shuffle_sample(TABLE(scored), {1000000}, 7)",
            "SELECT * FROM scored ORDER BY rand(7) LIMIT {1000000}",
            "count(DISTINCT id)"),
        new Workload(
            "sample-per-group",
            2,
            "SELECT * FROM shuffle_sample(TABLE(events), 100, 7, key => 'ts', per => 'g')",
            "SELECT * FROM (SELECT *, row_number() OVER (PARTITION BY g ORDER BY xxhash64(ts)) AS r FROM events) WHERE r <= 100",
            "count(DISTINCT ts)"));
  }

  private static List<Workload> topKs() {
    return List.of(
        Workload.exact(
            "topk-arrays",
            2,
            "SELECT approx_topk(xs, 10).value FROM long_arrays",
            "SELECT slice(sort_array(xs, false), 1, 10) FROM long_arrays"),
        Workload.rewritten(
            "topk-unchanged-slice",
            2,
            "SELECT slice(sort_array(xs, false), 1, 10) FROM short_arrays"),
        grouped("topk-groups", 5, "scored", "g", "score", 100),
        Workload.rewritten("topk-unchanged-rank", 5, ranked("scored", "g", "score", 100)),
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

  private static Workload grouped(
      String name, double target, String table, String group, String score, int k) {
    String best =
        "SELECT %s AS g, approx_topk(%s, %d) AS best FROM %s GROUP BY 1"
            .formatted(group, score, k, table);
    return Workload.exact(
        name,
        target,
        "SELECT g, explode(best.value) FROM (" + best + ")",
        ranked(table, group, score, k));
  }

  private static Workload global(String name, double target, int k) {
    return Workload.exact(
        name,
        target,
        "SELECT inline(approx_topk(score, %d, payload => id)) FROM scored".formatted(k),
        "SELECT score, id FROM scored ORDER BY score DESC, id LIMIT " + k);
  }
}
