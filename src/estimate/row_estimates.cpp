#include <cmath>

#include "base/text.h"
#include "estimate/columns.h"
#include "estimate/operator_estimates.h"

namespace planlint {
namespace {

/// spark.sql.shuffle.partitions by default.
constexpr double kAssumedPartitions = 200;

void multiply_rows(Relation& relation, double copies) {
  relation.rows = transformed(relation.rows, [&](double rows) { return rows * copies; });
  relation.unique_key.clear();
}

/// toJSON leaves out an Expand's projections, but its columns keep their names.
void apply_unlisted_expand(const Node& node, Relation& relation) {
  constexpr double kAssumedCopies = 3;
  std::vector<Column> columns;
  for (const Expr& name : node.output) {
    const auto source = std::ranges::find(relation.columns(), last_name(name.text), &Column::name);
    columns.push_back(source == relation.columns().end()
                          ? Column{}
                          : mixed(*source, {.null_share = 1}, 1 / kAssumedCopies));
  }
  multiply_rows(relation, kAssumedCopies);
  relation.rows.lower /= kAssumedCopies;
  relation.rows.upper.reset();
  relation.guessed = true;
  relation.set_columns(std::move(columns));
  relation.rename(node.output);
}

}  // namespace

void apply_projection(Exprs output, Relation& relation) {
  for (const Expr& expr : output) {
    if (expr.kind == ExprKind::Alias && expr.args[0].is_column())
      std::ranges::replace(relation.unique_key, expr.args[0].id, expr.id);
  }
  relation.set_columns(columns_of(output, relation));
  relation.columns_known = relation.columns_known || !output.empty();
}

void apply_limit(const Node& node, Relation& relation) {
  const Limit& limit = *node.as<Limit>();
  Figure& rows = relation.rows;
  rows = transformed(rows, [&](double count) { return std::max(0.0, count - limit.offset); });
  if (limit.rows) {
    const double most = *limit.rows * (limit.per_partition ? kAssumedPartitions : 1);
    if (!(rows.value && rows.value <= most)) rows = {most, rows.lower, rows.upper, Source::Plan};
    rows.lower = std::min(rows.lower, *limit.rows);
    if (!limit.per_partition) rows.upper = least(rows.upper, most);
    rows.value = least(rows.value, rows.upper);
  }
  if (!node.output.empty()) apply_projection(node.output, relation);
}

void apply_union(Relation& relation, const Relation& next) {
  relation.rows = relation.rows + next.rows;
  const double share = relation.rows.value > 0 ? *next.rows.value / *relation.rows.value : 0.5;
  for (size_t i = 0; i < relation.columns().size(); ++i) {
    Column& column = relation.columns()[i];
    column =
        mixed(column, i < next.columns().size() ? next.columns()[i] : Column{.width = column.width}, share);
  }
  relation.unique_key.clear();
  relation.inherit_doubts(next);
}

void apply_expand(const Node& node, Relation& relation) {
  if (node.expressions.empty()) return apply_unlisted_expand(node, relation);
  std::vector<Column> columns;
  double copies = 0;
  for (const Expr& projection : node.expressions) {
    copies += projection.kind == ExprKind::Omitted ? static_cast<double>(projection.id) : 1;
    const std::vector<Column> copy = columns_of(projection.args, relation);
    if (columns.empty()) columns = copy;
    for (size_t i = 0; i < std::min(columns.size(), copy.size()); ++i) {
      const std::optional<double> rows = std::max(columns[i].table_rows, copy[i].table_rows);
      const uint64_t earlier = copies > 1 ? columns[i].null_in_copies : 0;
      if (copies > 1) columns[i] = mixed(columns[i], copy[i], 1 / copies);
      columns[i].table_rows = rows;
      columns[i].copies = copies <= 64 ? static_cast<int>(copies) : 0;
      columns[i].null_in_copies =
          earlier | (copies <= 64 && copy[i].null_share == 1 ? uint64_t{1} << (columns[i].copies - 1) : 0);
    }
  }
  multiply_rows(relation, copies);

  for (Column& column : columns) column.forget_frequencies();
  relation.set_columns(std::move(columns));
  relation.rename(node.output);
}

void apply_generator(const Node& node, Relation& relation) {
  const Generate& generate = *node.as<Generate>();
  const Expr& generator = node.expressions[0];
  const Expr* argument = generator.args.empty() ? nullptr : generator.args.data();
  const Column source = argument == nullptr ? Column{} : column_of(*argument, relation);
  std::optional<double> elements = source.elements;
  if (generator.text == "stack") elements = source.min;
  if (generator.text == "json_tuple" || generator.text == "replicaterows") elements = 1;
  if (!elements) relation.note_guess(source);
  const bool is_folded =
      argument != nullptr && argument->is_literal() && contains(argument->text, "ArrayData@");
  if (!elements && relation.rows.upper == 1) {
    // Simple mode hides the sequence() from an aggregate's least value to its greatest.
    const bool has_ends =
        std::ranges::any_of(relation.columns(), [](const Column& each) { return each.lean != 0; });
    if (is_folded || has_ends || (argument != nullptr && argument->is_call("sequence")))
      elements = kAssumedDays;  // Mostly a calendar.
    relation.rows.source = std::min(relation.rows.source, Source::Presumed);
  }
  const double copies = std::max(elements.value_or(kAssumedElements), generate.outer ? 1.0 : 0.0);
  const bool counts_up = argument != nullptr && argument->is_call("sequence") && argument->args.size() == 2 &&
                         std::ranges::all_of(argument->args, &Expr::is_literal);
  const bool certain = !is_folded && argument != nullptr && (source.elements || generator.text == "stack") &&
                       (argument->is_literal() || argument->is_call("array") || counts_up);

  std::vector<Column> columns = columns_of(generate.kept, relation);
  for (Column& column : columns) column.max_degree = column.degree_norm = std::nullopt;
  for (const Expr& name : node.output) {
    Column made{.id = name.id,
                .name = name.text,
                .type = name.type,
                .width = name.type.known() ? 0 : std::clamp(source.width / copies - 8, 0.0, 1e6)};
    if (argument != nullptr && argument->is_call("sequence")) {
      made = source;
      made.id = name.id;
      made.elements.reset();
    } else if (argument != nullptr && argument->is_literal()) {
      made.distinct = made.domain = std::max(1.0, copies);
      if (certain) made.max_distinct = made.distinct;
      if (is_folded) made.width = 0;
    }
    columns.push_back(made);
  }
  relation.set_columns(std::move(columns));
  const double input_rows = relation.rows.lower;
  multiply_rows(relation, copies);
  if (certain) return;
  relation.rows.lower = generate.outer ? input_rows : 0;
  relation.rows.upper.reset();
}

void apply_udfs(const Node& node, Relation& relation) {
  std::vector<Column> results;
  for (const Expr& name : node.output)
    results.push_back({.id = name.id,
                       .name = name.text,
                       .type = name.type,
                       .width = name.type.known() ? 0 : kAssumedStringWidth / 2});
  relation.append(results);
}

}  // namespace planlint
