package io.gpufn.benchmarks.kernel;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Objects;

/**
 * Runs each of {@link CudaCases} once under a CUDA simulator, and marks its start and end in the
 * file where that counts the work. Arguments: log2 of the size, and a pattern for the cases' names.
 */
public final class CudaCounts {
  private CudaCounts() {}

  static void main(String[] args) {
    Path counts =
        Path.of(
            Objects.requireNonNull(System.getenv("CUDASIM_COST"), "CUDASIM_COST names no file"));
    CudaCases.matching(args[1], 1 << Integer.parseInt(args[0]))
        .forEach((name, make) -> {
          CudaCases.Case work = make.get();
          CaseOnDevice.with(
              work,
              onDevice -> {
                append(counts, "case " + name + " " + work.bytes());
                return onDevice.run((_, _) -> append(counts, "end"));
              });
        });
  }

  private static Path append(Path file, String line) {
    try {
      return Files.writeString(
          file, line + "\n", StandardOpenOption.CREATE, StandardOpenOption.APPEND);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
