package ai.rapids.cudf;

public class Cuda {
  public static int getDevice() {
    return 0;
  }
}
