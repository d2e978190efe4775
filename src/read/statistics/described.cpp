#include "read/statistics/described.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "base/units.h"
#include "plan/plan.h"
#include "read/run/json_fields.h"
#include "read/statistics/metastore.h"
#include "read/statistics/result_set.h"

namespace planlint {
namespace {

std::string_view consume_cell(std::string_view& row, std::string_view separator) {
  while (row.starts_with(' ')) row.remove_prefix(1);
  const bool quoted = consume(row, "\"");
  const std::string_view cell = before(row, quoted ? "\"" : separator);
  row = after(row.substr(cell.size()), separator);
  return trim(cell);
}

/// The first two cells of a row of show() or beeline, of spark-sql with its tabs or pasted without, or of
/// CSV.
std::pair<std::string_view, std::string_view> first_cells(std::string_view row) {
  row = trim(row);
  std::string_view separator = consume(row, "|") ? "|" : "\t";
  if (!contains(row, separator)) {
    constexpr std::string_view kOthers[] = {"  ", ",", ";"};
    separator = std::ranges::min(kOthers, {}, [&](std::string_view sign) { return row.find(sign); });
  }
  std::string_view key = consume_cell(row, separator);
  if (key.empty()) key = consume_cell(row, separator);  // Hive indents a table's parameters by a cell.
  const std::string_view value = consume_cell(row, separator);
  return {key, value == "NULL" ? "" : value};  // As beeline shows an empty cell.
}

/// The table of an echoed statement: "spark-sql> DESCRIBE EXTENDED shop.orders order_id;".
std::string table_in_statement(std::string_view line) {
  const std::string statement = lower(line);
  for (const std::string_view word : {" extended ", " formatted "}) {
    if (!contains(before(statement, word), "desc") || !contains(statement, word)) continue;
    const std::string_view rest = trim(line.substr(statement.find(word) + word.size()));
    return replace_all(rest.substr(0, rest.find_first_of(" ;\"')")), "`", "");
  }
  return "";
}

class DescribeReader {
 public:
  DescribeReader(const Statistics& known, std::string_view table) : known_(known), given_table_(table) {}

  std::vector<TableStatistics> read(std::string_view text) && {
    for (const std::string_view row : split(text, "\n")) {
      ++line_;
      read_row(row);
    }
    enter(Part::None);
    return std::move(tables_);
  }

 private:
  enum class Part : uint8_t { None, Columns, Partitioning, Details, Other, OneColumn };

  void read_row(std::string_view row) {
    const auto [key, value] = first_cells(row);
    if (contains(row, "only showing top") && part_ != Part::None) throw cut_by_show(line_);
    if (!json_from(row, "table_name").empty()) return read_json(row);
    if (key == "col_name" && !value.empty())
      return value == "data_type" ? enter(Part::Columns) : start_column(value);
    if (key.starts_with("# ")) return read_heading(key);
    if (part_ == Part::OneColumn && read_column_figure(key, value)) return;
    if (read_hive_detail(key, value)) return;
    if (part_ == Part::Details && read_detail(key, value)) return;
    if (part_ == Part::Partitioning && key.starts_with("Part "))
      return draft_.partitioned_by.push_back(std::string(value));
    if (parse_type(value).known() && !key.empty()) return read_column_type(key, value);
    if (std::string table = table_in_statement(row); !table.empty() && !row.starts_with('|')) {
      enter(Part::None);
      echoed_table_ = std::move(table);
    }
  }

  void read_heading(std::string_view heading) {
    if (heading == "# col_name" && is_hive_) enter(Part::Columns);
    if (heading == "# col_name") return;
    // A partition's figures are not its table's.
    if (heading.starts_with("# Detailed Part")) draft_ = {};
    part_ = heading.starts_with("# Partition")        ? Part::Partitioning
            : heading.starts_with("# Detailed Table") ? Part::Details
                                                      : Part::Other;
  }

  /// With no header, as from spark-sql, only such a row shows that the next table has begun.
  void read_column_type(std::string_view name, std::string_view type) {
    if (part_ == Part::Other && draft_.name.empty() && !draft_.columns.empty()) return;
    if (part_ != Part::Columns && part_ != Part::Partitioning) enter(Part::Columns);
    if (name.ends_with("...")) return;
    if (part_ == Part::Partitioning) draft_.partitioned_by.emplace_back(name);
    if (part_ == Part::Partitioning && draft_.column(name) != nullptr) return;
    draft_.columns.push_back(
        {.name = std::string(name), .type = std::string(contains(type, "...") ? "" : type)});
  }

