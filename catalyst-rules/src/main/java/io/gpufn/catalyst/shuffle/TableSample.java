package io.gpufn.catalyst.shuffle;

import static io.gpufn.catalyst.tree.Scala.seq;

import io.gpufn.bridge.Layout;
import io.gpufn.calls.shuffle.ShuffleCalls;
import io.gpufn.catalyst.columnar.SortKeys;
import io.gpufn.catalyst.function.Arguments;
import io.gpufn.catalyst.topk.SelectBest;
import io.gpufn.catalyst.tree.AsColumns;
import io.gpufn.catalyst.tree.Trees;
import io.gpufn.kernels.Hashing;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.Rand;
import org.apache.spark.sql.catalyst.expressions.RowOrdering;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.XxHash64;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.QueryExecution;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.IntegralType;
import scala.Option;

/** Plans an exact-size sample of a table. */
public final class TableSample {
  private final LogicalPlan table;
  private final Function<String, RuntimeException> refusal;

  TableSample(LogicalPlan table, Function<String, RuntimeException> refusal) {
    this.table = table;
    this.refusal = refusal;
  }

  /** The sample of a Dataset, for the Java API. */
  public static <T> Dataset<T> of(
      Dataset<T> rows, long k, long seed, List<String> key, List<String> per) {
    Function<String, RuntimeException> refusal =
        problem -> Arguments.invalid(ShuffleCalls.SAMPLE, problem);
    if (k < 0) {
      throw refusal.apply("`k` must not be negative, but is " + k);
    }
    QueryExecution query = rows.queryExecution();
    LogicalPlan sample =
        query
            .sparkSession()
            .withActive(() -> new TableSample(query.analyzed(), refusal).draw(k, seed, key, per));
    return org.apache.spark.sql.classic.Dataset$.MODULE$
        .ofRows(query.sparkSession(), sample)
        .as(rows.encoder());
  }

  /**
   * With no key and no groups, each partition draws its share. Otherwise each row gets a random
   * priority, and the k least of each group are selected.
   */
  LogicalPlan draw(long k, long seed, List<String> key, List<String> per) {
    if (table.isStreaming()) {
      throw refusal.apply(
          "A stream has no size to sample from; sample each micro-batch in foreachBatch");
    }
    AsColumns columns = new AsColumns();
    List<Expression> keys = key.stream().map(name -> column("key", name)).toList();
    List<Expression> groups = per.stream().map(name -> column("per", name)).toList();
    if (k == 0) {
      return Trees.noRows(table.output());
    } else if (keys.isEmpty() && groups.isEmpty()) {
      return new SampleRows(k, seed, table);
    } else if (!Layout.supports(table.schema())) {
      throw refusal.apply("This sample cannot carry every column of " + table.schema().toDDL());
    }
    // Mixed, or the priorities would be the values of a column of rand() with the same seed.
    Expression priority =
        keys.isEmpty()
            ? new Rand(Trees.literal(Hashing.mix(seed)), false)
            : priority(groups, keys, seed);
    List<SortOrder> order =
        Stream.concat(Stream.of(priority), keys.stream())
            .map(each -> SortKeys.order(columns.of(each), true, true))
            .toList();
    List<Attribute> groupColumns = groups.stream().map(columns::of).toList();
    SelectBest.Shape shape =
        keys.isEmpty() ? SelectBest.Shape.ROWS : SelectBest.Shape.DISTINCT_ROWS;
    return Trees.project(
        table.output(),
        SelectBest.of(seq(groupColumns), seq(order), k, shape, seq(), columns.over(table)));
  }

  /** The group is part of the hash, so that one key is drawn independently in each. */
  private static Expression priority(List<Expression> groups, List<Expression> keys, long seed) {
    Stream<Expression> values =
        Stream.concat(groups.stream(), keys.stream())
            .map(value ->
                value.dataType() instanceof IntegralType
                    ? Trees.cast(value, DataTypes.LongType)
                    : value);
    return new XxHash64(seq(values.toList()), Hashing.mix(seed));
  }

  private Expression column(String argument, String name) {
    Option<NamedExpression> found =
        name.isEmpty() ? Option.empty() : table.resolveQuoted(name, SQLConf.get().resolver());
    if (found.isEmpty()) {
      throw refusal.apply(
          "`%s` names no column '%s' among %s"
              .formatted(argument, name, List.of(table.schema().fieldNames())));
    }
    Expression column =
        found.get() instanceof Alias field ? field.child() : (Expression) found.get();
    if (!RowOrdering.isOrderable(column.dataType())) {
      throw refusal.apply(
          "`%s` cannot be '%s', of type %s".formatted(argument, name, column.dataType().sql()));
    }
    return column;
  }
}
