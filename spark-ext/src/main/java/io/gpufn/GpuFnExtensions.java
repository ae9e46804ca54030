package io.gpufn;

import io.gpufn.bridge.SparkVersion;
import io.gpufn.catalyst.Installation;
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
