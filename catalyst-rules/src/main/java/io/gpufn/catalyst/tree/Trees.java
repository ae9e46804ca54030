package io.gpufn.catalyst.tree;

import static io.gpufn.catalyst.tree.Scala.list;
import static io.gpufn.catalyst.tree.Scala.seq;

import java.lang.reflect.Parameter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeReference;
import org.apache.spark.sql.catalyst.expressions.BindReferences;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.LambdaFunction;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.Literal$;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression$;
import org.apache.spark.sql.catalyst.expressions.NamedLambdaVariable;
import org.apache.spark.sql.catalyst.expressions.ScalarSubquery;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.plans.QueryPlan;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.LocalRelation$;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.Statistics;
import org.apache.spark.sql.catalyst.rules.UnknownRuleId$;
import org.apache.spark.sql.catalyst.trees.TreeNode;
import org.apache.spark.sql.catalyst.trees.TreePattern;
import org.apache.spark.sql.catalyst.trees.TreePatternBits;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.Metadata;
import scala.Enumeration;
import scala.Option;
import scala.collection.immutable.Seq;
import scala.math.BigInt;

/** Finding and making Catalyst nodes. */
public final class Trees {
  /**
   * Catalyst skips subtrees by a closed list of pattern bits. Our expressions borrow one that is
   * used for nothing but such skipping and is rare, so our rules cost other queries one bit test.
   */
  private static final Enumeration.Value OUR_PATTERN = TreePattern.UPDATE_FIELDS();

  public static final Seq<Enumeration.Value> OUR_PATTERNS = seq(OUR_PATTERN);

  private Trees() {}

  /** False if the tree holds none of our expressions. */
  public static boolean mayHoldOurs(TreePatternBits tree) {
    return tree.containsPattern(OUR_PATTERN);
  }

  /** Rewrites, bottom up, the operators that may hold one of our expressions. */
  public static <T extends QueryPlan<T>> T rewriteOurs(T plan, UnaryOperator<T> rewrite) {
    return rewrite(plan, OUR_PATTERN, rewrite);
  }

  /** Rewrites, bottom up, the operators at or above a node with one of Spark's patterns. */
  public static <T extends QueryPlan<T>> T rewrite(
      T plan, Enumeration.Value pattern, UnaryOperator<T> rewrite) {
    return plan.transformUpWithPruning(
        tree -> tree.containsPattern(pattern), UnknownRuleId$.MODULE$, Scala.rule(rewrite));
  }

  /** A copy of one of Spark's operators with one field changed, whatever other fields it has. */
  public static <T extends QueryPlan<T>> T withField(T operator, String name, Object value) {
    Object[] fields = new Object[operator.productArity()];
    Parameter[] parameters =
        Stream.of(operator.getClass().getConstructors())
            .filter(constructor -> constructor.getParameterCount() == fields.length)
            .findFirst()
            .orElseThrow()
            .getParameters();
    Arrays.setAll(fields, operator::productElement);
    fields[Stream.of(parameters).map(Parameter::getName).toList().indexOf(name)] = value;
    return operator.makeCopy(fields);
  }

  public static LogicalPlan noRows(Seq<Attribute> columns) {
    return LocalRelation$.MODULE$.fromExternalRows(columns, seq());
  }

  /** The terms of a condition that are joined by AND. */
  public static List<Expression> conjuncts(Expression condition) {
    return condition instanceof And and
        ? Stream.concat(conjuncts(and.left()).stream(), conjuncts(and.right()).stream()).toList()
        : List.of(condition);
  }

  /** The terms, of which there is at least one, joined by AND. */
  public static Expression allOf(List<Expression> terms) {
    return terms.stream().reduce(And::new).orElseThrow();
  }

  /** Rewrites, bottom up, the expressions of one operator. */
  public static <T extends QueryPlan<T>> T rewriteExpressions(
      T operator, UnaryOperator<Expression> rewrite) {
    return operator.transformExpressionsUp(Scala.rule(rewrite));
  }

  /** Rewrites, top down, the expressions of one operator, leaving lambdas as they are. */
  public static <T extends QueryPlan<T>> T rewriteOutsideLambdas(
      T operator, UnaryOperator<Expression> rewrite) {
    return operator.mapExpressions(root -> outsideLambdas(root, rewrite));
  }

