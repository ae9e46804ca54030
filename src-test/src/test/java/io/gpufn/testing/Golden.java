package io.gpufn.testing;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpufn.catalyst.Installation;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.apache.spark.sql.SparkSession;
import org.assertj.core.api.SoftAssertions;

/**
 * Runs a golden file. Each statement ends in a semicolon and is followed by its rows, in any order,
 * as lines of {@code -->}; columns are separated by {@code " | "}. {@code --> error: a ... b}
 * expects an error whose text has each part. {@code --ansi>} and {@code --legacy>} hold in one mode
 * only, and a statement with the comment {@code extension} is skipped in a session that started
 * without it.
 */
public final class Golden {
  private static final Pattern STATEMENT =
      Pattern.compile("(?ms)^([A-Z][^;]*);\\n((?:--\\w*>[^\\n]*\\n)*)");

  private Golden() {}

  public static void run(SparkSession spark, String name, boolean ansi) throws IOException {
    String text;
    try (InputStream in = Golden.class.getResourceAsStream("/golden/" + name + ".sql")) {
      text = new String(in.readAllBytes(), StandardCharsets.UTF_8);
    }
    SoftAssertions softly = new SoftAssertions();
    List<MatchResult> statements = STATEMENT.matcher(text).results().toList();
    assertThat(statements).hasSize((int) text.lines().filter(line -> line.endsWith(";")).count());
    for (MatchResult statement : statements) {
      List<String> expected =
          statement
              .group(2)
              .lines()
              .filter(line -> !line.startsWith(ansi ? "--legacy>" : "--ansi>"))
              .map(line -> line.substring(line.indexOf('>') + 1).strip())
              .toList();
      if (applies(spark, statement.group(1))) {
        check(softly, spark, statement.group(1), expected);
      }
    }
    softly.assertAll();
  }

  private static boolean applies(SparkSession spark, String sql) {
    return !sql.contains("/* extension */")
        || Installation.hasExtension((org.apache.spark.sql.classic.SparkSession) spark);
  }

  private static void check(
      SoftAssertions softly, SparkSession spark, String sql, List<String> expected) {
    List<String> rows;
    try {
      rows =
          TestSpark.lines(spark.sql(sql)).stream()
              .map(line -> line.replace("\t", " | ").strip())
              .toList();
    } catch (Exception e) {
      rows = List.of("error: " + TestSpark.messages(e));
    }
    if (!expected.isEmpty() && expected.get(0).startsWith("error: ")) {
      softly
          .assertThat(String.join("\n", rows))
          .as(sql)
          .startsWith("error: ")
          .contains(expected.get(0).substring(7).split(" \\.\\.\\. "));
    } else {
      softly
          .assertThat(rows.stream().sorted().toList())
          .as(sql)
          .isEqualTo(expected.stream().sorted().toList());
    }
  }
}
