package io.gpufn.benchmarks;

import java.util.function.Consumer;
import org.apache.spark.sql.SparkSession;

/**
 * One question, asked through gpufn and in the best built-in way.
 *
 * @param target the speed-up over the faster peer that we aim for
 * @param digest aggregates over either query's result that must come out the same
 * @param beforeBuiltIn work that the built-in way needs first, and is timed with
 */
record Workload(
    String name,
    double target,
    String ours,
    String builtIn,
    String digest,
    Consumer<SparkSession> beforeBuiltIn) {
  Workload(String name, double target, String ours, String builtIn, String digest) {
    this(name, target, ours, builtIn, digest, spark -> {});
  }

  /** Both queries give the same rows. */
  static Workload exact(String name, double target, String ours, String builtIn) {
    return new Workload(name, target, ours, builtIn, "count(*), bit_xor(xxhash64(*))");
  }

  /** Unchanged SQL, with and without the rewrites. */
  static Workload rewritten(String name, double target, String sql) {
    return exact(name, target, sql, sql);
  }
}
