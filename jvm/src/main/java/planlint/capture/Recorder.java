package planlint.capture;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.function.Supplier;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.catalyst.plans.logical.Command;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.QueryExecution;
import planlint.query.Statement;
import planlint.query.Write;
import planlint.source.Gaps;
import planlint.source.Site;
import planlint.spark.Call;
import planlint.spark.Hooks;
import planlint.spark.Plans;
import planlint.spark.Scala;

/** Writes a capture of each action, write and statement before it runs, and changes nothing. */
public final class Recorder {
  /**
   * Set while Spark or a library serves one of the job's calls. Its own queries are not the job's.
   */
  private static final ThreadLocal<Boolean> SERVING = ThreadLocal.withInitial(() -> false);

  private final Path folder;
  private final Gaps gaps;
  private final Set<String> queries = new HashSet<>();
  private final Set<JsonNode> closures = new HashSet<>();
  private final Map<Object, LogicalPlan> rowsOfRdds =
      Collections.synchronizedMap(new WeakHashMap<>());
  private int written;

  public Recorder(Path folder, Gaps gaps) {
    this.folder = folder;
    this.gaps = gaps;
  }

  public Hooks hooks() {
    return new Hooks()
        .on(Plans.DATASET, "withAction", this::action)
        .on(Plans.EXECUTION, "toRdd", this::rdd)
        .on("rdd.RDD", "collect", this::collect)
        .on(Write.BATCH_WRITER, Write.BATCH_METHODS, call -> around(call, () -> write(call)))
        .on(Write.STREAM_WRITER, Write.STREAM_METHODS, call -> around(call, () -> write(call)))
        .on(
            Plans.ANALYZER,
            "executeAndCheck",
            call -> around(call, () -> statement(call.argument(0))))
        .on(Plans.EXECUTION, "eagerlyExecuteCommands", call -> around(call, () -> {}))
        // A statement that does not parse never reaches the analyzer.
        .on(Plans.SESSION, "sql", call -> SERVING.get() ? call.proceed() : noticingFailure(call));
  }

  /** Runs the job's own code from within a call that is being served. */
  public static void asJob(Runnable code) {
    serving(
        false,
        () -> {
          code.run();
          return null;
        });
  }

  /** A command was recorded as a statement, and a batch of a stream as that stream. */
  public void query(QueryExecution execution, String action) {
    if (!(execution.analyzed() instanceof Command)
        && !Scala.kind(execution).equals("IncrementalExecution")) {
      add(new Capture(execution, action, null), true);
    }
  }

  /** Records functions that are in no query, such as those of RDDs. */
  public void closures(List<JsonNode> functions) {
    add(new Capture(functions), false);
  }

  private Object action(Call call) {
    Object result = around(call, () -> query(call.argument(1), Site.current().called));
    if (!Site.isAnnounced()
        && (result instanceof Object[] || result instanceof List || result instanceof Long)) {
      Reported.collected(Arrays.deepToString(new Object[] {result}));
    }
    return result;
  }

  private Object rdd(Call call) {
    QueryExecution execution = (QueryExecution) call.receiver;
    Object rdd = around(call, () -> query(execution, Site.current().called));
    if (Scala.kind(execution.analyzed()).equals("DeserializeToObject")) {
      rowsOfRdds.put(rdd, Scala.call(execution.analyzed(), "child"));
    }
    return rdd;
  }

  private Object collect(Call call) {
    LogicalPlan rows =
        SERVING.get() || call.arguments.length > 0 ? null : rowsOf((RDD<?>) call.receiver);
    if (rows != null) {
      serving(
          true,
          () -> {
            query(Plans.execution(rows), "collect");
            return null;
          });
    }
    return call.proceed();
  }

  /**
   * The query of a Dataset's own RDD, or null. A {@code map} of a single column only unwraps its
   * values. Of more columns it may keep any part.
   */
  private LogicalPlan rowsOf(RDD<?> rdd) {
    if (!Scala.kind(rdd).equals("MapPartitionsRDD")) {
      return null;
    }
    RDD<?> source = Scala.call(rdd, "prev");
    if (!rdd.creationSite().shortForm().startsWith("map at ")) {
      return rowsOfRdds.get(source);
    }
    LogicalPlan rows = rowsOf(source);
    return rows != null && rows.schema().size() == 1 ? rows : null;
  }

  /** If the query is at fault, the job gets Spark's own error from the real call. */
  private Object around(Call call, Runnable record) {
    if (SERVING.get()) {
      return call.proceed();
    }
    return serving(
        true,
        () -> {
          Throwable notCaptured = null;
          try {
            record.run();
          } catch (Exception | LinkageError | AssertionError error) {
            notCaptured = error;
          }
          Object result = noticingFailure(call);
          if (notCaptured != null) {
            gaps.add(Gaps.Kind.QUERY_FAILED, Site.current(), notCaptured);
          }
          return result;
        });
  }

  /** The job may catch the error and go on. A job in Python notices that by itself. */
  private Object noticingFailure(Call call) {
    try {
      return call.proceed();
    } catch (Exception error) {
      if (!Site.isAnnounced()) {
        gaps.add(Gaps.Kind.QUERY_FAILED, Site.current(), error);
      }
      throw error;
    }
  }

  private static Object serving(boolean isServing, Supplier<Object> code) {
    boolean before = SERVING.get();
    SERVING.set(isServing);
    try {
      return code.get();
    } finally {
      SERVING.set(before);
    }
  }

  private void write(Call call) {
    Dataset<?> frame = Write.frameOf(call);
    String writer = frame.isStreaming() ? "writeStream." : "write.";
    add(new Capture(Plans.replanned(frame), writer + Site.current().called, Write.of(call)), true);
  }

  private void statement(LogicalPlan parsed) {
    for (Statement statement : Statement.in(parsed)) {
      // "MergeIntoTable" gives MERGE.
      String verb =
          Scala.kind(statement.command).split("(?<=.)(?=[A-Z])")[0].toUpperCase(Locale.ROOT);
      for (Write write : statement.writes()) {
        Capture capture = new Capture(Plans.execution(write.query), verb, write);
        add(verb.equals("MERGE") ? capture.mergingInto(statement.mergeTarget()) : capture, true);
      }
    }
  }

  /** At once, so that a job that dies leaves its captures. What the job repeats is written once. */
  private synchronized void add(Capture capture, boolean hasPlan) {
    capture.closures.removeAll(closures);
    boolean isNew = hasPlan && queries.add(DigestUtils.sha256Hex(capture.query()));
    if (!closures.addAll(capture.closures) && !isNew) {
      return;
    }
    try {
      Path draft = Files.createDirectories(folder).resolve("next.part");
      Files.write(draft, capture.toText().getBytes(UTF_8));
      Files.move(draft, folder.resolve(String.format(Locale.ROOT, "%03d.json", ++written)));
    } catch (IOException error) {
      throw new UncheckedIOException(error);
    }
  }
}
