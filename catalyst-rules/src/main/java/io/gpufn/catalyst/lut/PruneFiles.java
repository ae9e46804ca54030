package io.gpufn.catalyst.lut;

import static io.gpufn.catalyst.tree.Scala.list;
import static io.gpufn.catalyst.tree.Scala.seq;

import io.gpufn.bridge.Types;
import io.gpufn.catalyst.call.KernelCall;
import io.gpufn.catalyst.tree.Trees;
import io.gpufn.kernels.lut.Lookup;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GetStructField;
import org.apache.spark.sql.catalyst.expressions.GreaterThanOrEqual;
import org.apache.spark.sql.catalyst.expressions.LessThan;
import org.apache.spark.sql.catalyst.expressions.LessThanOrEqual;
import org.apache.spark.sql.catalyst.expressions.Or;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.apache.spark.sql.execution.FilterExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DatetimeType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.IntegralType;
import org.apache.spark.sql.types.StringType;

/**
 * Lets file scans skip what a lookup rules out. Partitions are pruned by the call itself; files and
 * row groups by the least and the greatest key of each set that the rows must be in.
 */
public final class PruneFiles {
  private PruneFiles() {}

  public static SparkPlan apply(SparkPlan plan) {
    return Trees.rewriteOurs(
        plan,
        operator ->
            operator instanceof FileSourceScanExec scan
                ? guardPartitions(withBounds(scan))
                : operator);
  }

  private static FileSourceScanExec withBounds(FileSourceScanExec scan) {
    List<Expression> filters = new ArrayList<>();
    for (Expression filter : list(scan.dataFilters())) {
      if (filter instanceof KernelCall call && isPrunable(call)) {
        Expression key = call.arguments().get(0);
        filters.add(new GreaterThanOrEqual(key, KeyBoundExec.bound(call, 0)));
        filters.add(new LessThanOrEqual(key, KeyBoundExec.bound(call, 1)));
      } else {
        filters.add(filter);
      }
    }
    return filters.size() == scan.dataFilters().size()
        ? scan
        : (FileSourceScanExec) Trees.withField(scan, "dataFilters", seq(filters));
  }

  /** Floats are left out, since Parquet's statistics ignore NaN. */
  private static boolean isPrunable(KernelCall call) {
    Expression key = call.arguments().get(0);
    DataType type = key.dataType();
    return call.call().operation() == Lookup.CONTAINS
        && (key instanceof Attribute || key instanceof GetStructField)
        && (type instanceof IntegralType
            || type instanceof DatetimeType
            || type instanceof StringType
            || (type instanceof DecimalType && Types.isFixedWidth(type)));
  }

  /**
   * A table may turn out too large to build. The scan then keeps all partitions, and a filter above
   * it, which can run as a join, does the work.
   */
  private static SparkPlan guardPartitions(FileSourceScanExec scan) {
    List<Expression> guarded = new ArrayList<>();
    List<Expression> repeated = new ArrayList<>();
    for (Expression filter : list(scan.partitionFilters())) {
      Expression condition = filter;
      for (KernelCall call : Trees.find(KernelCall.class, seq(filter))) {
        if (call.tableId().isPresent() && !filter.references().isEmpty()) {
          condition = new Or(new LessThan(call.tableId().get(), Trees.literal(0L)), condition);
        }
      }
      guarded.add(condition);
      if (!condition.equals(filter)) {
        repeated.add(filter);
      }
    }
    return repeated.isEmpty()
        ? scan
        : new FilterExec(
            Trees.allOf(repeated), Trees.withField(scan, "partitionFilters", seq(guarded)));
  }
}
