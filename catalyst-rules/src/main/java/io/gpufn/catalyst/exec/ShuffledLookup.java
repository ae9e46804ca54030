package io.gpufn.catalyst.exec;

import static io.gpufn.catalyst.tree.Scala.list;
import static io.gpufn.catalyst.tree.Scala.seq;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.when;

import io.gpufn.bridge.Layout;
import io.gpufn.bridge.SharedTable;
import io.gpufn.calls.lut.LookupCalls;
import io.gpufn.catalyst.call.KernelCall;
import io.gpufn.catalyst.call.Precomputed;
import io.gpufn.catalyst.table.BuildTableExec;
import io.gpufn.catalyst.tree.Rdds;
import io.gpufn.catalyst.tree.Trees;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.CatalystTypeConverters;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.JoinedRow;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.execution.ExecSubqueryExpression;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.hash.Murmur3_x86_32;
import scala.collection.immutable.Seq;

/**
 * Computes lookups as Spark's shuffled join, for tables that turn out too large to broadcast. The
 * rows then go back to their partitions in their order, since the plan above relies on both.
 */
final class ShuffledLookup {
  private static final String PARTITION = "partition";
  private static final String POSITION = "position";

  private static final int PARTITIONING_SEED = 42;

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
    SparkSession session = operator.session();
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
        .repartition(input.getNumPartitions(), col(PARTITION))
        .sortWithinPartitions(POSITION)
        .select(output.toArray(Column[]::new))
        .queryExecution()
        .toRdd();
  }

  /** Appends each row's place and keys. A key that fails is left to {@link Precomputed}. */
  private static RDD<InternalRow> withKeys(
      RDD<InternalRow> input, List<Expression> keys, SQLMetric count) {
    int partitions = input.getNumPartitions();
    return Rdds.mapPartitions(
        input,
        InternalRow.class,
        (partition, rows) -> {
          int address = addressOf(partition, partitions);
          AtomicLong position = new AtomicLong();
          return rows.map(row -> {
            count.add(1);
            Object[] more = new Object[2 + 2 * keys.size()];
            more[0] = address;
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

  /** A value that Spark's hash partitioning sends to this partition. */
  private static int addressOf(int partition, int partitions) {
    return IntStream.iterate(0, value -> value + 1)
        .filter(value ->
            Math.floorMod(Murmur3_x86_32.hashInt(value, PARTITIONING_SEED), partitions)
                == partition)
        .findFirst()
        .orElseThrow();
  }

  private static Dataset<Row> join(
      SparkSession session, Dataset<Row> rows, KernelCall call, int index) {
    SparkPlan source = tableSource(call);
    Dataset<Row> entries =
        session.internalCreateDataFrame(source.execute(), source.schema(), false);
    Column key = col("key" + index);
    Column member = col("member" + index);
    Column result;
    if (source.output().size() == 1) {
      entries = entries.toDF("member" + index);
      boolean hasNull = !entries.where(member.isNull()).isEmpty();
      result = when(member.isNotNull(), true).when(key.isNotNull().and(lit(!hasNull)), false);
      entries = entries.distinct();
    } else {
      result = col("value" + index);
      entries =
          entries
              .toDF("member" + index, "value" + index)
              .where(member.isNotNull())
              .groupBy(member, result)
              .count();
      for (Row conflict : entries.groupBy(member).count().where("count > 1").takeAsList(1)) {
        DataType type = source.output().head().dataType();
        throw LookupCalls.conflict(
            type,
            Layout.of(type)
                .single(
                    CatalystTypeConverters.createToCatalystConverter(type).apply(conflict.get(0))));
      }
      entries = entries.drop("count");
    }
    return rows.join(entries.hint("merge"), key.equalTo(member), "left")
        .withColumn("result" + index, result);
  }

  /** The rows that the call's table would have been built from. */
  private static SparkPlan tableSource(KernelCall call) {
    ExecSubqueryExpression subquery =
        Trees.find(ExecSubqueryExpression.class, seq(call.tableId().orElseThrow())).get(0);
    return BuildTableExec.in(subquery.plan()).orElseThrow().child();
  }
}
