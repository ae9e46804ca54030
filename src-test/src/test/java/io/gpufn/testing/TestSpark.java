package io.gpufn.testing;

import io.gpufn.GpuFnExtensions;
import io.gpufn.catalyst.tree.Scala;
import java.net.URL;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.HiveResult;
import org.apache.spark.sql.execution.QueryExecution;
import org.apache.spark.sql.execution.SQLExecution;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.AdaptiveSparkPlanExec;
import org.apache.spark.sql.execution.adaptive.QueryStageExec;
import org.apache.spark.util.MutableURLClassLoader;
import org.apache.spark.util.Utils;
import scala.Option;

/** One local Spark for all tests, and a fresh session on it for each. */
public final class TestSpark {
  /** With -Dgpufn.test.rapids=true, the tests tagged "gpu" run on cuDF instead of JCuda. */
  public static final boolean UNDER_RAPIDS = Boolean.getBoolean("gpufn.test.rapids");

  private static SparkSession root;

  private TestSpark() {}

  /** A session with the extension, on the JVM unless {@code settings}, key then value, differ. */
  public static synchronized SparkSession session(Object... settings) {
    if (root == null || root.sparkContext().isStopped()) {
      root = start();
    }
    SparkSession session = root.newSession();
    session.conf().set("spark.gpufn.backend", "cpu");
    for (int i = 0; i < settings.length; i += 2) {
      session.conf().set((String) settings[i], settings[i + 1].toString());
    }
    if (UNDER_RAPIDS) {
      session
          .conf()
          .set(
              "spark.rapids.sql.enabled", !session.conf().get("spark.gpufn.backend").equals("cpu"));
    }
    SparkSession.setActiveSession(session);
    return session;
  }

  /** A session on the same Spark that knows nothing of gpufn. */
  public static SparkSession withoutExtension() {
    SparkSession bare = new org.apache.spark.sql.classic.SparkSession(session().sparkContext());
    SparkSession.setActiveSession(bare);
    return bare;
  }

  private static SparkSession start() {
    SparkSession.Builder builder =
        SparkSession.builder()
            .master("local[2]")
            .config("spark.sql.shuffle.partitions", 3)
            .config("spark.sql.session.timeZone", "UTC")
            .config("spark.sql.warehouse.dir", temporaryFolder().toString())
            .config("spark.sql.codegen.fallback", false)
            .config("spark.driver.maxResultSize", "8m")
            // Each sort and hash table would otherwise start by clearing 64 MB.
            .config("spark.buffer.pageSize", "1m")
            .withExtensions(new GpuFnExtensions());
    if (UNDER_RAPIDS) {
      useMutableClassLoader();
      builder
          .config("spark.plugins", "com.nvidia.spark.SQLPlugin")
          .config("spark.rapids.sql.explain", "NONE");
    }
    return builder.getOrCreate();
  }

  /** The RAPIDS Accelerator adds its own folders to the loader that spark-submit would give it. */
  public static void useMutableClassLoader() {
    Thread.currentThread()
        .setContextClassLoader(
            new MutableURLClassLoader(new URL[0], TestSpark.class.getClassLoader()));
  }

  public static Path temporaryFolder() {
    return Utils.createTempDir().toPath();
  }

  /** Writes the rows as Parquet, so that they come back in batches, and names the files. */
  public static void saveAsView(Dataset<Row> rows, String name) {
    String path = temporaryFolder().resolve(name).toString();
    rows.write().parquet(path);
    rows.sparkSession().read().parquet(path).createOrReplaceTempView(name);
  }

  /** The rows as the spark-sql shell prints them, in the order in which they came. */
  public static List<String> lines(Dataset<?> query) {
    QueryExecution execution = query.queryExecution();
    return Scala.list(
        SQLExecution.withNewExecutionId(
            execution,
            Option.empty(),
            () -> HiveResult.hiveResultString(execution.executedPlan())));
  }

  public static List<String> sorted(Dataset<?> query) {
    return lines(query).stream().sorted().toList();
  }

  /** Every operator that ran, through adaptive stages and subqueries. */
  public static List<SparkPlan> operators(Dataset<?> query) {
    Set<SparkPlan> found = Collections.newSetFromMap(new IdentityHashMap<>());
    collect(query.queryExecution().executedPlan(), found);
    return new ArrayList<>(found);
  }

  private static void collect(SparkPlan plan, Set<SparkPlan> found) {
    found.add(plan);
    if (plan instanceof AdaptiveSparkPlanExec adaptive) {
      collect(adaptive.executedPlan(), found);
    } else if (plan instanceof QueryStageExec stage) {
      collect(stage.plan(), found);
    }
    Scala.list(plan.children()).forEach(child -> collect(child, found));
    Scala.list(plan.subqueries()).forEach(child -> collect(child, found));
  }

  /** A metric's total over the operators of a query that has run. */
  public static long metric(Dataset<?> query, String name) {
    return operators(query).stream()
        .filter(plan -> plan.metrics().contains(name))
        .mapToLong(plan -> plan.metrics().apply(name).value())
        .sum();
  }

  public static String plan(Dataset<?> query) {
    return query.queryExecution().executedPlan().toString();
  }

  /** The messages of an error and its causes. */
  public static String messages(Throwable error) {
    return error == null ? "" : error.getMessage() + "\n" + messages(error.getCause());
  }
}
