#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/error.h"
#include "base/text.h"
#include "base/threads.h"
#include "execute/columns/types.h"
#include "execute/data/table.h"
#include "execute/operators/operators.h"

namespace planlint {
namespace {

/// Null if the plan cuts it short or it holds an interval.
TypePtr printed_type(std::string_view text) {
  const Type type = parse_type(text);
  if (!type.is_nested()) return arrow_type(type);
  if (contains(text, "...") || std::ranges::count(text, '<') != std::ranges::count(text, '>')) return nullptr;
  arrow::FieldVector fields;
  for (const Field& field : parse_fields(text)) {
    const TypePtr member = printed_type(field.type);
    if (!member) return nullptr;
    fields.push_back(arrow::field(std::string(field.name), member));
  }
  if (type.kind == TypeKind::Struct) return arrow::struct_(fields);
  if (type.kind == TypeKind::Array) return fields.size() == 1 ? arrow::list(fields[0]->type()) : nullptr;
  return fields.size() == 2 ? arrow::map(fields[0]->type(), fields[1]->type()) : nullptr;
}

class TableScan : public Operator {
 public:
  TableScan(Workspace& workspace, const Node& node, const Table& table, Exprs unlisted, std::string time_zone)
      : Operator(workspace),
        table_(table),
        fields_(parse_fields(node.as<Scan>()->schema)),
        time_zone_(std::move(time_zone)) {
    size_hint = table.rows();
    for (const Expr& column : node.output) {
      if (column.is_column()) {
        add(column);
        continue;
      }
      columns.push_back({workspace.new_id(), "", nullptr, kListCutShort});
      for (const Expr& other : unlisted) {
        if (table.has_column(other.text)) add(other);
      }
    }
    columns.push_back(
        {.id = workspace.new_id(), .type = arrow::int64(), .hidden = true, .numbers_rows = &table});
  }

 private:
  void add(const Expr& column) {
    if (!table_.has_column(column.text)) {
      const std::vector<std::string> names = table_.column_names();
      const bool headless =
          std::ranges::any_of(names, [](auto& name) { return parse_number(name).has_value(); });
      throw InputError(table_.path(), 0, fmt::format("the data has no column {}", column.text),
                       headless
                           ? "a CSV file needs a header; in Spark, write it with header=True"
                           : suggest(column.text, std::vector<std::string_view>(names.begin(), names.end())));
    }
    const auto field = std::ranges::find_if(
        fields_, [&](auto& known) { return equals_ignoring_case(known.name, column.text); });
    if (field != fields_.end() && contains(field->type, " collate ")) {
      columns.push_back(
          {column.id, column.text, nullptr, "the executor cannot compare strings by a collation"});
      return;
    }
    TypePtr type = field == fields_.end() ? arrow_type(column.type) : printed_type(field->type);
    if (!type) type = table_.type_of(column.text);
    columns.push_back({column.id, column.text, type});
    const std::string zone = field != fields_.end() && field->type == "timestamp_ntz" ? "" : time_zone_;
    KeptColumn& kept =
        workspace_.columns_read[{&table_, fmt::format("{} {} {}", column.text, type->ToString(), zone)}];
    ++kept.readers;
    sources_[column.id] = {std::string(column.text), type, zone, &kept};
  }

  void produce(const Request& request, const Sink& sink) override {
    const ColumnId row_numbers = columns.back().id;
    ColumnIds ids = request.columns;
    const bool numbered = std::erase(ids, row_numbers) > 0;
    std::vector<TableColumn> wanted;
    wanted.reserve(ids.size());
    for (const ColumnId id : ids) wanted.push_back(sources_.at(id));
    std::vector<int64_t> starts = {0};
    for (size_t part = 0; part < table_.parts(); ++part)
      starts.push_back(starts.back() + table_.part_rows(part));

    // A table of one part has only its columns and slices to share among the cores.
    const bool alone = request.in_order || table_.parts() == 1;
    for_each_index(table_.parts(), !alone, [&](size_t part) {
      int64_t next_row = starts[part];
      const auto pass_on = [&](Batch batch) {
        batch.ids = ids;
        if (numbered) {
          batch.set(row_numbers, generate<arrow::Int64Type>(arrow::int64(), batch.rows, [&](int64_t) {
                      return std::optional(next_row++);
                    }));
        }
        hand_on(batch, request, sink);
        workspace_.on_rows_read(batch.rows);
      };
      table_.read(part, wanted, pass_on, alone);
    });
  }

  const Table& table_;
  std::vector<Field> fields_;
  std::string time_zone_;
  std::map<ColumnId, TableColumn> sources_;
};

class RangeScan : public Operator {
 public:
  RangeScan(Workspace& workspace, const Node& node, Exprs unlisted)
      : Operator(workspace), range_(*node.as<Range>()) {
    size_hint = range_.rows();
    for (const Expr& column : node.output) {
      ColumnInfo& made = columns.emplace_back(ColumnInfo{column.id, column.text});
      if (node.op == Op::Range || size_hint == 0) made.type = size_hint > 0 ? arrow::int64() : arrow::null();
      if (!made.type) made.problem = "the plan does not print the rows of a local table";
    }
    if (!columns.empty() || !range_.gives_id) return;
    // Simple mode prints no column for a Range.
    const auto named = std::ranges::find(unlisted, "id", &Expr::text);
    const Expr id = named != unlisted.end() ? *named : Expr{.id = workspace.new_id()};
    columns.push_back({id.id, id.text, arrow::int64()});
  }

 private:
  void produce(const Request& request, const Sink& sink) override {
    if (request.columns.empty()) return sink(Batch{1}.weighted({size_hint}));
    if (size_hint > workspace_.max_pairs) throw OverLimit("a range is longer than --max-pairs allows");
    const auto total = static_cast<int64_t>(size_hint);
    for_each_index((total + kBatchRows - 1) / kBatchRows, !request.in_order, [&](int64_t part) {
      const int64_t first = part * kBatchRows, count = std::min(kBatchRows, total - first);
      const auto value = [&](int64_t row) {
        return std::optional(range_.start + (first + row) * range_.step);
      };
      sink({count, {columns[0].id}, {generate<arrow::Int64Type>(arrow::int64(), count, value)}});
    });
  }

  Range range_;
};

}  // namespace

OperatorPtr make_scan(Workspace& workspace, const Node& node, const Table& table, Exprs unlisted,
                      const std::string& time_zone) {
  return std::make_shared<TableScan>(workspace, node, table, unlisted, time_zone);
}

OperatorPtr make_range(Workspace& workspace, const Node& node, Exprs unlisted) {
  return std::make_shared<RangeScan>(workspace, node, unlisted);
}

}  // namespace planlint
