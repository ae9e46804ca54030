package io.gpufn.catalyst.exec;

import static io.gpufn.catalyst.tree.Scala.list;
import static io.gpufn.catalyst.tree.Scala.seq;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.count;
import static org.apache.spark.sql.functions.first;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.when;

import io.gpufn.bridge.Layout;
import io.gpufn.bridge.SharedTable;
import io.gpufn.calls.lut.LookupCalls;
import io.gpufn.catalyst.call.KernelCall;
import io.gpufn.catalyst.call.Precomputed;
import io.gpufn.catalyst.table.TableExchangeExec;
import io.gpufn.catalyst.table.TableIdExec;
import io.gpufn.catalyst.tree.Rdds;
import io.gpufn.catalyst.tree.Trees;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.JoinedRow;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.execution.ExecSubqueryExpression;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import scala.collection.immutable.Seq;

/**
 * Computes lookups as Spark's shuffled join, for tables that turn out too large to broadcast. The
 * rows then go back to their partitions in their order, since the plan above relies on both.
 *
 * <p>These shuffles are stages of the query's job, but not of its plan: the table's size is known
 * only once it has been built, and adaptive execution accepts no new plan that has more shuffles.
 */
final class ShuffledLookup {
  private static final String PARTITION = "partition";
  private static final String POSITION = "position";
  private static final String VALUES = "values";

  private ShuffledLookup() {}

  /** Whether a join can stand in for the call. */
  static boolean canReplace(KernelCall call) {
    return call.tableId().isPresent()
        && Set.of(LookupCalls.CONTAINS, LookupCalls.GET).contains(call.prettyName());
  }

  static boolean isNeeded(KernelCall call) {
    return canReplace(call) && SharedTable.isTooLarge(call.evalTableId(null));
  }

  /** The output of {@code operator}, given its child's. */
  static RDD<InternalRow> rows(CallsExec operator, RDD<InternalRow> input) {
    List<KernelCall> calls = operator.kernelCalls();
    Seq<Attribute> inputColumns = operator.child().output();
    if (input.getNumPartitions() == 0) {
      return input;
    }
    StructType schema = new StructType();
    List<Column> output = new ArrayList<>();
    for (Attribute column : list(inputColumns)) {
      output.add(col("c" + schema.size()));
      schema = schema.add("c" + schema.size(), column.dataType());
    }
    schema = schema.add(PARTITION, DataTypes.IntegerType).add(POSITION, DataTypes.LongType);
    List<Expression> keys = new ArrayList<>();
    for (int i = 0; i < calls.size(); i++) {
      keys.add(Trees.bind(calls.get(i).arguments().get(0), inputColumns));
      schema =
          schema.add("computed" + i, DataTypes.BooleanType).add("key" + i, keys.get(i).dataType());
    }
    // Adaptive execution would run the join's shuffles now, in jobs of their own.
    SparkSession session = operator.session().cloneSession();
    session.conf().set(SQLConf.ADAPTIVE_EXECUTION_ENABLED().key(), false);
    Dataset<Row> joined =
        session.internalCreateDataFrame(
            withKeys(input, keys, operator.counts().get(CallMetrics.JOIN_ROWS)), schema, false);
    for (int i = 0; i < calls.size(); i++) {
      KernelCall call = calls.get(i);
      if (isNeeded(call)) {
        joined = join(session, joined, call, i);
        output.addAll(List.of(col("computed" + i), col("result" + i)));
      } else {
        output.addAll(List.of(lit(false), lit(null).cast(call.dataType())));
      }
    }
    return joined
        .repartitionById(input.getNumPartitions(), col(PARTITION))
        .sortWithinPartitions(POSITION)
        .select(output.toArray(Column[]::new))
        .queryExecution()
        .toRdd();
  }

  /** Appends each row's place and keys. A key that fails is left to {@link Precomputed}. */
  private static RDD<InternalRow> withKeys(
      RDD<InternalRow> input, List<Expression> keys, SQLMetric count) {

    return Rdds.mapPartitions(
        input,
        InternalRow.class,
        (partition, rows) -> {
          AtomicLong position = new AtomicLong();
          return rows.map(row -> {
            count.add(1);
            Object[] more = new Object[2 + 2 * keys.size()];
            more[0] = partition;
            more[1] = position.getAndIncrement();
            for (int i = 0; i < keys.size(); i++) {
              try {
                more[3 + 2 * i] = keys.get(i).eval(row);
                more[2 + 2 * i] = true;
              } catch (Exception e) {
                more[2 + 2 * i] = false;
              }
            }
            return new JoinedRow(row, new GenericInternalRow(more));
          });
        });
  }

  private static Dataset<Row> join(
      SparkSession session, Dataset<Row> rows, KernelCall call, int index) {
    ExecSubqueryExpression subquery =
        Trees.find(ExecSubqueryExpression.class, seq(call.tableId().orElseThrow())).get(0);
    TableExchangeExec table = TableIdExec.in(subquery.plan()).orElseThrow().exchange();
    Dataset<Row> entries =
        session.internalCreateDataFrame(table.child().execute(), table.schema(), false);
    Column key = col("key" + index);
    Column member = col("member" + index);
    Column result;
    if (table.output().size() == 1) {
      entries = entries.toDF("member" + index).distinct();
      result =
          when(member.isNotNull(), true)
              .when(key.isNotNull().and(lit(!table.result().hasNull())), false);
    } else {
      result = col("value" + index);
      entries =
          withoutConflicts(
              session,
              entries
                  .toDF("member" + index, "value" + index)
                  .where(member.isNotNull())
                  .distinct()
                  .groupBy(member)
                  .agg(first(result).as("value" + index), count(lit(1)).as(VALUES)));
    }
    return rows.join(entries.hint("merge"), key.equalTo(member), "left")
        .withColumn("result" + index, result);
  }

  /** Takes rows of a key, a value and how many values the key has, and refuses more than one. */
  private static Dataset<Row> withoutConflicts(SparkSession session, Dataset<Row> counted) {
    DataType type = counted.schema().apply(0).dataType();
    RDD<InternalRow> checked =
        Rdds.mapPartitions(
            counted.queryExecution().toRdd(),
            InternalRow.class,
            (_, entries) ->
                entries.map(entry -> {
                  if (entry.getLong(2) > 1) {
                    throw LookupCalls.conflict(type, Layout.of(type).single(entry.get(0, type)));
                  }
                  return entry;
                }));
    return session.internalCreateDataFrame(checked, counted.schema(), false).drop(VALUES);
  }
}
