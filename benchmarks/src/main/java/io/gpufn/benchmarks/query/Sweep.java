package io.gpufn.benchmarks.query;

import io.gpufn.GpuFn;
import io.gpufn.kernels.onehot.Unknown;
import io.gpufn.kernels.scan.ScanOp;
import io.gpufn.udf.ApproxTopKUdf;
import io.gpufn.udf.InStaticLutUdf;
import io.gpufn.udf.KernelUdf;
import io.gpufn.udf.OneColdUdf;
import io.gpufn.udf.OneHotUdf;
import io.gpufn.udf.PrefixScanUdf;
import io.gpufn.udf.ShuffleSampleUdf;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;

/**
 * Each function's other types, options, shapes and interfaces. None may lose to its built-in form.
 */
final class Sweep {
  private Sweep() {}

  static List<Workload> all() {
    return Stream.of(
            lookups(), oneHots(), arrayScans(), windowScans(), samples(), topKs(), interfaces())
        .flatMap(List::stream)
        .toList();
  }

  /** Two expressions over the rows of one table. The floor reads our first argument. */
  private static Workload each(String name, String table, String ours, String builtIn) {
    return Workload.of(
            name,
            1,
            "SELECT " + ours + " AS y FROM " + table,
            "SELECT " + builtIn + " AS y FROM " + table)
        .above("SELECT " + firstArgument(ours) + " IS NULL FROM " + table);
  }

  private static String firstArgument(String call) {
    return call.replaceFirst("\\w+\\((\\w+).*", "$1");
  }

  private static List<Workload> lookups() {
    Stream<Workload> keys =
        Stream.of(
                "i",
                "d",
                "money",
                "wide",
                "time",
                "bytes",
                "pair",
                "text COLLATE UTF8_LCASE",
                "holes",
                "skewed",
                "id")
            .map(key ->
                Workloads.membership(
                    "lut-" + key.replaceFirst(" .*", "-collated"),
                    1,
                    "(SELECT " + key + " AS k FROM mixed)",
                    // Joins are quadratic in a repeated key.
                    "SELECT "
                        + (key.equals("skewed") ? "DISTINCT " : "")
                        + key
                        + " AS k FROM mixed_set"));
    return Stream.concat(
            keys,
            Stream.of(
                Workload.of(
                    "lut-get-text",
                    1,
                    "SELECT static_lut_get(i, (SELECT i, text FROM mixed_set)) FROM mixed",
                    "SELECT /*+ BROADCAST(s) */ s.text FROM mixed LEFT JOIN (SELECT DISTINCT i, text FROM mixed_set) s USING (i)"),
                Workload.of(
                    "lut-get-vector",
                    1,
                    "SELECT static_lut_get(i % {100000}, (SELECT * FROM embeddings)) FROM mixed",
                    "SELECT /*+ BROADCAST(e) */ vector FROM mixed LEFT JOIN embeddings e ON i % {100000} = e.id"),
                each(
                    "lut-get-map",
                    "classes",
                    "static_lut_get(c, map(1, 'a', 2, 'b', 50, 'c'))",
                    "try_element_at(map(1, 'a', 2, 'b', 50, 'c'), c)"),
                each(
                    "lut-short-list",
                    "mixed",
                    "in_static_lut(text, array('t1', 't22', 't333'))",
                    "text IN ('t1', 't22', 't333')"),
                each(
                    "lut-lambda",
                    "ragged",
                    "filter(ns, n -> in_static_lut(n, sequence(0, 999, 7)))",
                    "filter(ns, n -> array_contains(sequence(0, 999, 7), n))")))
        .toList();
  }

