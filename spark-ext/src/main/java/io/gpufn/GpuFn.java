package io.gpufn;

import static org.apache.spark.sql.functions.call_function;
import static org.apache.spark.sql.functions.lit;

import io.gpufn.bridge.SparkVersion;
import io.gpufn.catalyst.Installation;
import io.gpufn.catalyst.shuffle.TableSample;
import java.util.List;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** gpufn's functions for the DataFrame API. Each is the SQL function of the same name. */
public final class GpuFn {
  private GpuFn() {}

  /**
   * Adds the functions to a running session; a second call changes nothing. They then run on the
   * JVM, or under the RAPIDS Accelerator. CUDA, batched lookups and subqueries inside lambdas need
   * {@link GpuFnExtensions} when the session starts.
   */
  public static void register(SparkSession spark) {
    SparkVersion.requireMatch();
    Installation.register((org.apache.spark.sql.classic.SparkSession) spark);
  }

  /** Whether the key is in a constant array, with the NULL logic of IN. */
  public static Column inStaticLut(Column key, Column set) {
    return call_function("in_static_lut", key, set);
  }

  /** Whether the key is in a Dataset of one column, which each query reads afresh. */
  public static Column inStaticLut(Column key, Dataset<?> set) {
    return inStaticLut(key, set.scalar());
  }

  /** Whether the key is in a table that is built already. */
  public static Column inStaticLut(Column key, StaticLut set) {
    return inStaticLut(key, set.asArgument());
  }

  /** The key's value in a constant map, or NULL. */
  public static Column staticLutGet(Column key, Column pairs) {
    return call_function("static_lut_get", key, pairs);
  }

  /** The key's value in a Dataset of two columns, or NULL. */
  public static Column staticLutGet(Column key, Dataset<?> pairs) {
    return staticLutGet(key, pairs.scalar());
  }

  /** The key's value in a table that is built already, or NULL. */
  public static Column staticLutGet(Column key, StaticLut pairs) {
    return staticLutGet(key, pairs.asArgument());
  }

  /** The dense one-hot encoding of integers below {@code depth}. */
  public static Column oneHot(Column x, int depth) {
    return oneHot(x, lit(depth));
  }

  /** The dense one-hot encoding; {@code classes} is a depth or a constant array of labels. */
  public static Column oneHot(Column x, Column classes) {
    return oneHot(x, classes, new OneHotOptions());
  }

  public static Column oneHot(Column x, Column classes, OneHotOptions options) {
    return call_function("one_hot", options.after(x, classes));
  }

  /** Encodes by a Dataset's distinct labels, ascending, or by the one array that it holds. */
  public static Column oneHot(Column x, Dataset<?> labels, OneHotOptions options) {
    return oneHot(x, labels.scalar(), options);
  }

  /** The position of the first largest score; NULL where nothing is hot. */
  public static Column oneCold(Column scores) {
    return call_function("one_cold", scores);
  }

  /** The label of the first largest score, from a constant array. */
  public static Column oneCold(Column scores, Column labels) {
    return call_function("one_cold", scores, labels);
  }

  /** The label of the first largest score, from labels given as for {@link #oneHot}. */
  public static Column oneCold(Column scores, Dataset<?> labels) {
    return oneCold(scores, labels.scalar());
  }

  /** An aggregate: the distinct non-NULL values, ascending. */
  public static Column oneHotLabels(Column x) {
    return call_function("one_hot_labels", x);
  }

  /** Row {@code index} of a constant array of arrays. */
  public static Column oneHotMatmul(Column index, Column weights) {
    return call_function("one_hot_matmul", index, weights);
  }

  /** The vector of {@code index} in a Dataset of (index, vector). */
  public static Column oneHotMatmul(Column index, Dataset<?> weights) {
    return oneHotMatmul(index, weights.scalar());
  }

  /** An aggregate: for each index below {@code depth}, the sum of its vectors. */
  public static Column oneHotScatterAdd(Column index, Column vector, int depth) {
    return call_function("one_hot_scatter_add", index, vector, lit(depth));
  }

  /** The running sums of an array or, with {@code over}, of a column. */
  public static Column prefixScan(Column x) {
    return prefixScan(x, new ScanOptions());
  }

  public static Column prefixScan(Column x, ScanOptions options) {
    return call_function("prefix_scan", options.after(x));
  }

  /** k distinct values below an integer, or k elements of an array, in random order. */
  public static Column shuffleSample(Column population, long k) {
    return shuffleSample(population, k, new SampleOptions());
  }

  public static Column shuffleSample(Column population, long k, SampleOptions options) {
    return call_function("shuffle_sample", options.after(population, lit(k)));
  }

  /** k distinct values of 0..n-1, as rows {@code (pos, id)}. */
  public static Dataset<Row> shuffleSample(SparkSession spark, long n, long k, long seed) {
    return spark.sql("SELECT * FROM shuffle_sample(?, ?, ?)", new Object[] {n, k, seed});
  }

  /** Exactly k random rows, or all if there are fewer. */
  public static <T> Dataset<T> shuffleSample(Dataset<T> rows, long k, long seed) {
    return shuffleSample(rows, k, seed, List.of(), List.of());
  }

  /**
   * Exactly k random rows of each group.
   *
   * @param key unique columns, if the sample is to be the same under any partitioning
   * @param per the columns that make up a group, if any
   */
  public static <T> Dataset<T> shuffleSample(
      Dataset<T> rows, long k, long seed, List<String> key, List<String> per) {
    return TableSample.of(rows, k, seed, key, per);
  }

  /** The value at position i of the random order of 0..n-1 that the seed names. */
  public static Column shuffleIndex(Column i, Column n, Column seed) {
    return call_function("shuffle_index", i, n, seed);
  }

  /** The k largest scores of an array with their indices, or as an aggregate, best first. */
  public static Column approxTopK(Column scores, int k) {
    return approxTopK(scores, k, new TopKOptions());
  }

  public static Column approxTopK(Column scores, int k, TopKOptions options) {
    return call_function("approx_topk", options.after(scores, lit(k)));
  }

  /** The number of bins that an approximate top k of n scores needs, by XLA's rule. */
  public static Column approxTopKSize(Column n, Column k, Column recallTarget) {
    return call_function("approx_topk_size", n, k, recallTarget);
  }

  public static Column approxTopKSize(
      Column n, Column k, Column recallTarget, Column rank, Column inputSizeOverride) {
    return call_function("approx_topk_size", n, k, recallTarget, rank, inputSizeOverride);
  }
}
