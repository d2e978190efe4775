package planlint.tables;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import planlint.source.Gaps;
import planlint.source.Site;
import planlint.spark.Plans;
import planlint.spark.Scala;

/** The catalog of a dry run: the statistics file's tables, and what the job itself defines. */
public final class Tables {
  /**
   * With the name of a catalog after it, the setting that says which library serves that catalog.
   */
  public static final String CATALOG_LIBRARY = "spark.planlint.catalog.";

  private static final int BYTES_PER_VALUE = 4; // On disk, where the statistics give rows alone.
  private static final int MOST_ROWS_PER_BYTE = 8;
  private static final Pattern PARTITION_FOLDER = Pattern.compile("/([^/=]+)=([^/*{\\[]+)(?=/|$)");
  private static final List<String> FILE_FORMATS =
      Arrays.asList("parquet orc csv json text avro xml delta binaryfile".split(" "));

  private final Statistics statistics;
  private final Gaps gaps;
  private final Map<String, StructType> declared = new ConcurrentHashMap<>();
  private final Map<String, LogicalPlan> views = new ConcurrentHashMap<>();
  private Consumer<String> onMissing;
  private volatile List<String> database = new ArrayList<>();

  public Tables(Statistics statistics, Gaps gaps) {
    this.statistics = statistics;
    this.gaps = gaps;
  }

  /** A name as the statistics file would have it: {@code parquet.`/a/b`} is its path. */
  public String nameOf(List<String> parts) {
    if (parts.size() == 2
        && FILE_FORMATS.contains(parts.get(0).toLowerCase(Locale.ROOT))
        && Source.isPath(parts.get(1))) {
      return Source.path(parts.get(1));
    }
    List<String> whole = new ArrayList<>(parts.size() == 1 ? database : new ArrayList<>());
    whole.addAll(parts);
    whole.subList(0, whole.size() - 1).removeIf(part -> part.matches("(?i)spark_catalog|default"));
    return String.join(".", whole);
  }

  /** From now on a table whose columns are unknown is not refused, but told of. */
  public void goOnWithout(Consumer<String> onMissing) {
    this.onMissing = onMissing;
  }

  public void use(List<String> namespace) {
    database = namespace;
  }

  /** The job creates it with these columns. {@code path} is empty unless it gives a location. */
  public void declare(String name, StructType schema, String path) {
    Change definition = new Change(Change.Kind.DEFINITION, schema);
    definition.path = path;
    change(name, definition);
  }

  /** A later read finds the new columns and size. */
  public void change(String name, Change change) {
    boolean keepsColumns = change.byPosition || change.kind == Change.Kind.MERGE;
    if (!keepsColumns || !exists(name)) {
      views.remove(key(name));
      declared.merge(
          key(name),
          change.schema,
          (old, fresh) -> change.kind == Change.Kind.ADDITION ? old : fresh);
    }
    statistics.write(change.toJson(name));
  }

  /** It keeps its size. */
  public void addColumn(List<String> table, String column, DataType type) {
    if (exists(nameOf(table))) {
      StructType old = table(table, false).schema();
      declared.put(
          key(nameOf(table)), old.getFieldIndex(column).isEmpty() ? old.add(column, type) : old);
    }
  }

  /** A permanent view, or a table over a path. */
  public void define(String name, LogicalPlan analyzed) {
    views.put(key(name), analyzed);
  }

  public boolean exists(String name) {
    return views.containsKey(key(name))
        || declared.containsKey(key(name))
        || statistics.entry(name).size() > 0;
  }

  /** Refuses a table whose columns are unknown. */
  public LogicalPlan table(List<String> parts, boolean streaming) {
    String name = nameOf(parts);
    LogicalPlan view = views.get(key(name));
    if (view != null) {
      return Plans.named(view, parts);
    }
    String format = Source.isPath(name) ? parts.get(0) : libraryOf(parts);
    return Plans.named(read(name, format, null, streaming), parts);
  }

  /** {@code schema} is the reader's own, or null. */
  public LogicalPlan read(String name, String format, StructType schema, boolean streaming) {
    JsonNode entry = statistics.entry(name);
    StructType columns = columns(entry, schema, declared.get(key(name)));
    if (columns.isEmpty() && onMissing != null) {
      onMissing.accept(entry.path("name").asText(name));
      columns = columns.add("_unknown", DataTypes.NullType);
    } else if (columns.isEmpty()) {
      throw gaps.refuse(
          "the statistics file does not give the columns of "
              + name
              + ", and a dry run reads no real source."
              + " Add them with `planlint stats`, or by hand under `tables`, as in `orders: {rows:"
              + " 2e9, columns: {order_id: {type: bigint}}}`");
    }
    String shown = entry.path("name").asText(name);
    String path =
        Source.isPath(name) ? name : Source.isPath(shown) ? shown : entry.path("path").asText();
    String library = entry.path("format").asText(format).toLowerCase(Locale.ROOT);
    long bytes = bytes(entry, columns, library);
    StandIn standIn =
        new StandIn(Source.isPath(shown) ? "" : shown, path, entry, columns, library, bytes);
    return inFolder(standIn.readBy(!Source.isPath(name)), name).relation(streaming);
  }

