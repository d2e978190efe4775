#include <algorithm>

#include "base/text.h"
#include "read/operators/expression_parser.h"
#include "read/operators/operator_reader.h"

namespace planlint {
namespace {

/// A one-line scan ends in "Key: value, Key: value". Spark cuts a long value, leaving its brackets open, so
/// only the next key shows where it ends.
std::string_view metadata_value(std::string_view text, std::string_view key) {
  const std::string_view value = after(text, " " + std::string(key) + ": ");
  for (size_t colon = value.find(": "); colon != std::string_view::npos;
       colon = value.find(": ", colon + 1)) {
    size_t start = colon;
    while (start > 0 && is_word(value[start - 1])) --start;
    if (start > 1 && is_upper(value[start]) && value[start - 1] == ' ') {
      return value.substr(0, start - (value[start - 2] == ',' ? 2 : 1));
    }
  }
  return value;
}

/// Where the list of columns starts: the first brackets that are empty or hold an id.
size_t find_column_list(std::string_view text) {
  for (size_t open = text.find('['); open != std::string_view::npos;) {
    const size_t next = text.find_first_of("[]#", open + 1);
    if (next == std::string_view::npos || text[next] == '#' || next == open + 1) return open;
    if (text.substr(open).starts_with("[...")) return open;
    open = text.find('[', next);
  }
  return text.size();
}

bool is_table_name(std::string_view word) {
  return !word.empty() && !word.starts_with("org.") && !word.starts_with("com.") &&
         std::ranges::all_of(word,
                             [](char c) { return is_word(c) || c == '.' || c == '`' || c == '-' || c < 0; });
}

std::string_view unquoted(std::string_view name, Arena& arena) {
  if (!contains(name, "`") && !contains(name, "\"")) return name;
  std::string plain(name);
  std::erase_if(plain, [](char c) { return c == '`' || c == '"'; });
  return arena.copy_text(plain);
}

/// `head` precedes the columns, as "parquet shop.orders" does, and `tail` follows them.
void read_source(Scan& scan, std::string_view name, std::string_view head, std::string_view tail,
                 Arena& arena) {
  std::string_view word = head.substr(head.rfind(' ') + 1);
  if (contains(head, "JDBCRelation(")) {
    word = unquoted(before(after(head, "JDBCRelation("), ")"), arena);
  } else if (contains(tail, "HiveTableRelation ")) {
    word = before(after(tail, "HiveTableRelation "), ",");
    consume(word, "[");
  } else if (contains(tail, "MetastoreRelation ")) {
    word = before(after(after(tail, "MetastoreRelation "), ", "), ",");
  } else if (head.empty()) {  // Iceberg, before Spark printed the name.
    word = before(trim(after(tail, "] ")), " ");
    if (!contains(word, ".")) word = "";
  } else {
    const bool is_format =
        (word == head && !contains(word, ".") && !name.ends_with("BatchScan")) || head.ends_with("] parquet");
    if (is_format || contains(head, "ExistingRDD") || name.starts_with("Streaming")) word = "";
  }
  if (contains(word, "/")) scan.location = word;
  if (is_table_name(word)) scan.table = unquoted(word, arena);
}

const Expr* column_named(Exprs columns, std::string_view name) {
  const auto found = std::ranges::find_if(
      columns, [&](const Expr& column) { return equals_ignoring_case(column.text, name); });
  return found == columns.end() ? nullptr : &*found;
}

/// A comparison that the source applies to a column that it names. The scan may not even give that column.
Expr source_filter(std::string_view sign, std::string_view name, std::string_view value, Exprs columns,
                   Arena& arena) {
  const Expr* column = column_named(columns, name);
  if (consume(value, "'")) consume_suffix(value, "'");
  const Expr sides[] = {column != nullptr ? *column : Expr{.kind = ExprKind::Column, .text = name},
                        {.kind = ExprKind::Literal, .text = value}};
  return make_call(sign, sides, arena);
}

/// JDBC stars the filters that it applies in full, "*EqualTo(kind,a)", and Iceberg prints "filters=kind =
/// 'a'".
Exprs source_filters(std::string_view pushed, std::string_view iceberg, Exprs columns, Arena& arena) {
  constexpr std::pair<std::string_view, std::string_view> kComparisons[] = {{"*EqualTo(", " = "},
                                                                            {"*LessThan(", " < "},
                                                                            {"*LessThanOrEqual(", " <= "},
                                                                            {"*GreaterThan(", " > "},
                                                                            {"*GreaterThanOrEqual(", " >= "}};
  std::vector<Expr> filters;
  consume(pushed, "[");
  consume_suffix(pushed, "]");
  for (const std::string_view text : split(pushed.empty() ? iceberg : pushed, ", ")) {
    if (text.empty() || contains(text, "IsNotNull(") || text.ends_with(" IS NOT NULL")) continue;
    if (!pushed.empty() && !text.starts_with('*')) continue;
    Expr filter{.text = text};
    for (const auto& [starred, sign] : kComparisons) {
      if (text.starts_with(starred) && text.ends_with(')')) {
        const std::string_view inside = text.substr(starred.size(), text.size() - starred.size() - 1);
        filter = source_filter(trim(sign), before(inside, ","), after(inside, ","), columns, arena);
      } else if (pushed.empty() && contains(text, sign) && !text.starts_with('(')) {
        filter = source_filter(trim(sign), before(text, sign), after(text, sign), columns, arena);
      }
    }
    filters.push_back(filter);
  }
  return arena.copy(Exprs(filters));
}

}  // namespace

std::string_view first_path(std::string_view location) {
  location = contains(location, "comparison]") ? after(location, "comparison]") : after(location, "[");
  location = location.substr(0, location.find_first_of("],"));
  return contains(location, "/") ? location : "";
}

bool is_streaming_scan(std::string_view name) {
  return contains(name, "MicroBatch") || contains(name, "Continuous") || contains(name, "Streaming");
}

void read_scan(Node& node, std::string_view arguments, std::string_view details, Arena& arena) {
  const size_t columns = find_column_list(arguments);
  const std::string_view head = trim(arguments.substr(0, columns));
  const std::string_view tail = details.empty() ? arguments.substr(columns) : details;
  node.output = parse_columns(details.empty() ? tail : detail(details, "Output").value_or(""), arena);
  if (head == "OneRowRelation") {
    node.op = Op::Range;
    node.details = Range{.end = 1};
    return;
  }
  const auto value = [&](std::string_view key) {
    return details.empty() ? metadata_value(tail, key) : detail(details, key).value_or("");
  };

  Scan& scan = node.details.emplace<Scan>();
  read_source(scan, node.name, head, tail, arena);
  std::string_view location = value("Location");
  if (location.empty()) location = before(after(details, "\nLocation "), "\n");
  if (!first_path(location).empty()) scan.location = first_path(location);
  scan.schema = value("ReadSchema");
  scan.streaming = is_streaming_scan(node.name);

  Exprs partition_filters = parse_list(value("PartitionFilters"), arena);
  if (head.starts_with("hive ")) {  // Hive's come last, with no key.
    const std::string_view last = tail.substr(std::min(tail.rfind("], ["), tail.size()));
    if (contains(last, "#") && !contains(last, "Cols: "))
      partition_filters = parse_list(trim(last.substr(3)), arena);
  }
  node.condition = all_of(partition_filters, arena);

  scan.data_filters = parse_list(value("DataFilters"), arena);
  const std::string_view pushed = contains(tail, "*") ? value("PushedFilters") : "";
  const std::string_view iceberg = before(before(after(tail, "[filters="), "groupedBy="), "]");
  if (scan.data_filters.empty() && (contains(pushed, "*") || !iceberg.empty())) {
    scan.data_filters = source_filters(pushed, iceberg, node.output, arena);
    scan.filters_rows = !pushed.empty();
  }
}

}  // namespace planlint
