#include "read/statistics/create_table.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "read/statistics/metastore.h"
#include "read/statistics/sql_tokens.h"
#include "read/statistics/sql_types.h"

namespace planlint {
namespace {

/// These end a statement that lacks its semicolon, since their clauses would pass for the table's.
constexpr std::string_view kEndsOfTable = "; create as alter insert select merge copy load use";

/// Without the frame that beeline or show() draws, or the quotes of a CSV download. Lines stay lines.
std::string unframed(std::string_view text) {
  std::string plain;
  for (std::string_view line : split(text, "\n")) {
    line = trim(line);
    const bool is_framed = consume(line, "|");
    if (is_framed) consume_suffix(line, "|");
    if (line.starts_with("\"CREATE ")) line.remove_prefix(1);
    if (line.starts_with("-- COMMAND --")) line = ";";  // Between the cells of a Databricks notebook.
    if (!line.starts_with("+-")) plain += is_framed ? replace_all(line, "\\n", " ") : line;
    plain += '\n';
  }
  return plain;
}

/// Without the catalog or database that a script's variable names, so that the table is found in any.
std::string without_variables(std::string_view name) {
  const size_t brace = name.substr(0, name.rfind('.')).rfind('}');
  const size_t dot = brace == std::string_view::npos ? brace : name.find('.', brace);
  return std::string(dot == std::string_view::npos ? name : name.substr(dot + 1));
}

class CreateTableReader {
 public:
  explicit CreateTableReader(std::string_view text)
      : text_(unframed(text)), all_(sql_tokens(text_)), rest_(all_) {}

  std::vector<TableStatistics> read() && {
    std::vector<TableStatistics> tables;
    while (!rest_.empty()) {
      const bool starts = rest_.data() == all_.data() || std::prev(rest_.data())->is("; >");
      if (starts && accept("use")) {
        accept("database schema");
        if (!accept("catalog warehouse role")) database_ = qualified_name();
      } else if (!accept("create")) {
        take();
      } else if (read_table()) {
        tables.push_back(std::move(table_));
      }
    }
    return tables;
  }

 private:
  bool at(std::string_view words) const { return !rest_.empty() && rest_[0].is(words); }

  bool accept(std::string_view words) {
    if (!at(words)) return false;
    take();
    return true;
  }

  std::string take() {
    if (rest_.empty()) return "";
    const SqlToken token = rest_[0];
    rest_ = rest_.subspan(1);
    return token.value();
  }

  std::string qualified_name() {
    std::string name = take();
    while (at(". -")) {
      name += take();
      name += take();
    }
    return name;
  }

  /// The items between the brackets that come next, if any do.
  std::vector<SqlTokens> list() {
    std::vector<SqlTokens> items;
    if (!at("( [")) return items;
    int depth = 0, angles = 0;
    for (size_t i = 0, start = 1; i < rest_.size() && !rest_[i].is(";"); ++i) {
      const SqlToken& token = rest_[i];
      depth += static_cast<int>(token.is("( [")) - static_cast<int>(token.is(") ]"));
      if (token.is("<") && rest_[i - 1].is("array map struct uniontype")) ++angles;
      if (token.is(">") && angles > 0) --angles;
      if (depth > 1 || (depth == 1 && (angles > 0 || !token.is(",")))) continue;
      if (i > start) items.push_back(rest_.subspan(start, i - start));
      start = i + 1;
      if (depth > 0) continue;
      rest_ = rest_.subspan(start);
      return items;
    }
    throw InputError("", line_at(text_, rest_[0].text.data() - text_.data()),
                     "this bracket of the CREATE TABLE for " + shorten(table_.name, 60) + " is not closed",
                     "give the whole statement; show() prints it with truncate=False");
  }

