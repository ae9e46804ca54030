package io.gpufn.bridge;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Warnings that would otherwise come with every query or batch. */
public final class Notices {
  private static final Logger LOG = LoggerFactory.getLogger(Notices.class);
  private static final Set<String> LOGGED = ConcurrentHashMap.newKeySet();

  private Notices() {}

  public static void once(String message) {
    if (LOGGED.add(message)) {
      LOG.warn(message);
    }
  }

  /** Reasons that differ only in their sizes count as one. */
  public static void movedToJvm(@Nullable String reason) {
    once(
        "gpufn moved a batch to the JVM: "
            + String.valueOf(reason).replaceAll("\\d+ (bytes|items)", "more $1"));
  }
}
