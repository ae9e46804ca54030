package com.nvidia.spark;

import ai.rapids.cudf.ColumnVector;

/** The signature of the RAPIDS Accelerator's interface, to compile against. */
public interface RapidsUDF {
  ColumnVector evaluateColumnar(int numRows, ColumnVector... args);
}
