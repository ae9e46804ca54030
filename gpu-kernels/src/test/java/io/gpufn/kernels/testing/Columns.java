package io.gpufn.kernels.testing;

import io.gpufn.kernels.column.Column;
import io.gpufn.kernels.column.ColumnBuilder;
import io.gpufn.kernels.column.Kind;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Columns from plain Java values, and awkward random values. */
public final class Columns {
  public static final List<Kind> FIXED =
      Stream.of(Kind.values()).filter(Kind::isFixedWidth).toList();

  private Columns() {}

  /** Values are numbers, strings, nulls, or lists of them {@code nesting} deep. */
  public static Column of(Kind kind, int nesting, List<?> values) {
    ColumnBuilder builder = new ColumnBuilder(kind, 0);
    for (int level = 0; level < nesting; level++) {
      builder = new ColumnBuilder(Kind.LIST, 0, builder);
    }
    for (Object value : values) {
      append(builder, kind, value);
    }
    return builder.build();
  }

  public static Column of(Kind kind, Object... values) {
    return of(kind, 0, Arrays.asList(values));
  }

  private static void append(ColumnBuilder out, Kind kind, Object value) {
    if (value == null) {
      out.appendNull();
    } else if (value instanceof List<?> list) {
      list.forEach(element -> append(out.child(0), kind, element));
      out.endRow();
    } else if (value instanceof String text) {
      byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
      out.appendBytes(bytes, 0, bytes.length);
    } else if (kind == Kind.DOUBLE) {
      out.appendBits(Double.doubleToRawLongBits(((Number) value).doubleValue()));
    } else if (kind == Kind.FLOAT) {
      out.appendBits(Float.floatToRawIntBits(((Number) value).floatValue()));
    } else {
      out.appendBits(((Number) value).longValue());
    }
  }

  /** A value among about {@code spread} common ones, now and then an extreme or null. */
  public static Object random(Random random, Kind kind, int spread) {
    int dice = random.nextInt(40);
    long whole =
        dice == 1
            ? Long.MIN_VALUE
            : dice == 2 ? Long.MAX_VALUE : random.nextInt(spread) - spread / 2;
    double[] special = {Double.NaN, -0.0, 0.0, Double.NEGATIVE_INFINITY, Double.POSITIVE_INFINITY};
    double real = dice == 3 ? special[random.nextInt(special.length)] : whole / 4.0;
    if (dice == 0) {
      return null;
    }
    return switch (kind) {
      case BYTE -> (Object) (byte) whole;
      case SHORT -> (Object) (short) whole;
      case INT -> (Object) (int) whole;
      case LONG -> (Object) whole;
      case FLOAT -> (Object) (float) real;
      case DOUBLE -> (Object) real;
      default -> ("é" + whole).repeat(Math.floorMod(whole, 7));
    };
  }

  public static <T> List<T> generate(int count, Supplier<T> next) {
    return Stream.generate(next).limit(count).collect(Collectors.toCollection(ArrayList::new));
  }

  /** A list of each length, with a null row among them. */
  public static List<List<Object>> rows(Supplier<Object> next, int... lengths) {
    List<List<Object>> rows = new ArrayList<>();
    IntStream.of(lengths).forEach(length -> rows.add(generate(length, next)));
    rows.add(rows.size() / 2, null);
    return rows;
  }

  /** Spark's order of numbers: NaN largest, and the two zeros equal. */
  public static int compare(Object a, Object b) {
    return a instanceof Double || a instanceof Float
        ? Double.compare(((Number) a).doubleValue() + 0.0, ((Number) b).doubleValue() + 0.0)
        : Long.compare(((Number) a).longValue(), ((Number) b).longValue());
  }

  /** The rows of a tab-separated file of known answers. */
  public static List<String[]> vectors(String name) throws IOException {
    try (InputStream in = Columns.class.getResourceAsStream("/vectors/" + name)) {
      return new String(in.readAllBytes(), StandardCharsets.UTF_8)
          .lines()
          .skip(1)
          .map(line -> line.split("\t"))
          .toList();
    }
  }
}