  private static Expression outsideLambdas(Expression node, UnaryOperator<Expression> rewrite) {
    return node instanceof LambdaFunction
        ? node
        : rewrite.apply(node).mapChildren(child -> outsideLambdas(child, rewrite));
  }

  /** The nodes of one class in some trees, parents first. */
  public static <T> List<T> find(Class<T> type, Seq<? extends TreeNode<?>> roots) {
    List<T> found = new ArrayList<>();
    find(type, roots, found);
    return found;
  }

  private static <T> void find(Class<T> type, Seq<? extends TreeNode<?>> roots, List<T> found) {
    for (TreeNode<?> root : list(roots)) {
      if (type.isInstance(root)) {
        found.add(type.cast(root));
      }
      find(type, root.children(), found);
    }
  }

  /** Whether each lambda variable in the expression is bound inside it. */
  public static boolean isClosed(Expression expression) {
    Set<ExprId> bound = new HashSet<>();
    for (LambdaFunction lambda : find(LambdaFunction.class, seq(expression))) {
      list(lambda.arguments()).forEach(variable -> bound.add(variable.exprId()));
    }
    return find(NamedLambdaVariable.class, seq(expression)).stream()
        .allMatch(variable -> bound.contains(variable.exprId()));
  }

  public static AttributeReference attribute(String name, DataType type, boolean nullable) {
    return new AttributeReference(name, type, nullable, Metadata.empty(), newId(), seq());
  }

  public static Alias alias(Expression value, String name) {
    return new Alias(value, name, newId(), seq(), Option.empty(), seq());
  }

  /** An alias that stands in for an existing attribute. */
  public static Alias aliasAs(Expression value, Attribute as) {
    return new Alias(
        value, as.name(), as.exprId(), as.qualifier(), Option.apply(as.metadata()), seq());
  }

  public static Project project(Seq<? extends NamedExpression> columns, LogicalPlan child) {
    return new Project(seq(Scala.<NamedExpression>list(columns)), child);
  }

  /** The child's columns and some more. */
  public static Project extend(LogicalPlan child, List<? extends NamedExpression> more) {
    return new Project(Scala.concat(child.output(), seq(more)), child);
  }

  public static Expression cast(Expression value, DataType type) {
    return DataType.equalsIgnoreNullability(value.dataType(), type)
        ? value
        : new Cast(value, type, Option.apply(SQLConf.get().sessionLocalTimeZone()));
  }

  public static Literal literal(Object value) {
    return Literal$.MODULE$.apply(value);
  }

  public static Literal nullOf(DataType type) {
    return new Literal(null, type);
  }

  public static ScalarSubquery scalarSubquery(LogicalPlan plan) {
    return new ScalarSubquery(
        plan, seq(), newId(), seq(), Option.empty(), Option.empty(), Option.empty());
  }

  public static Aggregate aggregate(
      Seq<Expression> groups, Seq<NamedExpression> columns, LogicalPlan child) {
    return new Aggregate(groups, columns, child, Option.empty());
  }

  public static <T extends Expression> T bind(T expression, Seq<Attribute> input) {
    return BindReferences.bindReference(
        expression,
        org.apache.spark.sql.catalyst.expressions.package$.MODULE$.AttributeSeq(input),
        false);
  }

  /** The position of an attribute in an operator's input. */
  public static int ordinal(Expression attribute, Seq<Attribute> input) {
    return ((BoundReference) bind(attribute, input)).ordinal();
  }

  public static ExprId newId() {
    return NamedExpression$.MODULE$.newExprId();
  }

  /** Spark's estimate of the size of a plan's output. */
  public static long estimatedBytes(LogicalPlan plan) {
    return (long) plan.stats().sizeInBytes().toDouble();
  }

  public static Statistics statistics(long bytes, long rows) {
    return new Statistics(
        BigInt.apply(bytes), Option.apply(BigInt.apply(rows)), Statistics.apply$default$3(), false);
  }

  /** Turns any row with these columns into one of Spark's flat rows. */
  public static UnsafeProjection copier(Seq<Attribute> columns) {
    return UnsafeProjection.create(seq(Scala.<Expression>list(columns)), columns);
  }
}
