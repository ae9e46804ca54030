package io.gpufn.udf;

import io.gpufn.bridge.Call;
import io.gpufn.bridge.SparkVersion;
import io.gpufn.cudf.RapidsUdfs;
import io.gpufn.rows.CallRunner;
import io.gpufn.rows.RowUdf;
import java.io.Serializable;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.api.java.UDF2;
import org.apache.spark.sql.types.DataType;
import org.jspecify.annotations.Nullable;

/**
 * A gpufn function as a plain Java UDF, which needs no session extension. Its arguments must have
 * exactly the types given to its constructor.
 */
public abstract class KernelUdf implements Serializable {
  private static final long serialVersionUID = 1;

  final RowUdf rows;

  KernelUdf(Call call) {
    SparkVersion.requireMatch();
    rows = new RowUdf(new CallRunner(call, null));
  }

  /** The type to pass to {@code spark.udf().register}. */
  public final DataType returnType() {
    return rows.runner().call().resultType();
  }

  /**
   * Registers the UDF. Where the RAPIDS Accelerator's jar is present, this registers it with a body
   * for cuDF columns too, which {@code spark.udf().register} alone cannot do: a class that names
   * the plugin's interface does not load without the plugin.
   */
  public abstract void register(SparkSession spark, String name);

  final boolean hasGpuBody() {
    return RapidsUdfs.isPluginPresent() && rows.runner().call().fitsCudf();
  }

  /** A UDF of one column. */
  public abstract static class Unary extends KernelUdf implements UDF1<Object, Object> {
    private static final long serialVersionUID = 1;

    Unary(Call call) {
      super(call);
    }

    @Override
    public final @Nullable Object call(Object value) {
      return rows.apply(value);
    }

    @Override
    public final void register(SparkSession spark, String name) {
      spark.udf().register(name, hasGpuBody() ? RapidsUdfs.unary(rows) : this, returnType());
    }
  }

  /** A UDF of two columns. */
  public abstract static class Binary extends KernelUdf implements UDF2<Object, Object, Object> {
    private static final long serialVersionUID = 1;

    Binary(Call call) {
      super(call);
    }

    @Override
    public final @Nullable Object call(Object first, Object second) {
      return rows.apply(first, second);
    }

    @Override
    public final void register(SparkSession spark, String name) {
      spark.udf().register(name, hasGpuBody() ? RapidsUdfs.binary(rows) : this, returnType());
    }
  }
}
