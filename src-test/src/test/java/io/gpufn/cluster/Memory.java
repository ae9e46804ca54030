package io.gpufn.cluster;

import io.gpufn.kernels.device.Devices;
import java.io.Serializable;
import java.util.Collections;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.SparkSession;

/** What the driver and the executors hold once Spark has cleaned up after the queries so far. */
record Memory(long driverHeap, long executorHeap, long deviceBytes) implements Serializable {
  static Memory atRest(SparkSession spark) throws InterruptedException {
    Memory memory = measure(spark);
    // Spark drops a broadcast some time after the driver has collected it.
    for (int round = 0; round < 2 || (round < 20 && memory.deviceBytes > 0); round++) {
      Thread.sleep(500);
      memory = measure(spark);
    }
    return memory;
  }

  /** The executors' figures are those of the larger. */
  private static Memory measure(SparkSession spark) {
    long driver = usedHeap();
    return JavaSparkContext.fromSparkContext(spark.sparkContext())
        .parallelize(Collections.nCopies(8, 0), 8)
        .map(_ -> new Memory(driver, usedHeap(), Devices.heldBytes()))
        .reduce((a, b) ->
            new Memory(
                driver,
                Math.max(a.executorHeap, b.executorHeap),
                Math.max(a.deviceBytes, b.deviceBytes)));
  }

  private static long usedHeap() {
    System.gc();
    return Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
  }
}
