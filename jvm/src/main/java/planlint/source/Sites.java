package planlint.source;

import static planlint.spark.Scala.optional;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.trees.Origin;
import org.apache.spark.sql.catalyst.trees.TreeNode;
import org.apache.spark.sql.catalyst.trees.TreeNodeTag;
import planlint.spark.Call;
import planlint.spark.Hooks;
import planlint.spark.Plans;
import planlint.spark.Scala;
import scala.Option;

/** Tags each node of a logical plan with the line that made it. Spark's rules carry tags along. */
public final class Sites {
  private static final TreeNodeTag<Site> TAG = new TreeNodeTag<>("planlint.site");
  private static final int STATEMENTS_KEPT = 1000;

  /** The first line of each SQL text, the latest last. */
  private static final Map<String, Start> STATEMENTS =
      new LinkedHashMap<String, Start>() {
        @Override
        protected boolean removeEldestEntry(Map.Entry<String, Start> eldest) {
          return size() > STATEMENTS_KEPT;
        }
      };

  private Sites() {}

  public static Hooks hooks() {
    return new Hooks()
        .on(
            Plans.ANALYZER,
            "executeAndCheck",
            call -> {
              LogicalPlan analyzed = call.proceed();
              tagNewNodes(analyzed);
              return analyzed;
            })
        .on("sql.catalyst.parser.AbstractSqlParser", "parsePlan", Sites::parse)
        .onAny("sql.execution.SparkSqlParser", "parsePlanWithParameters", Sites::parse);
  }

  private static Object parse(Call call) {
    LogicalPlan parsed = call.proceed();
    remember(optional(parsed.origin(), "sqlText"));
    return parsed;
  }

  /** Null for a node that Spark made by itself. */
  public static Site of(TreeNode<?> node) {
    Option<Site> site = node.getTagValue(TAG);
    return site.isDefined() ? site.get() : null;
  }

  private static void tagNewNodes(LogicalPlan root) {
    Site caller = Site.current();
    Deque<LogicalPlan> pending = new ArrayDeque<>(Collections.singleton(root));
    while (!pending.isEmpty()) {
      LogicalPlan node = pending.pop();
      if (of(node) == null) {
        node.setTagValue(TAG, inSql(writtenPart(node).origin(), caller));
        pending.addAll(Plans.inputs(node));
      }
    }
  }

  /** In SQL, the own origin of a filter or a window is the whole SELECT. */
  private static TreeNode<?> writtenPart(LogicalPlan node) {
    if (!node.origin().sqlText().isDefined()) {
      return node;
    }
    if (Scala.kind(node).equals("Window")) {
      TreeNode<?> function = Scala.call(Scala.items(node, "windowExpressions").get(0), "child");
      return function.origin().sqlText().isDefined() ? function : node;
    }
    return Scala.kind(node).equals("Filter") ? Scala.call(node, "condition") : node;
  }

  private static synchronized void remember(String sql) {
    if (sql != null) {
      STATEMENTS.remove(sql);
      STATEMENTS.put(sql, new Start(sql, Site.current()));
    }
  }

  /** The text of an origin is a statement, or the part of one that a view keeps. */
  private static synchronized Site inSql(Origin origin, Site caller) {
    String text = optional(origin, "sqlText");
    Integer line = optional(origin, "line");
    if (text == null || line == null) {
      return caller;
    }
    List<String> statements = new ArrayList<>(STATEMENTS.keySet());
    Collections.reverse(statements);
    for (String statement :
        STATEMENTS.containsKey(text) ? Collections.singleton(text) : statements) {
      int offset = statement.indexOf(text);
      if (offset >= 0) {
        int linesBefore = statement.substring(0, offset).split("\n", -1).length - 1;
        return STATEMENTS.get(statement).linesDown(linesBefore + line - 1).asSql();
      }
    }
    return caller;
  }

  /** Where a statement starts in the file that runs it. Parts of it may have been filled in. */
  private static final class Start {
    private final Site call;
    private final Integer firstLine;

    Start(String sql, Site call) {
      this.call = call;
      this.firstLine =
          call.called.isEmpty() ? Integer.valueOf(call.line) : search(sql.split("\n", -1));
    }

    Site linesDown(int lines) {
      return firstLine == null ? call : call.atLine(firstLine + lines);
    }

    /** Each line of the statement votes, by its length, for every place where the file has it. */
    private Integer search(String[] lines) {
      List<String> source = JobSource.lines(call.file);
      Map<Integer, Integer> votes = new HashMap<>();
      for (int index = 0; index < lines.length; index++) {
        String text = lines[index].trim();
        for (int start = 1; !text.isEmpty() && start + lines.length - 1 <= source.size(); start++) {
          if (source.get(start - 1 + index).contains(text)) {
            votes.merge(start, text.length(), Integer::sum);
          }
        }
      }
      Comparator<Integer> byVotes = Comparator.comparing(votes::get);
      return votes.keySet().stream()
          .max(byVotes.thenComparing(start -> -Math.abs(start - call.line)))
          .orElse(null);
    }
  }
}
