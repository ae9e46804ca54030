package io.gpufn;

import io.gpufn.testing.InEveryMode;
import io.gpufn.testing.TestSpark;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.BeforeAll;

/** The array functions against built-in SQL, on seeded ragged arrays read from Parquet. */
class ArrayPropertiesTest extends InEveryMode {
  private static String path;

  @BeforeAll
  static void writeRows() {
    path = TestSpark.temporaryFolder().resolve("rows").toString();
    String draw =
        "transform(slice(sequence(1, 60), 1, int(pmod(hash(id), 50))), i -> if(pmod(hash(id, i), 9) = 0, NULL, %s))";
    TestSpark.session()
        .range(0, 150, 1, 2)
        .selectExpr(
            "id",
            "if(id % 17 = 0, NULL, " + draw.formatted("pmod(hash(i, id), 41) - 20") + ") AS ints",
            draw.formatted(
                    "element_at(array(double('NaN'), double('-0.0'), 0d, double('inf'), hash(i, id) / 8d, i, -i, id), pmod(hash(i, id, 1), 8) + 1)")
                + " AS doubles",
            draw.formatted("cast(hash(i, id) / 100 AS decimal(12, 2))") + " AS money",
            draw.formatted(
                    "cast(xxhash64(i, id div 2) % 999999999999999999 * (id % 2 * 2 - 1) div 2 + (id % 3 - 1) * 499999999999999999 AS decimal(18, 0))")
                + " AS fortunes",
            draw.formatted("hex(pmod(hash(i, id), 300))") + " AS words")
        .write()
        .parquet(path);
  }

  /** The running value by a fold over each prefix. */
  private static String running(String array, String start, String step) {
    return "transform(%s, (e, i) -> aggregate(slice(%1$s, 1, i + 1), %s, (y, x) -> if(x IS NULL, y, %s)))"
        .formatted(array, start, step);
  }

  private static String sortedTop(String array, int k, boolean largest) {
    return ("slice(array_sort(filter(transform(%s, (v, i) -> named_struct('value', v, 'index', i)), s -> s.value IS NOT NULL),"
            + " (a, b) -> CASE WHEN a.value = b.value THEN a.index - b.index WHEN a.value %s b.value THEN -1 ELSE 1 END), 1, %d)")
        .formatted(array, largest ? ">" : "<", k);
  }

  @Override
  protected void check(SparkSession spark, boolean ansi) {
    spark.read().parquet(path).createOrReplaceTempView("t");
    String none = "bigint(NULL)";
    assertAgree(
        spark,
        "t",
        "prefix_scan(ints)",
        running("ints", none, "coalesce(y, 0) + x"),
        "prefix_scan(ints, reverse => true)",
        "reverse(" + running("reverse(ints)", none, "coalesce(y, 0) + x") + ")",
        "prefix_scan(ints, weight => -1, initial => id)",
        running("ints", "id", "x - y"),
        "prefix_scan(ints, floor => -id, cap => 9)",
        running("ints", none, "least(greatest(coalesce(y, 0) + x, -id), 9)"),
        "prefix_scan(transform(ints, x -> sign(x) + 0.5), 'product')",
        running("ints", "double(NULL)", "coalesce(y, 1) * (sign(x) + 0.5)"),
        "prefix_scan(money)",
        running(
            "money", "cast(NULL AS decimal(22, 2))", "cast(coalesce(y, 0) + x AS decimal(22, 2))"),
        // These sums outgrow a long, in both directions.
        "prefix_scan(fortunes)",
        running(
            "fortunes",
            "cast(NULL AS decimal(28, 0))",
            "cast(coalesce(y, 0) + x AS decimal(28, 0))"),
        "prefix_scan(doubles, 'max')",
        running("doubles", "double(NULL)", "if(y IS NULL OR x > y, x, y)"),
        "prefix_scan(words, 'min')",
        running("words", "string(NULL)", "least(y, x)"),
        "prefix_scan(money, 'fill')",
        running("money", "cast(NULL AS decimal(12, 2))", "x"));
    assertAgree(
        spark,
        "t",
        "approx_topk(ints, 5)",
        sortedTop("ints", 5, true),
        "approx_topk(doubles, 40, largest => false)",
        sortedTop("doubles", 40, false),
        "approx_topk(cast(doubles AS ARRAY<FLOAT>), 20)",
        sortedTop("cast(doubles AS ARRAY<FLOAT>)", 20, true),
        "approx_topk(money, 3)",
        sortedTop("money", 3, true),
        "approx_topk(words, 3)",
        sortedTop("words", 3, true),
        "one_cold(ints)",
        "if(exists(ints, x -> x != 0), array_position(ints, array_max(ints)) - 1, NULL)",
        "one_cold(money)",
        "array_position(money, array_max(money)) - 1",
        "one_hot(ints, 6, 'zeros')",
        "transform(ints, x -> if(x IS NULL, NULL, transform(sequence(0, 5), c -> float(c = x))))",
        "sort_array(shuffle_sample(words, 99, id))",
        "sort_array(words)",
        "sort_array(shuffle_sample(cast(ints AS ARRAY<SMALLINT>), 99, id))",
        "sort_array(cast(ints AS ARRAY<SMALLINT>))",
        "sort_array(shuffle_sample(15, 99, 1, id, ints))",
        "array_except(sequence(0, 14), coalesce(ints, array()))",
        "shuffle_sample(300 + id, 4, id)",
        "transform(sequence(0, 3), i -> shuffle_index(i, 300 + id, id))");
  }
}
