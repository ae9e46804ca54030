package io.gpufn.cluster;

import io.gpufn.testing.TestSpark;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** Seeded queries of every operator, each with the answer that a plain Spark gives. */
final class Questions {
  /** Each is gpufn's form, then the built-in one. A ? is a random number. */
  private static final List<String> FORMS =
      List.of(
          "SELECT id FROM t WHERE in_static_lut(k, (SELECT k FROM t WHERE id % ? = 0))",
          "SELECT id FROM t WHERE k IN (SELECT k FROM t WHERE id % ? = 0)",
          "SELECT id FROM t WHERE in_static_lut(g, array(?, 3, 77))",
          "SELECT id FROM t WHERE g IN (?, 3, 77)",
          "SELECT id, static_lut_get(string(g), (SELECT string(id), id * ? FROM range(50))) FROM t",
          "SELECT id, if(g < 50, g * ?L, NULL) FROM t",
          "SELECT id, one_hot(g % ?, 40) FROM t",
          "SELECT id, transform(sequence(0, 39), i -> if(i = g % ?, 1f, 0f)) FROM t",
          "SELECT id, prefix_scan(array(g, ?, id)) FROM t",
          "SELECT id, array(g, g + ?, g + ? + id) FROM t",
          "SELECT id, prefix_scan(g + ?) OVER (ORDER BY k) FROM (SELECT /*+ REPARTITION(g) */ * FROM t)",
          "SELECT id, sum(g + ?) OVER (ORDER BY k) FROM t",
          "SELECT id, prefix_scan(k % ?, 'max') OVER (PARTITION BY g ORDER BY k) FROM t",
          "SELECT id, max(k % ?) OVER (PARTITION BY g ORDER BY k) FROM t",
          "SELECT count(DISTINCT id), count(*) FROM shuffle_sample(TABLE(t), ?00, 1)",
          "SELECT ?00L, ?00L",
          "SELECT id, sort_array(shuffle_sample(?, 64, 7, key => id)) FROM t",
          "SELECT id, sequence(0L, ? - 1) FROM t",
          "SELECT g, explode(best.value) FROM (SELECT g, approx_topk(k, ?) AS best FROM t GROUP BY g)",
          "SELECT g, k FROM (SELECT *, row_number() OVER (PARTITION BY g ORDER BY k DESC) AS r FROM t) WHERE r <= ?",
          "SELECT explode(approx_topk(k, ?).value) FROM t",
          "SELECT k FROM t ORDER BY k DESC LIMIT ?");

  record Question(String sql, List<String> answer) {}

  private final List<Question> all = new ArrayList<>();
  private final Map<String, SparkSession> sessions = new HashMap<>();

  Questions(SparkSession root, Random random) {
    String path = Path.of("t").toAbsolutePath().toString();
    root.range(0, 20_000, 1, 4)
        .selectExpr("id", "xxhash64(id) AS k", "int(pmod(hash(id), 100)) AS g")
        .write()
        .parquet(path);
    for (String backend : List.of("cpu", "auto", "gpu")) {
      SparkSession session = root.newSession();
      session.conf().set("spark.gpufn.backend", backend);
      session.conf().set("spark.sql.files.minPartitionNum", 4);
      session.read().parquet(path).createOrReplaceTempView("t");
      sessions.put(backend, session);
    }
    for (int form = 0; form < FORMS.size(); form += 2) {
      String number = String.valueOf(random.nextInt(2, 40));
      List<String> answer =
          TestSpark.lines(digest(FORMS.get(form + 1).replace("?", number), "cpu"));
      all.add(new Question(FORMS.get(form).replace("?", number), answer));
    }
  }

  List<Question> all() {
    return all;
  }

  /** The one that {@code auto} takes to a GPU. */
  Question gainingOnGpu() {
    return all.stream()
        .filter(question -> question.sql.contains(", 64, "))
        .findFirst()
        .orElseThrow();
  }

  Question pick(Random random) {
    return all.get(random.nextInt(all.size()));
  }

  /** One row that changes if any row of the query is lost, repeated or altered. */
  Dataset<Row> digest(String sql, String backend) {
    return sessions.get(backend).sql("SELECT count(*), sum(xxhash64(*) >> 24) FROM (" + sql + ")");
  }
}
