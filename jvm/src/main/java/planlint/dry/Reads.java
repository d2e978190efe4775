package planlint.dry;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import org.apache.spark.Partition;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.UnresolvedRelation;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import planlint.source.Gaps;
import planlint.spark.Call;
import planlint.spark.Hooks;
import planlint.spark.Plans;
import planlint.spark.Scala;
import planlint.tables.Source;
import planlint.tables.StandIn;
import planlint.tables.Tables;
import scala.Function0;
import scala.Option;

/**
 * Redirects every way of reading to the stand-ins, before Spark looks for a catalog or a connector.
 */
final class Reads {
  private static final Map<String, String> FIXED_SCHEMAS =
      new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

  /** Iceberg's, which are read as {@code catalog.database.table.snapshots}. */
  private static final Map<String, String> METADATA_TABLES =
      new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

  static {
    METADATA_TABLES.put(
        "history",
        "made_current_at timestamp, snapshot_id long, parent_id long, is_current_ancestor boolean");
    METADATA_TABLES.put(
        "snapshots",
        "committed_at timestamp, snapshot_id long, parent_id long, operation string, manifest_list string,"
            + " summary map<string, string>");
    METADATA_TABLES.put(
        "files",
        "content int, file_path string, file_format string, record_count long, file_size_in_bytes long");
    FIXED_SCHEMAS.put("text", "value string");
    FIXED_SCHEMAS.put(
        "kinesis",
        "partitionKey string, data binary, stream string, shardId string, sequenceNumber string,"
            + " approximateArrivalTimestamp timestamp");
    FIXED_SCHEMAS.put(
        "eventhubs",
        "body binary, partition string, offset string, sequenceNumber long, enqueuedTime timestamp,"
            + " publisher string, partitionKey string, properties map<string, string>,"
            + " systemProperties map<string, string>");
    FIXED_SCHEMAS.put("socket", "value string");
    FIXED_SCHEMAS.put("rate", "timestamp timestamp, value long");
    FIXED_SCHEMAS.put(
        "binaryFile", "path string, modificationTime timestamp, length long, content binary");
    FIXED_SCHEMAS.put(
        "kafka",
        "key binary, value binary, topic string, partition int, offset long, timestamp timestamp,"
            + " timestampType int");
  }

  private final Tables tables;
  private final Gaps gaps;

  Reads(Tables tables, Gaps gaps) {
    this.tables = tables;
    this.gaps = gaps;
  }

  void install(Hooks hooks) {
    hooks
        .on(
            "sql.catalyst.analysis.RelationResolution|" + Plans.ANALYZER + "$ResolveRelations$",
            "resolveRelation",
            this::table)
        .on(
            "sql.classic.DataFrameReader|sql.DataFrameReader",
            "load jdbc",
            call -> load(call, false))
        .on(
            "sql.classic.DataStreamReader|sql.streaming.DataStreamReader",
            "load",
            call -> load(call, true))
        .on(
            "sql.execution.datasources.PruneFileSourcePartitions$",
            "apply",
            call -> tables.prune(call.proceed()))
        .onAny("sql.catalyst.analysis.UnresolvedStar", "expand", Reads::star)
        .onAny(
            "sql.delta.DeltaLog$",
            "apply",
            call -> {
              throw gaps.refuse(
                  "a dry run cannot follow this call into the Delta library, which would open the"
                      + " real table");
            });
    for (String files :
        Arrays.asList(
            "HadoopRDD", "NewHadoopRDD", "WholeTextFileRDD", "BinaryFileRDD", "JdbcRDD")) {
      hooks.on("rdd." + files, "getPartitions", this::emptyRdd);
    }
  }

  static boolean isTemporary(List<String> name) {
    return Scala.call(
        SparkSession.active().sessionState().catalog(), "isTempView", Scala.seq(name));
  }

  /** One source as a reader or a USING clause gives it. {@code schema} may be null. */
  static LogicalPlan read(
      Tables tables,
      String format,
      String path,
      Map<String, String> options,
      StructType schema,
      boolean streaming) {
    String name = Source.named(format, path, options);
    if (path == null
        && (options.containsKey("query") || String.valueOf(name).matches("(?s)\\s*\\(.*"))) {
      return remoteQuery(tables, options.getOrDefault("query", "SELECT * FROM " + name));
    }
    String fixed = FIXED_SCHEMAS.get(format);
    StructType columns = schema == null && fixed != null ? StructType.fromDDL(fixed) : schema;
    String source = name == null ? format : name;
    String library = format.toLowerCase(Locale.ROOT);
    LogicalPlan rows = tables.read(source, library, columns, streaming);
    StructType more = withAdded(rows.schema(), library, options);
    return more.size() == rows.schema().size()
        ? rows
        : tables.read(source, library, more, streaming);
  }