  bool read_table() {
    bool is_temporary = false;
    while (
        at("or replace refresh external managed transactional transient unlogged global temporary temp "
           "streaming live")) {
      is_temporary = is_temporary || at("temporary temp");
      take();
    }
    if (!accept("table") || is_temporary) return false;
    while (accept("if not exists")) {
    }
    read_name();
    if (accept("cluster") && accept("by")) {  // Snowflake has it in front of the columns.
      accept("linear");
      list();
    }
    for (const SqlTokens item : list()) add_column(item);
    if (table_.columns.empty()) return false;
    properties_.clear();
    while (!rest_.empty() && !at(kEndsOfTable)) read_clause();
    if (contains(table_.path, "{")) table_.path.clear();
    take_properties(properties_, table_);
    return true;
  }

  void read_name() {
    const std::string name = plain_table_name(qualified_name());
    table_ = {.source = "ddl"};
    if (contains(name, "/")) {  // delta.`/lake/orders`
      table_.name = table_.path = after(name, ".");
    } else {
      table_.name =
          without_variables(contains(name, ".") || database_.empty() ? name : database_ + "." + name);
    }
  }

  void add_column(SqlTokens item) {
    if (item.size() < 2 || item[0].is("constraint like") ||
        (item[0].is("primary foreign") && item[1].is("key")))
      return;
    // The words after a type, such as NOT NULL, mean nothing to its spelling. Only PostgreSQL's [] does,
    // unless it is that of a default's ARRAY[].
    const SqlTokens words = item.subspan(1);
    auto end = std::ranges::find_if(words, [](const SqlToken& token) { return token.is("]"); });
    if (end - words.begin() > 1 && end != words.end() && !end[-2].is("array")) ++end;
    const std::string type = spark_spelling(text_of({words.begin(), end}));
    if (type.empty() && item[0].is("unique check key index fulltext spatial exclude")) return;
    table_.columns.push_back({.name = item[0].value(), .type = type});
  }

  void read_clause() {
    if (accept("using")) {
      table_.format = lower(qualified_name());
    } else if (accept("stored")) {
      accept("as by");
      accept("inputformat");
      table_.format = format_of_hive_class(take());
    } else if (accept("location")) {
      table_.path = take();
    } else if (accept("partitioned") && accept("by")) {
      for (const SqlTokens item : list()) add_partition(item);
    } else if (accept("clustered") && accept("by")) {
      for (const SqlTokens item : list()) table_.bucketed_by.push_back(item[0].value());
    } else if (accept("into")) {
      table_.buckets = parse_number(take());
    } else if (accept("tblproperties options with serdeproperties")) {
      for (const SqlTokens item : list()) read_property(item);
    } else if (list().empty() && !at(kEndsOfTable)) {
      take();
    }
  }

  /// Hive's partition columns come with their types, and Iceberg's may be transforms: days(at).
  void add_partition(SqlTokens item) {
    const bool is_transform = item.size() > 1 && item[1].is("(");
    table_.partitioned_by.push_back(is_transform ? replace_all(text_of(item), "`", "") : item[0].value());
    if (!is_transform && table_.column(item[0].value()) == nullptr) add_column(item);
  }

  void read_property(SqlTokens item) {
    const std::string key = item[0].value();
    if (is_one_of(key, "path location external_location")) {
      table_.path = item.back().value();
    } else if (is_one_of(key, "partitioned_by partitioning")) {  // Trino's ARRAY['day'].
      for (const SqlToken& token : item.subspan(1)) {
        if (token.is_quoted()) table_.partitioned_by.push_back(token.value());
      }
    } else {
      properties_[key] = item.back().value();
    }
  }

  std::string text_;
  std::vector<SqlToken> all_;
  SqlTokens rest_;
  std::string database_;
  TableStatistics table_;
  TableProperties properties_;
};

}  // namespace

std::vector<TableStatistics> created_tables(std::string_view text) {
  if (!contains(lower(text), "create")) return {};
  return CreateTableReader(text).read();
}

}  // namespace planlint
