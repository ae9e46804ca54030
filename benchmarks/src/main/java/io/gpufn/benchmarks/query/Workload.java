package io.gpufn.benchmarks.query;

import io.gpufn.benchmarks.runner.Job.Preparation;
import java.util.Optional;

/**
 * One question, asked through gpufn and in the best built-in way.
 *
 * @param target the speed-up over the faster peer that we aim for
 * @param digest aggregates over either query's result that must come out the same
 * @param floor a query that reads the same columns and gives as many rows, but computes nothing
 */
record Workload(
    String name, double target, Query ours, Query builtIn, String digest, Optional<Query> floor) {
  /**
   * SQL over {@link Tables}.
   *
   * @param before work that it needs first, and is timed with
   */
  record Query(String sql, Preparation before) {
    Query(String sql) {
      this(sql, Preparation.NONE);
    }
  }

  /** Both queries give the same rows. */
  static Workload of(String name, double target, String ours, String builtIn) {
    return new Workload(
        name,
        target,
        new Query(ours),
        new Query(builtIn),
        "count(*), bit_xor(xxhash64(*))",
        Optional.empty());
  }

  /** Unchanged SQL, with and without the rewrites. */
  static Workload rewritten(String name, double target, String sql) {
    return of(name, target, sql, sql);
  }

  Workload comparing(String otherDigest) {
    return new Workload(name, target, ours, builtIn, otherDigest, floor);
  }

  Workload above(String floorSql) {
    return above(new Query(floorSql));
  }

  Workload above(Query query) {
    return new Workload(name, target, ours, builtIn, digest, Optional.of(query));
  }

  Workload beforeOurs(Preparation work) {
    return new Workload(name, target, new Query(ours.sql, work), builtIn, digest, floor);
  }

  Workload beforeBuiltIn(Preparation work) {
    return new Workload(name, target, ours, new Query(builtIn.sql, work), digest, floor);
  }
}
