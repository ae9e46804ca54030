package io.gpufn.catalyst;

import java.util.List;
import java.util.Locale;
import java.util.OptionalLong;
import java.util.function.Function;
import org.apache.commons.lang3.BooleanUtils;
import org.apache.spark.network.util.JavaUtils;
import org.apache.spark.sql.internal.SQLConf;

/** The session settings. Each is read when a query is planned, so it can change between queries. */
public final class Settings {
  /** Where calls run. */
  public enum Backend {
    AUTO,
    CPU,
    GPU
  }

  public static final Setting<Backend> BACKEND =
      new Setting<>(
          "spark.gpufn.backend",
          "auto",
          "`auto`, `cpu` or `gpu`",
          "Where calls run. `auto` uses a GPU where there is one and it is faster. `cpu` never does,"
              + " not even under the RAPIDS Accelerator. `gpu` uses it for every call that has a"
              + " kernel, and fails if there is none.",
          text -> Backend.valueOf(text.toUpperCase(Locale.ROOT)));

  public static final Setting<Boolean> REWRITES =
      new Setting<>(
          "spark.gpufn.rewrites.enabled",
          "true",
          "`true` or `false`",
          "Whether [built-in SQL](functions.md#rewrites-of-built-in-sql) runs on gpufn's operators where they are faster.",
          text -> BooleanUtils.toBoolean(text.toLowerCase(Locale.ROOT), "true", "false"));

  public static final Setting<Long> MIN_REWRITE_BYTES =
      new Setting<>(
          "spark.gpufn.rewrites.minBytes",
          "4m",
          "a size such as `64m`",
          "The smallest input, by Spark's estimate, whose joins and windows are rewritten.",
          JavaUtils::byteStringAsBytes);

  public static final Setting<OptionalLong> MAX_BROADCAST_BYTES =
      new Setting<>(
          "spark.gpufn.lut.maxBroadcastBytes",
          "auto",
          "`auto` or a size such as `2g`",
          "The largest lookup table to broadcast. `auto` is a fifth of the driver's or an executor's"
              + " heap, whichever is smaller.",
          text ->
              text.equalsIgnoreCase("auto")
                  ? OptionalLong.empty()
                  : OptionalLong.of(JavaUtils.byteStringAsBytes(text)));

  public static final List<Setting<?>> ALL =
      List.of(BACKEND, REWRITES, MIN_REWRITE_BYTES, MAX_BROADCAST_BYTES);

  private Settings() {}

  /** One setting, with the text of its row in the manual. */
  public record Setting<T>(
      String key, String defaultText, String values, String meaning, Function<String, T> parser) {
    public T get() {
      String text = SQLConf.get().getConfString(key, defaultText).trim();
      try {
        return parser.apply(text);
      } catch (IllegalArgumentException e) {
        throw new IllegalArgumentException(
            key + " must be " + values + ", but is '" + text + "'", e);
      }
    }
  }
}
