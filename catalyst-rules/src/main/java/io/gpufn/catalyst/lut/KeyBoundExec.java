package io.gpufn.catalyst.lut;

import static io.gpufn.catalyst.tree.Scala.seq;

import io.gpufn.bridge.Layout;
import io.gpufn.bridge.SharedTable;
import io.gpufn.calls.lut.LookupCalls;
import io.gpufn.catalyst.call.KernelCall;
import io.gpufn.catalyst.tree.JavaSubquery;
import io.gpufn.catalyst.tree.Trees;
import io.gpufn.kernels.column.Column;
import io.gpufn.kernels.column.Kind;
import io.gpufn.kernels.lut.KeySet;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.execution.BaseSubqueryExec;
import org.apache.spark.sql.execution.ScalarSubquery;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;
import scala.collection.immutable.IndexedSeq;
import scala.collection.immutable.Seq;

/** A subquery that reads the least (0) or the greatest (1) key of a set, on the driver. */
public final class KeyBoundExec extends JavaSubquery {
  private static final long serialVersionUID = 1;

  private final BaseSubqueryExec tableId;
  private final int which;
  private final Attribute bound;

  public KeyBoundExec(BaseSubqueryExec tableId, int which, Attribute bound) {
    this.tableId = tableId;
    this.which = which;
    this.bound = bound;
  }

  /** The bound of a call's set. It is NULL, which no scan pushes down, if there is none. */
  static Expression bound(KernelCall call, int which) {
    DataType type = call.arguments().get(0).dataType();
    SharedTable known = call.call().table();
    if (known != null) {
      return new Literal(bound(known, which, type), type);
    }
    return call.tableId().orElseThrow() instanceof ScalarSubquery id
        ? new ScalarSubquery(
            new KeyBoundExec(id.plan(), which, Trees.attribute("bound", type, true)), Trees.newId())
        : Trees.nullOf(type);
  }

  private static @Nullable Object bound(SharedTable table, int which, DataType type) {
    Column bounds = ((KeySet) table.get()).bounds();
    Layout layout = Layout.of(type);
    if (bounds.size() == 0) {
      return null;
    } else if (bounds.kind() == Kind.BYTES) {
      return asciiBound((byte[]) bounds.data(), bounds.start(which), bounds.end(which), which);
    }
    // The set's integers may be wider than the column's.
    long greatest = Long.MAX_VALUE >> (Long.SIZE - Byte.SIZE * layout.kind().width());
    return layout.value(
        Column.fromBits(
            layout.kind(),
            1,
            new long[] {Math.max(~greatest, Math.min(greatest, bounds.bits(which)))},
            null),
        0);
  }

  /**
   * A pushed filter holds a Java string, which invalid UTF-8 does not survive, and ORC orders those
   * by UTF-16. All agree on how any text compares with ASCII, so a bound ends at the first other
   * byte.
   */
  private static @Nullable UTF8String asciiBound(byte[] bytes, int from, int to, int which) {
    int end = from;
    while (end < to && bytes[end] >= 0) {
      end++;
    }
    return end == to || which == 0 ? UTF8String.fromBytes(bytes, from, end - from) : null;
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
    return tableId;
  }

  @Override
  public Seq<Attribute> output() {
    return seq(bound);
  }

  @Override
  public AttributeSet producedAttributes() {
    return outputSet();
  }

  @Override
  public SparkPlan withNewChildrenInternal(IndexedSeq<SparkPlan> children) {
    return new KeyBoundExec((BaseSubqueryExec) children.head(), which, bound);
  }

  @Override
  public InternalRow[] executeCollect() {
    long id = tableId.executeCollect()[0].getLong(0);
    Object value =
        SharedTable.isTooLarge(id)
            ? null
            : bound(SharedTable.find(LookupCalls.CONTAINS, id), which, bound.dataType());
    return new InternalRow[] {new GenericInternalRow(new Object[] {value})};
  }
}