  private static List<Workload> oneHots() {
    String labels = "transform(sequence(0, 19), i -> 'label' || i)";
    String dense = "transform(sequence(0, 7), i -> if(i = %s, 1f, 0f))";
    return List.of(
        each(
            "one-hot-narrow",
            "classes",
            "one_hot(c % 3, 3)",
            "array(float(c % 3 = 0), float(c % 3 = 1), float(c % 3 = 2))"),
        each("one-hot-zeros", "classes", "one_hot(c, 8, 'zeros')", dense.formatted("c")),
        each(
            "one-hot-nested",
            "tiny",
            "one_hot(ns, 8, 'zeros')",
            "transform(ns, n -> " + dense.formatted("n") + ")"),
        Workload.of(
            "one-hot-index",
            1,
            "SELECT one_hot(label, " + labels + ", 'extra', 'index') FROM classes",
            "SELECT coalesce(i, 20) FROM classes LEFT JOIN (SELECT posexplode("
                + labels
                + ") AS (i, label)) USING (label)"),
        each(
            "one-hot-labels", "classes", "one_hot_labels(label)", "sort_array(collect_set(label))"),
        each("one-cold-tiny", "tiny", "one_cold(ns)", "int(array_position(ns, array_max(ns)) - 1)"),
        each(
            "one-cold-labels",
            "tiny",
            "one_cold(ns, array('a', 'b', 'c', 'd'))",
            "array('a', 'b', 'c', 'd')[int(array_position(ns, array_max(ns)) - 1)]"),
        Workload.of(
            "embedding-sparse-ids",
            1,
            "SELECT one_hot_matmul(xxhash64(bigint(i % {100000})), (SELECT xxhash64(id), vector FROM embeddings)) FROM mixed",
            "SELECT /*+ BROADCAST(e) */ vector FROM mixed m JOIN embeddings e ON xxhash64(bigint(i % {100000})) = xxhash64(e.id)"),
        scatterAdd("scatter-add", "tiny", "ns"),
        scatterAdd("scatter-add-wide", "short_arrays", "xs"));
  }

  private static Workload scatterAdd(String name, String table, String vector) {
    return Workload.of(
            name,
            1,
            "SELECT explode(flatten(one_hot_scatter_add(id %% 1000, %s, 1000))) AS y FROM %s"
                .formatted(vector, table),
            "SELECT sum(double(n)) AS y FROM (SELECT id %% 1000 AS row, posexplode(%s) AS (i, n) FROM %s) GROUP BY row, i"
                .formatted(vector, table))
        .comparing("round(sum(y))");
  }

  /** A running value in built-in SQL; {@code step} sees the last value y and the element x. */
  private static String fold(String array, String type, String step) {
    return "aggregate(%s, cast(array() AS ARRAY<%s>), (ys, x) -> array_append(ys, cast(%s AS %2$s)))"
        .formatted(array, type, step.replaceAll("\\by\\b", "try_element_at(ys, -1)"));
  }

  private static List<Workload> arrayScans() {
    String sum = "coalesce(y, 0) + x";
    return List.of(
        each("scan-tiny", "tiny", "prefix_scan(ns)", fold("ns", "BIGINT", sum)),
        each("scan-ragged", "ragged", "prefix_scan(ns)", fold("ns", "BIGINT", sum)),
        each(
            "scan-decimals",
            "ragged",
            "prefix_scan(prices)",
            fold("prices", "DECIMAL(22, 2)", sum)),
        each(
            "scan-product",
            "tiny",
            "prefix_scan(ns, 'product')",
            fold("ns", "BIGINT", "coalesce(y, 1) * x")),
        each(
            "scan-max-text",
            "ragged",
            "prefix_scan(words, 'max')",
            fold("words", "STRING", "greatest(y, x)")),
        each(
            "scan-fill",
            "ragged",
            "prefix_scan(holes, 'fill')",
            fold("holes", "INT", "coalesce(x, y)")),
        each(
                "scan-weight",
                "ragged",
                "prefix_scan(ns, weight => 0.5d, initial => 8)",
                fold("ns", "DOUBLE", "x + 0.5d * coalesce(y, 8)"))
            .comparing(Workloads.ROUNDED_TOTAL),
        each(
            "scan-clamped",
            "ragged",
            "prefix_scan(ns, floor => 100, cap => 5000)",
            fold("ns", "BIGINT", "least(5000, greatest(100, " + sum + "))")),
        each(
            "scan-reverse",
            "ragged",
            "prefix_scan(ns, 'min', reverse => true)",
            "reverse(" + fold("reverse(ns)", "INT", "least(y, x)") + ")"));
  }

