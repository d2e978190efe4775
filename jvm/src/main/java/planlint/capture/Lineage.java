package planlint.capture;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.plans.QueryPlan;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.SparkPlan;
import planlint.source.Site;
import planlint.source.Sites;
import planlint.spark.Plans;
import planlint.spark.Scala;

/**
 * Ties a physical plan's operators to the lines that asked for them. The optimizer reorders and
 * rebuilds joins, filters and windows, so their tags do not survive. Columns do: each goes with the
 * step of the analyzed plan that mentions the same ones.
 */
final class Lineage {
  private final List<LogicalPlan> joins = new ArrayList<>();
  private final List<LogicalPlan> filters = new ArrayList<>();
  private final List<LogicalPlan> windows = new ArrayList<>();
  private final Map<Object, Set<Long>> columnsBelow = new IdentityHashMap<>();

  /** Pruned columns are only in the analyzed plan, and generated ones only in the physical one. */
  private final Set<Long> shared;

  Lineage(LogicalPlan analyzed, SparkPlan physical) {
    for (LogicalPlan step : Plans.nodes(analyzed)) {
      String kind = Scala.kind(step);
      boolean hasSubquery = !Scala.items(step, "subqueries").isEmpty();
      if (Sites.of(step) != null
          && (hasSubquery || kind.matches("Join|LateralJoin|Intersect|Except"))) {
        joins.add(step);
      }
      if (Sites.of(step) != null && kind.equals("Filter")) {
        filters.add(step);
      }
      if (Sites.of(step) != null && kind.equals("Window")) {
        windows.add(step);
      }
    }
    shared = new HashSet<>(below(analyzed));
    shared.retainAll(below(physical));
  }

  /** Null where the operator's line is that of the one above it. */
  Site of(SparkPlan operator) {
    List<LogicalPlan> steps = new ArrayList<>();
    if (Scala.kind(operator).matches(".*JoinExec|CartesianProductExec")) {
      steps.addAll(joins);
    } else if (Scala.kind(operator).equals("FilterExec")) {
      steps.addAll(filters);
      steps.removeIf(step -> Collections.disjoint(used(step), used(operator)));
    } else if (Scala.kind(operator).equals("WindowExec")) {
      steps.addAll(windows);
      steps.removeIf(step -> Collections.disjoint(added(step), added(operator)));
    }
    LogicalPlan best = Scala.optional(operator, "logicalLink");
    double bestScore = -1;
    for (LogicalPlan step : steps) {
      double score =
          likeness(used(operator), used(step))
              + likeness(below(operator), below(step))
              + likeness(belowLast(operator), belowLast(step));
      if (score >= bestScore) {
        best = step;
        bestScore = score;
      }
    }
    return best == null ? null : Sites.of(best);
  }

  private double likeness(Set<Long> one, Set<Long> other) {
    int both = 0;
    int either = 0;
    for (Long column : shared) {
      both += one.contains(column) && other.contains(column) ? 1 : 0;
      either += one.contains(column) || other.contains(column) ? 1 : 0;
    }
    return either == 0 ? 1 : (double) both / either;
  }

  private Set<Long> belowLast(QueryPlan<?> node) {
    List<QueryPlan<?>> inputs = Plans.inputs(node);
    return below(inputs.get(inputs.size() - 1));
  }

  private Set<Long> below(QueryPlan<?> node) {
    Set<Long> columns = columnsBelow.get(node);
    if (columns == null) {
      columns = ids(Plans.output(node));
      for (QueryPlan<?> input : Plans.<QueryPlan<?>>inputs(node)) {
        columns.addAll(below(input));
      }
      Object hidden = TreeWriter.planInside(node);
      if (hidden != null) {
        columns.addAll(below((QueryPlan<?>) hidden));
      }
      columnsBelow.put(node, columns);
    }
    return columns;
  }

  private static Set<Long> added(QueryPlan<?> node) {
    Set<Long> columns = ids(Plans.output(node));
    columns.removeAll(ids(Plans.output(Scala.<QueryPlan<?>>call(node, "child"))));
    return columns;
  }

  private static Set<Long> used(QueryPlan<?> node) {
    return ids(Scala.list(node.references()));
  }

  private static Set<Long> ids(List<Attribute> columns) {
    Set<Long> ids = new HashSet<>();
    columns.forEach(column -> ids.add(column.exprId().id()));
    return ids;
  }
}
