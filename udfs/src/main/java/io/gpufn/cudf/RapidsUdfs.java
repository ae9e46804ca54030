package io.gpufn.cudf;

import io.gpufn.rows.RowUdf;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.api.java.UDF2;
import org.jspecify.annotations.Nullable;
import scala.Function1;
import scala.Function2;
import scala.Function3;
import scala.Function4;
import scala.Function5;

/** Gives a {@link RowUdf} its GPU body. Call only where {@link #isPluginPresent} is true. */
public final class RapidsUdfs {
  private RapidsUdfs() {}

  /** Whether the RAPIDS Accelerator's classes are visible to gpufn's. */
  public static boolean isPluginPresent() {
    return RapidsUdfs.class.getResource("/com/nvidia/spark/RapidsUDF.class") != null;
  }

  /** The function object of a hand-built {@code ScalaUDF}, of any arity up to five. */
  public static Object scalaFunction(RowUdf rows) {
    return new ScalaFunction(rows);
  }

  public static UDF1<Object, Object> unary(RowUdf rows) {
    return new JavaFunction(rows);
  }

  public static UDF2<Object, Object, Object> binary(RowUdf rows) {
    return new JavaFunction(rows);
  }

  private static final class JavaFunction extends CudfUdf
      implements UDF1<Object, Object>, UDF2<Object, Object, Object> {
    private static final long serialVersionUID = 1;

    JavaFunction(RowUdf rows) {
      super(rows);
    }

    @Override
    public @Nullable Object call(Object a) {
      return rows.apply(a);
    }

    @Override
    public @Nullable Object call(Object a, Object b) {
      return rows.apply(a, b);
    }
  }

  @SuppressWarnings({"rawtypes", "unchecked"})
  private static final class ScalaFunction extends CudfUdf
      implements Function1, Function2, Function3, Function4, Function5 {
    private static final long serialVersionUID = 1;

    ScalaFunction(RowUdf rows) {
      super(rows);
    }

    @Override
    public @Nullable Object apply(Object a) {
      return rows.apply(a);
    }

    @Override
    public @Nullable Object apply(Object a, Object b) {
      return rows.apply(a, b);
    }

    @Override
    public @Nullable Object apply(Object a, Object b, Object c) {
      return rows.apply(a, b, c);
    }

    @Override
    public @Nullable Object apply(Object a, Object b, Object c, Object d) {
      return rows.apply(a, b, c, d);
    }

    @Override
    public @Nullable Object apply(Object a, Object b, Object c, Object d, Object e) {
      return rows.apply(a, b, c, d, e);
    }

    @Override
    public Function1 curried() {
      throw new UnsupportedOperationException();
    }

    @Override
    public Function1 tupled() {
      throw new UnsupportedOperationException();
    }

    /** Equal calls must be equal functions, or Spark would not reuse their exchanges. */
    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof ScalaFunction that
          && rows.runner().call().equals(that.rows.runner().call());
    }

    @Override
    public int hashCode() {
      return rows.runner().call().hashCode();
    }
  }
}
