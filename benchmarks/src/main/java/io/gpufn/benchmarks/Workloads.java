package io.gpufn.benchmarks;

import java.util.List;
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
        membership("lut-strings", 1.3, "text_probes", "SELECT k FROM text_set"));
  }

  private static List<Workload> scans() {
    return List.of(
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
        Workload.exact(
            "one-cold",
            1,
            "SELECT one_cold(xs) FROM long_arrays",
            "SELECT int(array_position(xs, array_max(xs)) - 1) FROM long_arrays"));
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
            "sum(size(array_distinct(s)))"));
  }

  private static List<Workload> topKs() {
    return List.of(
        Workload.exact(
            "topk-arrays",
            2,
            "SELECT approx_topk(xs, 10).value FROM long_arrays",
            "SELECT slice(sort_array(xs, false), 1, 10) FROM long_arrays"));
  }
}
