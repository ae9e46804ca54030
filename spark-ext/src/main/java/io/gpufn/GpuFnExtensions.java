package io.gpufn;

import io.gpufn.catalyst.Installation;
import io.gpufn.shims.SparkVersion;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.SparkSessionExtensionsProvider;
import scala.runtime.BoxedUnit;

/** The class to name in {@code spark.sql.extensions}. */
public final class GpuFnExtensions implements SparkSessionExtensionsProvider {
  @Override
  public BoxedUnit apply(SparkSessionExtensions extensions) {
    SparkVersion.requireMatch();
    Installation.inject(extensions);
    return BoxedUnit.UNIT;
  }
}
