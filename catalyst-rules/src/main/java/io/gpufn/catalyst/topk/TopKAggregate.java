package io.gpufn.catalyst.topk;

import static io.gpufn.catalyst.tree.Scala.seq;

import io.gpufn.bridge.Layout;
import io.gpufn.calls.topk.TopKCalls;
import io.gpufn.catalyst.columnar.SortKeys;
import io.gpufn.catalyst.tree.JavaAggregate;
import io.gpufn.catalyst.tree.Trees;
import io.gpufn.kernels.column.Column;
import io.gpufn.kernels.column.ColumnBuilder;
import java.util.List;
import java.util.Objects;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;
import scala.Option;
import scala.collection.immutable.Seq;

/**
 * The {@code approx_topk} aggregate inside Spark's own operators: in a window, a stream, or beside
 * other aggregates. On its own it runs as {@link SelectBestExec}.
 */
public final class TopKAggregate extends JavaAggregate<TopKAggregate.Buffer> {
  private static final long serialVersionUID = 1;

  private final int k;
  private final boolean largest;
  private transient @Nullable Layout winners;
  private transient @Nullable SortKeys keys;

  /** The children are the score and the payload. */
  public TopKAggregate(
      int k, boolean largest, Seq<Expression> children, int mutableOffset, int inputOffset) {
    super(children, mutableOffset, inputOffset);
    this.k = k;
    this.largest = largest;
  }

  /** The best k, then the contenders since. */
  public static final class Buffer {
    private ColumnBuilder rows;
    private @Nullable Object worstScore;

    Buffer(ColumnBuilder rows) {
      this.rows = rows;
    }
  }

  int k() {
    return k;
  }

  /** Best first, with NULL scores after all others. */
  List<SortOrder> order(Attribute score, Attribute payload) {
    return List.of(SortKeys.order(score, !largest, false), SortKeys.order(payload, true, true));
  }

  private Layout winner() {
    if (winners == null) {
      winners = Layout.of(((ArrayType) dataType()).elementType());
    }
    return winners;
  }

  @Override
  public DataType dataType() {
    StructType winner =
        new StructType()
            .add("value", children.head().dataType(), false)
            .add("payload", children.last().dataType());
    return DataTypes.createArrayType(winner, false);
  }

  @Override
  public boolean nullable() {
    return false;
  }

  /** What a correlated subquery gives where no row matches. */
  @Override
  public Option<Literal> defaultResult() {
    return Option.apply(new Literal(eval(createAggregationBuffer()), dataType()));
  }

  @Override
  public String prettyName() {
    return TopKCalls.TOP_K;
  }

  @Override
  public Buffer createAggregationBuffer() {
    return new Buffer(winner().newBuilder(0));
  }

  @Override
  public Buffer update(Buffer buffer, InternalRow input) {
    Object score = children.head().eval(input);
    if (score != null
        && (buffer.worstScore == null
            || winner().child(0).compare(score, buffer.worstScore) * (largest ? 1 : -1) >= 0)) {
      winner().child(0).append(buffer.rows.child(0), score);
      winner().child(1).append(buffer.rows.child(1), children.last().eval(input));
      buffer.rows.endRow();
      cutIfFull(buffer);
    }
    return buffer;
  }

  @Override
  public Buffer merge(Buffer buffer, Buffer other) {
    buffer.rows.append(other.rows.build(), 0, other.rows.size());
    cutIfFull(buffer);
    return buffer;
  }

  private void cutIfFull(Buffer buffer) {
    if (buffer.rows.size() >= 2L * k + 16) {
      cut(buffer);
    }
  }

  private Column cut(Buffer buffer) {
    if (keys == null) {
      Attribute score = Trees.attribute("value", winner().child(0).type(), true);
      Attribute payload = Trees.attribute("payload", winner().child(1).type(), true);
      keys = SortKeys.of(seq(score, payload), order(score, payload), false);
    }
    Column rows = buffer.rows.build();
    Column best = rows.take(keys.order().sort(keys.extend(rows, 0, 0)), Math.min(k, rows.size()));
    buffer.rows = ColumnBuilder.like(best, best.size());
    buffer.rows.append(best, 0, best.size());
    buffer.worstScore = best.size() < k ? null : winner().child(0).value(best.child(0), k - 1);
    return best;
  }

  @Override
  public Object eval(Buffer buffer) {
    Column best = cut(buffer);
    return winner().array(best, 0, best.size());
  }

  @Override
  protected Buffer restore(@Nullable ArrayData result) {
    Buffer buffer = createAggregationBuffer();
    Column rows = winner().column(Objects.requireNonNull(result));
    buffer.rows.append(rows, 0, rows.size());
    return buffer;
  }

  @Override
  protected List<Object> constants() {
    return List.of(k, largest);
  }

  @Override
  protected TopKAggregate copy(Seq<Expression> newChildren, int mutableOffset, int inputOffset) {
    return new TopKAggregate(k, largest, newChildren, mutableOffset, inputOffset);
  }
}
