package io.gpufn.catalyst.table;

import static io.gpufn.catalyst.tree.Scala.seq;

import io.gpufn.bridge.Types;
import io.gpufn.catalyst.tree.Trees;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.spark.sql.catalyst.expressions.ArrayTransform;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.LambdaFunction;
import org.apache.spark.sql.catalyst.expressions.NamedLambdaVariable;
import org.apache.spark.sql.catalyst.expressions.OuterReference;
import org.apache.spark.sql.catalyst.expressions.StringTrimRight;
import org.apache.spark.sql.catalyst.util.CharVarcharUtils;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.CharType;
import org.apache.spark.sql.types.StringType;

/** IN pads a CHAR column and its list to one length. Trimming both matches the same values. */
public final class CharPadding {
  private final boolean applies;

  /** The rule for this key, as the user wrote it. */
  public CharPadding(Expression key) {
    applies =
        (key instanceof OuterReference outer ? outer.e() : key) instanceof Attribute column
            && CharVarcharUtils.getRawType(column.metadata()).exists(CharType.class::isInstance);
  }

  /** The key, a member or an array of members, without the spaces that do not count. */
  public Expression strip(Expression value) {
    if (!applies || !(Types.innermost(value.dataType()) instanceof StringType)) {
      return value;
    } else if (value.dataType() instanceof ArrayType array) {
      NamedLambdaVariable member =
          new NamedLambdaVariable(
              "member",
              array.elementType(),
              array.containsNull(),
              Trees.newId(),
              new AtomicReference<>());
      return new ArrayTransform(value, new LambdaFunction(strip(member), seq(member), false));
    }
    return new StringTrimRight(value);
  }
}
