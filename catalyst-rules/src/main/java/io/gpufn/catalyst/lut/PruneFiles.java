package io.gpufn.catalyst.lut;

import static io.gpufn.catalyst.tree.Scala.list;
import static io.gpufn.catalyst.tree.Scala.seq;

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
import org.apache.spark.sql.execution.datasources.FileFormat;
import org.apache.spark.sql.execution.datasources.orc.OrcFileFormat;
import org.apache.spark.sql.execution.datasources.parquet.ParquetFileFormat;
import org.apache.spark.sql.types.DateType;
import org.apache.spark.sql.types.DatetimeType;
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
      if (filter instanceof KernelCall call && isPrunable(call, scan.relation().fileFormat())) {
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

  /**
   * Only where the source's own comparison keeps every match. Parquet's statistics ignore NaN,
   * ORC's keep times to the millisecond, and a decimal bound can overflow an older file's narrower
   * type.
   */
  private static boolean isPrunable(KernelCall call, FileFormat format) {
    Expression key = call.arguments().get(0);
    boolean isParquet = format instanceof ParquetFileFormat;
    return call.call().operation() == Lookup.CONTAINS
        && (key instanceof Attribute || key instanceof GetStructField)
        && switch (key.dataType()) {
          case IntegralType _, DateType _, StringType _ ->
              isParquet || format instanceof OrcFileFormat;
          case DatetimeType _ -> isParquet;
          default -> false;
        };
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
