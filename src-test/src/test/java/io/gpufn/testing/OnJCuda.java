package io.gpufn.testing;

import io.gpufn.kernels.testing.OnGpu;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import org.junit.jupiter.api.condition.DisabledIfSystemProperty;

/** A GPU test of our own operators, which calls under the RAPIDS Accelerator do not reach. */
@Retention(RetentionPolicy.RUNTIME)
@OnGpu
@DisabledIfSystemProperty(named = "gpufn.test.rapids", matches = "true")
public @interface OnJCuda {}
