package io.gpufn;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpufn.catalyst.Functions;
import io.gpufn.testing.TestSpark;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.ExpressionInfo;
import org.junit.jupiter.api.Test;

class HelpTextTest {
  private static final Pattern EXAMPLE =
      Pattern.compile("(?s)> (SELECT.*?);\\n(.*?)(?=\\n *> |\\n *\\n|\\s*$)");

  @Test
  void everyExamplePrintsWhatItSays() {
    SparkSession spark = TestSpark.session();
    List<ExpressionInfo> all = new ArrayList<>();
    Functions.SCALAR.forEach(function -> all.add(function.help().info(function.name())));
    Functions.TABLE.forEach(function -> all.add(function.help().info(function.name())));
    for (ExpressionInfo info : all) {
      List<MatchResult> examples = EXAMPLE.matcher(info.getExamples()).results().toList();
      assertThat(examples).as(info.getName()).isNotEmpty();
      for (MatchResult example : examples) {
        String sql = example.group(1).replace("_FUNC_", info.getName());
        assertThat(TestSpark.lines(spark.sql(sql)))
            .as(sql)
            .isEqualTo(example.group(2).lines().map(String::strip).toList());
      }
    }
  }

  @Test
  void describeShowsTheHelp() {
    assertThat(
            String.join(
                "\n",
                TestSpark.lines(TestSpark.session().sql("DESCRIBE FUNCTION EXTENDED approx_topk"))))
        .contains("approx_topk(scores, k", "approx_top_k", "recall_target", "Examples:");
  }
}
