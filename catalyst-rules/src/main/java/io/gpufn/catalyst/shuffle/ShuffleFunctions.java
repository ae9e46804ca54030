package io.gpufn.catalyst.shuffle;

import static io.gpufn.catalyst.tree.Scala.seq;

import io.gpufn.bridge.Call;
import io.gpufn.bridge.Types;
import io.gpufn.calls.shuffle.ShuffleCalls;
import io.gpufn.catalyst.call.KernelCall;
import io.gpufn.catalyst.function.Arguments;
import io.gpufn.catalyst.function.SqlFunction;
import io.gpufn.catalyst.table.KeyCoercion;
import io.gpufn.catalyst.tree.Trees;
import io.gpufn.kernels.Limits;
import io.gpufn.kernels.shuffle.ShuffleIndex;
import io.gpufn.kernels.shuffle.ShuffleSample;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import org.apache.spark.sql.catalyst.expressions.CreateArray;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.MapEntries;
import org.apache.spark.sql.catalyst.expressions.Rand;
import org.apache.spark.sql.catalyst.expressions.SortArray;
import org.apache.spark.sql.catalyst.expressions.XxHash64;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.IntegralType;
import org.apache.spark.sql.types.MapType;

/** The scalar {@code shuffle_sample}, and {@code shuffle_index}. */
public final class ShuffleFunctions {
  public static final SqlFunction SHUFFLE_SAMPLE =
      new SqlFunction(
          ShuffleCalls.SAMPLE,
          List.of("n", "k"),
          List.of("seed", "key", "exclude"),
          new SqlFunction.Help(
              """
              _FUNC_(n, k[, seed[, key[, exclude]]]) - Returns k distinct values of 0..n-1, or k
                elements of an array, in random order; all of them if there are fewer.
              """,
              """
              * n - the size of the range, or an array.
              * k - a constant.
              * seed - an integer. With a constant seed and no key, rows differ as for rand(seed).
              * key - any value. The draw then depends only on it and the seed.
              * exclude - an array of values to leave out.
              """,
              """
              > SELECT _FUNC_(1000, 3, 42, key => 'ann');
               [740,791,539]
              > SELECT sort_array(_FUNC_(8, 5, exclude => array(1, 4, 6)));
               [0,2,3,5,7]
              """),
          ShuffleFunctions::sample);

  public static final SqlFunction SHUFFLE_INDEX =
      new SqlFunction(
          ShuffleCalls.INDEX,
          List.of("i", "n", "seed"),
          List.of(),
          new SqlFunction.Help(
              """
              _FUNC_(i, n, seed) - Returns the value at position i of the random order of 0..n-1
                that the seed names, in constant time and memory.
              """,
              """
              * i - an integer in 0..n-1.
              * n - the size of the range.
              * seed - an integer.
              """,
              """
              > SELECT transform(sequence(0, 4), i -> _FUNC_(i, 5, 42));
               [1,4,0,2,3]
              """),
          arguments ->
              index(arguments.integer("i"), arguments.integer("n"), arguments.integer("seed")));

  private ShuffleFunctions() {}

  static KernelCall index(Expression i, Expression n, Expression seed) {
    if (n instanceof Literal size
        && size.value() instanceof Number count
        && seed instanceof Literal given
        && given.value() instanceof Number value) {
      return KernelCall.of(
          ShuffleCalls.index(count.longValue(), value.longValue(), i.dataType()), i);
    }
    return KernelCall.of(
        Call.of(
            ShuffleCalls.INDEX,
            new ShuffleIndex(),
            DataTypes.LongType,
            i.dataType(),
            n.dataType(),
            seed.dataType()),
        i,
        n,
        seed);
  }

  private static Expression sample(Arguments arguments) {
    Expression population =
        arguments.typed(
            "n", type -> Types.isInteger(type) || type instanceof ArrayType, "INTEGRAL or ARRAY");
    long k = arguments.constantInteger("k", 0, Long.MAX_VALUE);
    if (population.foldable()
        && population.dataType() instanceof IntegralType
        && population.eval(null) != null) {
      long n = arguments.constantInteger("n", 0, Long.MAX_VALUE);
      if (Math.min(n, k) > Limits.MAX_SAMPLE_SIZE) {
        throw arguments.outOfRange("k", "[0, " + Limits.MAX_SAMPLE_SIZE + "]", k);
      }
    }
    Expression seed =
        arguments.has("seed")
            ? arguments.integer("seed")
            : Trees.literal(ThreadLocalRandom.current().nextLong());
    List<Expression> inputs = new ArrayList<>(List.of(population, seed));
    if (arguments.has("key")) {
      inputs.add(keyBits(arguments.get("key")));
    } else if (seed.foldable()) {
      inputs.add(
          new Rand(
              Trees.literal(seed.eval(null) instanceof Number value ? value.longValue() : 0L),
              false));
    }
    boolean keyed = inputs.size() > 2;
    boolean excluding = arguments.has("exclude") && !(population.dataType() instanceof ArrayType);
    if (excluding) {
      inputs.add(arguments.array("exclude", Types::isInteger, "ARRAY<INTEGRAL>"));
    } else if (arguments.has("exclude")) {
      inputs.set(0, without(arguments, population));
    }
    Call call =
        ShuffleCalls.sample(
                new ShuffleSample(k, keyed, excluding),
                inputs.stream().map(Expression::dataType).toArray(DataType[]::new))
            .jvmOnlyIf(
                population.dataType() instanceof ArrayType
                    && population.references().isEmpty()
                    && Trees.isClosed(population)
                    && !(population instanceof CreateArray),
                "every row would copy the same array");
    return KernelCall.of(call, inputs);
  }

  /** 64 bits that stand for a key. Equal integers of any width give the same draw. */
  static Expression keyBits(Expression key) {
    return Types.isInteger(key.dataType())
        ? key
        : new XxHash64(
            seq(
                List.of(
                    key.dataType() instanceof MapType ? new SortArray(new MapEntries(key)) : key)));
  }

  private static Expression without(Arguments arguments, Expression array) {
    Expression exclude = arguments.array("exclude", type -> true, "ARRAY");
    DataType type =
        KeyCoercion.commonType(arguments, KeyCoercion.element(array), KeyCoercion.element(exclude));
    Expression compared = Trees.cast(exclude, Types.nested(type, 1));
    DataType element = ((ArrayType) array.dataType()).elementType();
    if (!DataType.equalsIgnoreNullability(type, element)
        && !(type instanceof IntegralType && element instanceof IntegralType)) {
      throw arguments.wrongType("exclude", array.dataType().sql());
    }
    return KernelCall.of(
        ShuffleCalls.without(array.dataType(), compared.dataType()), array, compared);
  }
}