  bool read_detail(std::string_view key, std::string_view value) {
    const bool names = draft_.name.empty() && (key == "Table" || key == "Name");
    if ((names || key == "Database" || key == "Statistics") && value.ends_with("..."))
      throw cut_by_show(line_);
    if (key == "Catalog" || key == "Database") {
      qualifier_ += std::string(value) + ".";
    } else if (names) {
      name_draft(qualifier_ + std::string(value));
    } else if (key == "Location" && !value.ends_with("...")) {
      draft_.path = value;
    } else if (key == "Provider") {
      draft_.format = lower(value);
    } else if (key == "Num Buckets") {
      draft_.buckets = count(value);
    } else if (key == "Bucket Columns" && consume(value, "[`") && consume_suffix(value, "`]")) {
      for (const std::string_view name : split(value, "`, `")) draft_.bucketed_by.emplace_back(name);
    } else if (key == "Statistics") {
      for (const std::string_view figure : split(value, ", ")) {
        if (figure.ends_with(" bytes")) draft_.bytes = count(before(figure, " "));
        if (figure.ends_with(" rows")) draft_.rows = count(before(figure, " "));
      }
    } else {
      return key == "Comment";  // It may read like a type.
    }
    return true;
  }

  /// Hive's DESCRIBE FORMATTED ends its labels with colons, and prints no table's name.
  bool read_hive_detail(std::string_view key, std::string_view value) {
    is_hive_ = is_hive_ || (part_ == Part::Details && key == "Database:");
    if (!is_hive_ || !table_in_statement(key).empty()) return false;
    if (key == "Database:") {
      qualifier_ = std::string(value) + ".";
    } else if (key == "Location:") {
      draft_.path = value;
      const std::string name(!given_table_.empty()    ? given_table_
                             : !echoed_table_.empty() ? std::string_view(echoed_table_)
                                                      : last_name(value));
      name_draft(contains(name, ".") ? name : qualifier_ + name);
    } else if (key == "InputFormat:") {
      draft_.format = format_of_hive_class(value);
    } else if (key == "Num Buckets:" && parse_count(value) > 0) {
      draft_.buckets = count(value);
    } else if (key == "Bucket Columns:" && draft_.buckets && consume(value, "[") &&
               consume_suffix(value, "]")) {
      for (const std::string_view name : split(value, ", ")) draft_.bucketed_by.emplace_back(name);
    } else {
      properties_.emplace(key, replace_all(value, "\\\"", "\""));
    }
    return true;
  }

  /// Spark 4's DESCRIBE ... AS JSON.
  void read_json(std::string_view json) {
    enter(Part::Details);
    if (!json_from(json, "partition_values").empty()) return;
    name_draft(json_string(json, "catalog_name") + "." + json_string(json, "schema_name") + "." +
               json_string(json, "table_name"));
    const std::string_view statistics = json_from(json, "statistics");
    draft_.path = json_string(json, "location");
    draft_.format = lower(json_string(json, "provider"));
    draft_.rows = json_integer(statistics, "num_rows");
    draft_.bytes = json_integer(statistics, "size_in_bytes");
  }

  void name_draft(std::string_view name) {
    draft_.name = plain_table_name(name);
    echoed_table_.clear();
  }

  void start_column(std::string_view name) {
    enter(Part::OneColumn);
    if (name.ends_with("...")) throw cut_by_show(line_);
    const auto [table, rows] = owner_of(name);
    if (!described_.emplace(table, name).second && given_table_.empty() && echoed_table_.empty())
      unknown_owner(name);
    echoed_table_.clear();
    owner_rows_ = rows;
    draft_ = {.name = table, .columns = {{.name = std::string(name)}}};
  }

  /// The name and rows of a column's table: the one that was named, or else the last one described above, or
  /// else the only one with such a column.
  std::pair<std::string, std::optional<double>> owner_of(std::string_view column) const {
    const std::string named = given_table_.empty() ? echoed_table_ : std::string(given_table_);
    const TableStatistics* owner = named.empty() ? nullptr : described_above_.find(named, "");
    if (named.empty()) owner = described_above_.find(last_table_, "");
    if (named.empty() &&
        (owner == nullptr || (!owner->columns.empty() && owner->column(column) == nullptr))) {
      owner = only_table_with(column, described_above_.tables().empty() ? known_ : described_above_);
    }
    const std::string name = owner != nullptr ? owner->name : named;
    if (owner == nullptr || !owner->rows) owner = known_.find(name, "");
    return {name, owner != nullptr ? owner->rows : std::nullopt};
  }

