package io.gpufn.catalyst.exec;

import static io.gpufn.catalyst.tree.Scala.list;
import static io.gpufn.catalyst.tree.Scala.seq;

import io.gpufn.bridge.Layout;
import io.gpufn.bridge.SharedTable;
import io.gpufn.bridge.Types;
import io.gpufn.calls.lut.LookupCalls;
import io.gpufn.catalyst.call.KernelCall;
import io.gpufn.catalyst.tree.Node;
import io.gpufn.catalyst.tree.Trees;
import io.gpufn.kernels.Table;
import io.gpufn.kernels.column.Column;
import io.gpufn.kernels.column.Kind;
import io.gpufn.kernels.lut.KeySet;
import io.gpufn.kernels.lut.Lookup;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.GetStructField;
import org.apache.spark.sql.catalyst.expressions.GreaterThanOrEqual;
import org.apache.spark.sql.catalyst.expressions.LessThanOrEqual;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.execution.BaseSubqueryExec;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.apache.spark.sql.execution.LocalTableScanExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DatetimeType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.IntegralType;
import org.apache.spark.sql.types.StringType;
import org.jspecify.annotations.Nullable;
import scala.Option;
import scala.collection.immutable.IndexedSeq;
import scala.collection.immutable.Seq;
import scala.jdk.javaapi.CollectionConverters;

/**
 * Gives a file scan the least and the greatest key of each set that its rows must be in, so that it
 * skips the files and row groups that lie outside. Partitions are pruned by the call itself.
 */
final class PruneFiles {
  private PruneFiles() {}

  static SparkPlan apply(FileSourceScanExec scan) {
    List<Expression> filters = new ArrayList<>();
    for (Expression filter : list(scan.dataFilters())) {
      if (filter instanceof KernelCall call && isPrunable(call)) {
        Expression key = call.arguments().get(0);
        filters.add(new GreaterThanOrEqual(key, bound(call, 0)));
        filters.add(new LessThanOrEqual(key, bound(call, 1)));
      } else {
        filters.add(filter);
      }
    }
    if (filters.size() == scan.dataFilters().size()) {
      return scan;
    }
    Object[] fields = CollectionConverters.asJava(scan.productIterator().toList()).toArray();
    fields[list(scan.productElementNames().toList()).indexOf("dataFilters")] = seq(filters);
    return scan.makeCopy(fields);
  }

  /** Floats are left out, since Parquet's statistics ignore NaN. */
  private static boolean isPrunable(KernelCall call) {
    DataType type = call.arguments().get(0).dataType();
    return call.call().operation() == Lookup.CONTAINS
        && (call.arguments().get(0) instanceof Attribute
            || call.arguments().get(0) instanceof GetStructField)
        && (type instanceof IntegralType
            || type instanceof DatetimeType
            || type instanceof StringType
            || (type instanceof DecimalType && Types.isFixedWidth(type)));
  }

  private static Expression bound(KernelCall call, int which) {
    DataType type = call.arguments().get(0).dataType();
    SharedTable known = call.call().table();
    return known == null
        ? new org.apache.spark.sql.execution.ScalarSubquery(
            new KeyBoundExec(
                call.tableId().orElseThrow(), which, Trees.attribute("bound", type, true)),
            Trees.newId())
        : new Literal(bound(known.get(), which, type), type);
  }

  /** NULL, which no scan pushes down, if the set is empty. */
  private static @Nullable Object bound(Table table, int which, DataType type) {
    Column bounds = ((KeySet) table).bounds();
    Layout layout = Layout.of(type);
    if (bounds.size() == 0 || bounds.kind() == Kind.BYTES) {
      return bounds.size() == 0 ? null : layout.value(bounds, which);
    }
    // The set's integers may be wider than the column's.
    long greatest = Long.MAX_VALUE >> (Long.SIZE - Byte.SIZE * layout.kind().width());
    return layout.value(
        layout.singleBits(Math.max(~greatest, Math.min(greatest, bounds.bits(which)))), 0);
  }

  /** A subquery that reads one bound from a table on the driver. */
  static final class KeyBoundExec extends BaseSubqueryExec implements Node {
    private static final long serialVersionUID = 1;

    private final Expression tableId;
    private final int which;
    private final Attribute bound;

    public KeyBoundExec(Expression tableId, int which, Attribute bound) {
      this.tableId = tableId;
      this.which = which;
      this.bound = bound;
    }

    @Override
    public List<Object> fields() {
      return List.of(tableId, which, bound);
    }

    @Override
    public String name() {
      return which == 0 ? "least key" : "greatest key";
    }

    @Override
    public SparkPlan child() {
      return new LocalTableScanExec(seq(bound), seq(), Option.empty());
    }

    @Override
    public AttributeSet producedAttributes() {
      return outputSet();
    }

    @Override
    public Seq<SparkPlan> children() {
      return seq();
    }

    @Override
    public SparkPlan withNewChildrenInternal(IndexedSeq<SparkPlan> children) {
      return this;
    }

    @Override
    public InternalRow[] executeCollect() {
      prepare();
      waitForSubqueries();
      long id = (Long) tableId.eval(null);
      Object value =
          SharedTable.isTooLarge(id)
              ? null
              : bound(SharedTable.find(LookupCalls.CONTAINS, id).get(), which, bound.dataType());
      return new InternalRow[] {new GenericInternalRow(new Object[] {value})};
    }

    @Override
    public RDD<InternalRow> doExecute() {
      throw new IllegalStateException("A subquery is only ever collected");
    }

    @Override
    public boolean equals(@Nullable Object other) {
      return hasSameFields(other);
    }

    @Override
    public int hashCode() {
      return super.hashCode();
    }
  }
}