  private static Workload window(String name, String x, String op, String window) {
    String builtIn = op.equals("fill") ? "last(" + x + ", true)" : op + "(" + x + ")";
    return each(
        "window-" + name,
        "mixed",
        "prefix_scan(%s, '%s') OVER (%s)".formatted(x, op, window),
        "%s OVER (%s ROWS UNBOUNDED PRECEDING)".formatted(builtIn, window));
  }

  private static List<Workload> windowScans() {
    String carrying = "SELECT *, %s(id) OVER (PARTITION BY id %% 100 ORDER BY id DESC) FROM %s";
    return List.of(
        window("sorted", "i", "sum", "ORDER BY id"),
        window("text-order", "i", "sum", "ORDER BY text, id"),
        window("decimals", "money", "sum", "ORDER BY time DESC, id"),
        window("max-text", "text", "max", "PARTITION BY i % 100 ORDER BY d, id"),
        window("fill", "holes", "fill", "PARTITION BY i % 100 ORDER BY id"),
        window("small-groups", "i", "sum", "PARTITION BY text ORDER BY id"),
        window("skewed-groups", "i", "sum", "PARTITION BY skewed ORDER BY id"),
        Workload.rewritten(
            "window-unchanged-row-number",
            1,
            "SELECT text, row_number() OVER (PARTITION BY i ORDER BY id) FROM mixed"),
        Workload.rewritten(
            "window-unchanged-many-columns", 1, carrying.formatted("sum", "mixed_set")),
        Workload.rewritten("window-unchanged-long-text", 1, carrying.formatted("sum", "documents")),
        Workload.of(
            "window-beside-arrays",
            1,
            carrying.formatted("prefix_scan", "ragged"),
            carrying.formatted("sum", "ragged")));
  }

  private static List<Workload> samples() {
    String sizes = "sum(size(y))";
    return List.of(
        each("sample-tiny", "tiny", "shuffle_sample(ns, 2, 7)", "slice(shuffle(ns), 1, 2)")
            .comparing(sizes),
        each("sample-texts", "ragged", "shuffle_sample(words, 5, 7)", "slice(shuffle(words), 1, 5)")
            .comparing(sizes),
        each("sample-whole-array", "short_arrays", "shuffle_sample(xs, 256, 7)", "shuffle(xs)")
            .comparing(sizes),
        each(
                "sample-exclude",
                "ragged",
                "shuffle_sample(1000, 5, 7, id, ns)",
                "slice(shuffle(array_except(sequence(0, 999), ns)), 1, 5)")
            .comparing(sizes),
        each(
                "sample-exclude-array",
                "ragged",
                "shuffle_sample(ns, 999, 7, id, array(1, 2, 3))",
                "shuffle(filter(ns, n -> n NOT IN (1, 2, 3)))")
            .comparing(sizes),
        Workload.of(
            "shuffle-index",
            1,
            "SELECT shuffle_index(id, {5000000}, 7) FROM range({5000000})",
            "SELECT id FROM range({5000000}) ORDER BY rand(7)"),
        Workload.of(
                "sample-keyed",
                1,
                "SELECT * FROM shuffle_sample(TABLE(SELECT id, text FROM mixed), 1000, 7, 'id')",
                "SELECT id, text FROM mixed ORDER BY xxhash64(id) LIMIT 1000")
            .comparing("count(DISTINCT id)"));
  }

  private static Workload sliced(String name, String table, String array, int k) {
    return each(
        "topk-" + name,
        table,
        "approx_topk(%s, %d).value".formatted(array, k),
        "slice(sort_array(%s, false), 1, %d)".formatted(array, k));
  }