  /** Auto Loader and Delta's change feed give more columns than the table has. */
  private static StructType withAdded(
      StructType columns, String library, Map<String, String> options) {
    String added =
        Boolean.parseBoolean(options.getOrDefault("readChangeFeed", options.get("readChangeData")))
            ? "_change_type string, _commit_version long, _commit_timestamp timestamp"
            : library.equals("cloudfiles") ? "_rescued_data string" : null;
    StructType all = columns;
    for (StructField field :
        added == null ? new StructType().fields() : StructType.fromDDL(added).fields()) {
      all = all.getFieldIndex(field.name()).isEmpty() ? all.add(field) : all;
    }
    return all;
  }

  /**
   * Another database runs it, so its joins are not Spark's. Of one that has any, Spark sees only
   * the columns.
   */
  private static LogicalPlan remoteQuery(Tables tables, String sql) {
    // Other databases quote names so.
    String plain = sql.replaceAll("\"([^\"]*)\"|\\[(\\w[\\w ]*)]", "`$1$2`");
    Object parser = SparkSession.active().sessionState().sqlParser();
    LogicalPlan query = Plans.analyze(Scala.call(parser, "parseQuery", plain));
    boolean joins =
        Plans.nodes(query).stream().filter(node -> StandIn.of(node) != null).count() > 1;
    return joins ? tables.read("remote_query", "jdbc", query.schema(), false) : query;
  }

  private Object table(Call call) {
    List<String> name = Scala.items(call.argument(0), "multipartIdentifier");
    boolean streaming = call.<LogicalPlan>argument(0).isStreaming();
    if (isTemporary(name)) {
      return call.proceed();
    }
    Map<String, String> options = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    options.putAll(call.<UnresolvedRelation>argument(0).options());
    String last = name.get(name.size() - 1);
    if (name.size() == 2 && name.get(0).equals("cloudFiles")) {
      return Option.apply(read(tables, "cloudFiles", last, options, null, streaming));
    }
    if (name.size() > 2
        && METADATA_TABLES.containsKey(last)
        && !tables.exists(tables.nameOf(name))) {
      StructType columns = StructType.fromDDL(METADATA_TABLES.get(last));
      return Option.apply(Plans.named(tables.read(tables.nameOf(name), "", columns, false), name));
    }
    LogicalPlan rows = tables.table(name, streaming);
    StructType more = withAdded(rows.schema(), "", options);
    return Option.apply(
        more.size() == rows.schema().size()
            ? rows
            : Plans.named(tables.read(tables.nameOf(name), "delta", more, streaming), name));
  }

  /** Spark 3 lacks {@code * EXCEPT (a, b)}, which reaches it as {@code `except:a,b`.*}. */
  private static Object star(Call call) {
    Object target = Scala.optional(call.receiver, "target");
    List<String> parts = target == null ? new ArrayList<>() : Scala.list(target);
    if (parts.isEmpty() || !parts.get(parts.size() - 1).startsWith("except:")) {
      return call.proceed();
    }
    List<String> names =
        Arrays.asList(parts.remove(parts.size() - 1).toLowerCase(Locale.ROOT).split("[:,]"));
    Object whole =
        Scala.copy(
            call.receiver, "target", Option.apply(parts.isEmpty() ? null : Scala.seq(parts)));
    List<NamedExpression> columns = Scala.list(call.proceedOn(whole));
    columns.removeIf(column -> names.indexOf(column.name().toLowerCase(Locale.ROOT)) > 0);
    return Scala.seq(columns);
  }

  private Object load(Call call, boolean streaming) {
    Map<String, String> options = Scala.options(call.field("extraOptions"));
    boolean isJdbc = call.name().equals("jdbc");
    if (isJdbc) {
      options.put("dbtable", call.argument(1));
    }
    String format = isJdbc ? "jdbc" : call.field("source");
    String path = isJdbc || call.arguments.length == 0 ? null : firstPath(call.argument(0));
    StructType schema = Scala.optional(call.receiver, "userSpecifiedSchema");
    SparkSession spark = call.field("sparkSession");
    Function0<Object> frame =
        () -> Plans.frame(spark, read(tables, format, path, options, schema, streaming));
    return Scala.call(spark, "withActive", frame);
  }

  private static String firstPath(Object paths) {
    List<String> all =
        paths instanceof String
            ? Arrays.asList((String) paths)
            : paths instanceof String[] ? Arrays.asList((String[]) paths) : Scala.list(paths);
    return all.isEmpty() ? null : all.get(0);
  }

  /** Spark names such an RDD after its path. */
  private Object emptyRdd(Call call) {
    if (ScratchFileSystem.has(String.valueOf(call.<Object>field("name")))) {
      return call.proceed();
    }
    gaps.add(Gaps.Kind.BRANCH_NOT_TAKEN, "an RDD that is read from files");
    return new Partition[0];
  }
}