  /** Shrinks each stand-in to the partitions, and for Iceberg the columns, that are read. */
  public LogicalPlan prune(LogicalPlan plan) {
    return Plans.rewrite(
        plan,
        node ->
            Scala.kind(node).equals("Filter")
                ? pruneBelow(node)
                : Scala.kind(node).equals("Project") ? narrowBelow(node, node.references()) : node);
  }

  private static LogicalPlan narrowBelow(LogicalPlan node, AttributeSet used) {
    LogicalPlan child = Scala.call(node, "child");
    StandIn whole = StandIn.of(child);
    if (Scala.kind(child).equals("Filter")) {
      child = narrowBelow(child, used.$plus$plus(child.references()));
    } else if (whole != null && whole.isIceberg()) {
      List<Attribute> read = Plans.output(child);
      read.removeIf(column -> !used.contains(column));
      child = whole.narrowed(read).inPlaceOf(child);
    }
    return Plans.withChild(node, child);
  }

  private LogicalPlan pruneBelow(LogicalPlan filter) {
    LogicalPlan leaf = Scala.call(filter, "child");
    StandIn whole = StandIn.of(leaf);
    if (whole == null || !whole.prunes()) {
      return filter;
    }
    List<Attribute> partitions = Plans.output(leaf);
    partitions.removeIf(column -> whole.partitionSchema().getFieldIndex(column.name()).isEmpty());
    List<Expression> conditions = Plans.conjunctsOn(Scala.call(filter, "condition"), partitions);
    if (conditions.isEmpty()) {
      return filter;
    }
    String printed =
        conditions.stream().map(Expression::toString).collect(Collectors.joining(" AND "));
    StandIn kept =
        whole.shrunk(
            statistics.selectivity(whole.name.isEmpty() ? whole.path : whole.name, printed));
    return Plans.withChild(filter, kept.inPlaceOf(leaf));
  }

  /** A path such as {@code orders/day=2024-01-31} holds one partition. */
  private StandIn inFolder(StandIn whole, String path) {
    List<String> conditions = new ArrayList<>();
    for (Matcher folder = PARTITION_FOLDER.matcher(path); folder.find(); ) {
      conditions.add(
          "(" + folder.group(1) + "#" + conditions.size() + " = " + folder.group(2) + ")");
    }
    return conditions.isEmpty()
        ? whole
        : whole.shrunk(statistics.selectivity(path, String.join(" AND ", conditions)));
  }

  private static String key(String name) {
    return Source.isPath(name) ? name.replaceAll("/+$", "") : name.toLowerCase(Locale.ROOT);
  }

  private static String libraryOf(List<String> parts) {
    SparkSession spark = SparkSession.active();
    String named = spark.conf().get(CATALOG_LIBRARY + parts.get(0), "");
    String current = spark.conf().get(CATALOG_LIBRARY + "default", "spark_catalog");
    String library = named.isEmpty() ? spark.conf().get(CATALOG_LIBRARY + current, "") : named;
    return library.contains("iceberg") ? "iceberg" : "";
  }

  /** From the reader's schema, else the statistics, else the job's own definition. */
  private static StructType columns(JsonNode entry, StructType given, StructType declared) {
    StructType known = given != null ? given : declared != null ? declared : new StructType();
    List<String> partitions = new ArrayList<>();
    entry.path("partitioned_by").forEach(column -> partitions.add(column.asText()));
    List<StructField> fields = new ArrayList<>(Arrays.asList(known.fields()));
    entry
        .path("columns")
        .fields()
        .forEachRemaining(
            column -> {
              boolean isNew =
                  fields.stream()
                      .noneMatch(field -> field.name().equalsIgnoreCase(column.getKey()));
              if (isNew
                  && column.getValue().has("type")
                  && (given == null || partitions.contains(column.getKey()))) {
                DataType type = DataType.fromDDL(column.getValue().get("type").asText());
                fields.add(DataTypes.createStructField(column.getKey(), type, true));
              }
            });
    return new StructType(fields.toArray(new StructField[0])).asNullable();
  }

  private static long bytes(JsonNode entry, StructType columns, String library) {
    double rows = entry.path("rows").asDouble(-1);
    if (rows >= 0 && library.equals("iceberg")) { // It tells Spark the rows' size in memory.
      return (long) (rows * columns.defaultSize());
    }
    if (!entry.has("bytes")) {
      return rows < 0 ? StandIn.UNKNOWN_BYTES : (long) (rows * columns.size() * BYTES_PER_VALUE);
    }
    double bytes = entry.get("bytes").asDouble();
    if (rows
        > bytes * MOST_ROWS_PER_BYTE) { // Mostly a test table's bytes beside production's rows.
      System.err.printf(
          Locale.ROOT,
          "planlint: %s: note: the statistics file gives %s %,.0f rows in %,.0f bytes, and Spark"
              + " picks joins by the bytes. Correct `bytes`, or leave it out%n",
          Site.current(),
          entry.get("name").asText(),
          rows,
          bytes);
    }
    return (long) bytes;
  }
}