  const TableStatistics* only_table_with(std::string_view column, const Statistics& statistics) const {
    const auto has_column = [&](const TableStatistics& table) { return table.column(column) != nullptr; };
    if (std::ranges::count_if(statistics.tables(), has_column) != 1) unknown_owner(column);
    return &*std::ranges::find_if(statistics.tables(), has_column);
  }

  bool read_column_figure(std::string_view key, std::string_view value) {
    ColumnStatistics& column = draft_.columns[0];
    const TypeKind kind = parse_type(column.type).kind;
    if (is_one_of(key, "comment max_col_len histogram") || value.empty() ||
        equals_ignoring_case(value, "null"))
      return true;
    if (key == "data_type") {
      column.type = contains(value, "...") ? "" : value;
    } else if (key == "distinct_count") {
      column.distinct = count(value);
    } else if (key == "num_nulls") {
      if (count(value) == 0 || owner_rows_ > 0)
        column.null_share = std::min(1.0, count(value) / std::max(1.0, owner_rows_.value_or(1)));
    } else if (key == "avg_col_len") {
      if (kind == TypeKind::String || kind == TypeKind::Binary) column.avg_length = count(value);
    } else if (key == "min" || key == "max") {
      const bool is_time = kind == TypeKind::Date || kind == TypeKind::Timestamp;
      if (kind != TypeKind::String)
        (key == "min" ? column.min : column.max) = is_time ? parse_days(value) : parse_number(value);
    } else if (key.starts_with("bin_")) {  // The bins of a histogram hold equal numbers of rows.
      for (const std::string_view bound : {"lower_bound: ", "upper_bound: "}) {
        const std::optional<double> number =
            contains(value, "distinct_count") ? leading_number(after(value, bound)) : std::nullopt;
        if (number && (bound == "upper_bound: " || column.quantiles.empty())) {
          column.quantiles.push_back(*number / (kind == TypeKind::Timestamp ? kMicrosPerDay : 1));
        }
      }
    } else {
      return false;
    }
    return true;
  }

  /// Keeps what has been read, and starts afresh.
  void enter(Part part) {
    if (std::exchange(is_hive_, false)) take_properties(std::exchange(properties_, {}), draft_);
    for (ColumnStatistics& column : draft_.columns) {
      if (!std::ranges::is_sorted(column.quantiles)) column.quantiles.clear();
      if (column.max && column.min > column.max) column.min = column.max = std::nullopt;
    }
    if (!draft_.name.empty()) {
      draft_.source = "describe";
      if (part_ != Part::OneColumn) {
        described_above_.merge(draft_);
        last_table_ = draft_.name;
      }
      tables_.push_back(std::move(draft_));
    }
    draft_ = {};
    qualifier_.clear();
    part_ = part;
  }

  double count(std::string_view text) const {
    const std::optional<double> number = parse_count(text);
    if (!number || *number < 0) throw InputError("", line_, "'" + shorten(text, 40) + "' is not a count");
    return *number;
  }

  [[noreturn]] void unknown_owner(std::string_view column) const {
    throw InputError("", line_,
                     fmt::format("nothing says which table the column '{}' belongs to", shorten(column, 60)),
                     "put each table's DESCRIBE EXTENDED above those of its columns, or give --table");
  }

  const Statistics& known_;
  std::string_view given_table_;
  int line_ = 0;
  Part part_ = Part::None;
  TableStatistics draft_;
  bool is_hive_ = false;
  TableProperties properties_;
  std::string qualifier_;
  std::string echoed_table_;
  std::string last_table_;
  std::optional<double> owner_rows_;
  std::set<std::pair<std::string, std::string>> described_;  ///< Table and column.
  Statistics described_above_;
  std::vector<TableStatistics> tables_;
};

}  // namespace

std::vector<TableStatistics> described_tables(std::string_view text, const Statistics& known,
                                              std::string_view table) {
  return DescribeReader(known, table).read(text);
}

}  // namespace planlint
