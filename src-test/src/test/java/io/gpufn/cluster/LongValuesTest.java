package io.gpufn.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpufn.GpuFn;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Results and dictionaries can repeat one long value until a batch of rows is larger than the heap.
 */
class LongValuesTest {
  private static final String DOC = "repeat('x', 100000)";
  private static final String FIRST = "if(id = 0, " + DOC + ", NULL)";

  @Test
  void batchesAreBoundedInBytes(@TempDir Path folder) throws Exception {
    String lengths = "SELECT sum(octet_length(doc)) FROM (SELECT %s AS doc FROM %s)";
    List<String> queries =
        List.of(
            lengths.formatted("last(" + FIRST + ", true) OVER (ORDER BY id)", "docs"),
            lengths.formatted("max(" + FIRST + ") OVER (ORDER BY id > 9999)", "docs"),
            lengths.formatted("prefix_scan(" + FIRST + ", 'fill') OVER (ORDER BY id)", "docs"),
            lengths.formatted(
                "static_lut_get(id % 2, (SELECT id, " + DOC + " FROM range(2)))", "docs"),
            lengths.formatted("one_cold(array(id + 1), array(" + DOC + "))", "docs"),
            lengths.formatted(
                "doc", "docs WHERE doc IN (SELECT repeat('x', int(id) * 100000) FROM range(2))"),
            lengths.formatted(
                "doc", "(SELECT doc, sum(id) OVER (ORDER BY -id) AS y FROM docs) WHERE y >= 0"),
            "SELECT 6000L * octet_length(approx_topk(id, 1, payload => doc)[0].payload) FROM docs");
    String output =
        new Submit(folder)
            .jvmOption("-Xmx600m")
            .option("--master", "local[2]")
            .withExtension(Submit.jarOf(GpuFn.class))
            .set("spark.gpufn.rewrites.minBytes", 0)
            .run(
                SqlJob.class,
                Stream.concat(
                        Stream.of(
                            "CREATE TABLE docs USING parquet AS SELECT id, "
                                + DOC
                                + " AS doc FROM range(0, 6000, 1, 1)"),
                        queries.stream())
                    .toArray());
    List<String> results = List.of(output.split("(?m)^rows "));
    assertThat(results.subList(2, results.size()))
        .as(output)
        .hasSameSizeAs(queries)
        .allSatisfy(result -> assertThat(result).startsWith("[600000000]").contains("GpuFn"));
  }
}