  private static List<Workload> topKs() {
    String sliding = "OVER (PARTITION BY label ORDER BY id ROWS 9 PRECEDING)";
    return List.of(
        sliced("tiny", "tiny", "ns", 2),
        sliced("ragged", "ragged", "ns", 5),
        sliced("texts", "ragged", "words", 5),
        sliced("most", "short_arrays", "xs", 200),
        Workload.rewritten(
            "topk-unchanged-tiny", 1, "SELECT slice(sort_array(ns, false), 1, 2) FROM tiny"),
        Workloads.grouped("topk-text-scores", 1, "mixed", "i % 100", "text", 10),
        Workloads.grouped("topk-skewed-groups", 1, "mixed", "skewed", "d", 10),
        each(
                "topk-filtered",
                "classes GROUP BY label",
                "approx_topk(id, 3) FILTER (WHERE c < 50).value",
                "slice(sort_array(collect_list(id) FILTER (WHERE c < 50), false), 1, 3)")
            .above("SELECT max(id), max(c) FROM classes GROUP BY label"),
        each(
            "topk-sliding",
            "classes WHERE id < {200000}",
            "approx_topk(c, 3) " + sliding + ".value",
            "slice(sort_array(collect_list(c) " + sliding + ", false), 1, 3)"),
        Workload.of(
            "topk-beside-a-sum",
            1,
            "SELECT approx_topk(d, 3).value, sum(i) FROM mixed GROUP BY i % 1000",
            "SELECT slice(sort_array(collect_list(d), false), 1, 3), sum(i) FROM mixed GROUP BY i % 1000"));
  }

  /** The floor is a UDF that does nothing with its first argument. */
  private static Workload udf(
      String name, KernelUdf udf, String table, String arguments, String builtIn) {
    String call = "f(" + arguments + ")";
    return each("udf-" + name, table, call, builtIn)
        .beforeOurs(spark -> udf.register(spark, "f"))
        .above(
            new Workload.Query(
                "SELECT f(" + firstArgument(call) + ") FROM " + table,
                spark ->
                    spark
                        .udf()
                        .register(
                            "f", (UDF1<Object, Boolean>) Objects::isNull, DataTypes.BooleanType)));
  }

  private static List<Workload> interfaces() {
    DataType integer = DataTypes.IntegerType;
    List<Integer> members = IntStream.range(0, 500).map(i -> i * 1999).boxed().toList();
    return List.of(
        Workload.of(
                "dataframe-lut",
                1,
                "SELECT count(*) FROM found /* mixed, mixed_set */",
                "SELECT /*+ BROADCAST(s) */ count(*) FROM mixed LEFT SEMI JOIN mixed_set s USING (i)")
            .beforeOurs(spark ->
                spark
                    .table("mixed")
                    .where(
                        GpuFn.inStaticLut(functions.col("i"), spark.table("mixed_set").select("i")))
                    .createOrReplaceTempView("found")),
        udf(
            "lut",
            new InStaticLutUdf(integer, members),
            "mixed",
            "i",
            members.stream().map(String::valueOf).collect(Collectors.joining(", ", "i IN (", ")"))),
        udf(
            "one-hot",
            new OneHotUdf(integer, 100, Unknown.ERROR),
            "classes",
            "c",
            "transform(sequence(0, 99), i -> if(i = c, 1f, 0f))"),
        udf(
            "one-cold",
            new OneColdUdf(DataTypes.createArrayType(DataTypes.DoubleType)),
            "short_arrays",
            "xs",
            "int(array_position(xs, array_max(xs)) - 1)"),
        udf(
            "scan",
            new PrefixScanUdf(integer, ScanOp.SUM),
            "ragged",
            "ns",
            fold("ns", "BIGINT", "coalesce(y, 0) + x")),
        udf(
                "sample",
                new ShuffleSampleUdf(integer, 5),
                "classes",
                "200, id",
                "slice(shuffle(sequence(0L, 199L)), 1, 5)")
            .comparing("sum(size(y))"),
        udf(
                "topk",
                new ApproxTopKUdf(DataTypes.DoubleType, 10),
                "short_arrays",
                "xs",
                "slice(sort_array(xs, false), 1, 10)")
            .comparing("sum(size(y))"));
  }
}
