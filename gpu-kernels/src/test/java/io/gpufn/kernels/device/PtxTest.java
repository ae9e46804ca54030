package io.gpufn.kernels.device;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class PtxTest {
  @Test
  void ptxWasMadeFromTheCurrentSources() throws Exception {
    Path main = Path.of(System.getProperty("gpufn.root"), "gpu-kernels/src/main");
    MessageDigest digest = MessageDigest.getInstance("SHA-256");
    List<Path> sources;
    try (Stream<Path> files = Files.list(main.resolve("cuda"))) {
      sources = files.sorted().toList();
    }
    for (Path source : sources) {
      digest.update(Files.readAllBytes(source));
    }
    String expected = HexFormat.of().formatHex(digest.digest());
    for (Path source : sources) {
      String name = source.getFileName().toString();
      if (name.endsWith(".cu")) {
        Path ptx = main.resolve("resources/io/gpufn/ptx/" + name.replace(".cu", ".ptx"));
        assertThat(Files.readAllLines(ptx).get(0)).as("run bin/make-ptx").endsWith(expected);
      }
    }
  }
}
