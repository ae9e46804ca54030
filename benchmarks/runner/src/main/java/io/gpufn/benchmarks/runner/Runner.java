package io.gpufn.benchmarks.runner;

import java.util.List;

/** Somewhere to run queries. */
public interface Runner {
  /** Defines the job's views and returns its digest. This is also the warm-up. */
  List<Object> answer(Job job);

  /** The seconds that one run takes, after {@link #answer}. */
  double time(Job job);
}
