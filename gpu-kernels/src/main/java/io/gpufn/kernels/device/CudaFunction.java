package io.gpufn.kernels.device;

import io.gpufn.kernels.column.Kind;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.Locale;
import java.util.Objects;

/** A kernel in {@code src/main/cuda/<module>.cu}. */
public record CudaFunction(String module, String name) {
  private static final String ENTRY = "\n.visible .entry ";
  private static final String END_OF_ENTRY = "\n}\n";

  /** The variant of a kernel that {@code FOR_EACH_KIND} has made for values of this kind. */
  public CudaFunction forKind(Kind kind) {
    return new CudaFunction(module, name + "_" + kind.name().toLowerCase(Locale.ROOT));
  }

  /** The module's PTX without its other kernels, since the driver compiles all that it is given. */
  String ptx() {
    String all;
    try (InputStream in = getClass().getResourceAsStream("/io/gpufn/ptx/" + module + ".ptx")) {
      all =
          new String(Objects.requireNonNull(in, module).readAllBytes(), StandardCharsets.US_ASCII);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    int start = all.indexOf(ENTRY + name + "(");
    if (start < 0) {
      throw new IllegalArgumentException(module + ".ptx has no kernel " + name);
    }
    return all.substring(0, all.indexOf(ENTRY))
        + all.substring(start, all.indexOf(END_OF_ENTRY, start) + END_OF_ENTRY.length());
  }
}
