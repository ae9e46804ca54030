package io.gpufn.catalyst.tree;

import static io.gpufn.catalyst.tree.Scala.seq;

import java.io.Serializable;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.catalyst.expressions.aggregate.ImperativeAggregate;
import org.apache.spark.sql.catalyst.expressions.aggregate.TypedImperativeAggregate;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.types.DataType;
import org.jspecify.annotations.Nullable;
import scala.Enumeration;
import scala.collection.immutable.IndexedSeq;
import scala.collection.immutable.Seq;

/**
 * The base of our aggregates. A partial result travels as a value of {@link #dataType}, so merging
 * is reading such a value.
 */
public abstract class JavaAggregate<T> extends TypedImperativeAggregate<T>
    implements Node, Serializable {
  private static final long serialVersionUID = 1;

  protected final Seq<Expression> children;
  private final int mutableOffset;
  private final int inputOffset;
  private transient @Nullable UnsafeProjection serializer;

  protected JavaAggregate(Seq<Expression> children, int mutableOffset, int inputOffset) {
    this.children = children;
    this.mutableOffset = mutableOffset;
    this.inputOffset = inputOffset;
  }

  /** The arguments of the public constructor before the children and the two offsets. */
  protected abstract List<Object> constants();

  protected abstract JavaAggregate<T> copy(
      Seq<Expression> newChildren, int newMutableOffset, int newInputOffset);

  /** A buffer that would evaluate to this result. */
  protected abstract T restore(@Nullable ArrayData result);

  @Override
  public final byte[] serialize(T buffer) {
    if (serializer == null) {
      serializer = UnsafeProjection.create(new DataType[] {dataType()});
    }
    return serializer.apply(new GenericInternalRow(new Object[] {eval(buffer)})).copy().getBytes();
  }

  @Override
  public final T deserialize(byte[] bytes) {
    UnsafeRow row = new UnsafeRow(1);
    row.pointTo(bytes, bytes.length);
    return restore(row.getArray(0));
  }

  @Override
  public final List<Object> fields() {
    return Stream.concat(
            constants().stream(), Stream.<Object>of(children, mutableOffset, inputOffset))
        .toList();
  }

  @Override
  public final Seq<Expression> children() {
    return children;
  }

  @Override
  public final Expression withNewChildrenInternal(IndexedSeq<Expression> newChildren) {
    return copy(newChildren, mutableOffset, inputOffset);
  }

  @Override
  public final int mutableAggBufferOffset() {
    return mutableOffset;
  }

  @Override
  public final int inputAggBufferOffset() {
    return inputOffset;
  }

  @Override
  public final ImperativeAggregate withNewMutableAggBufferOffset(int offset) {
    return copy(children, offset, inputOffset);
  }

  @Override
  public final ImperativeAggregate withNewInputAggBufferOffset(int offset) {
    return copy(children, mutableOffset, offset);
  }

  @Override
  public final Seq<Enumeration.Value> nodePatterns() {
    return Trees.OUR_PATTERNS;
  }

  @Override
  public final scala.collection.Iterator<Object> flatArguments() {
    return Scala.<Object>concat(children, seq(constants())).iterator();
  }

  @Override
  public final boolean equals(@Nullable Object other) {
    return hasSameFields(other);
  }

  @Override
  public final int hashCode() {
    return super.hashCode();
  }
}
