#include <algorithm>

#include "execute/columns/cast.h"
#include "execute/columns/types.h"
#include "execute/operators/operators.h"

namespace planlint {
namespace {

constexpr double kPresumedSelectivity = 0.25;

class FilterRows : public Operator {
 public:
  FilterRows(const OperatorPtr& input, const Expr& condition) : Operator(input) {
    for (const Expr& part : conjuncts(condition)) {
      // Spark adds these only to drop early what a join would drop later.
      const bool at_run_time = part.has(kRuntimeFilter);
      if (at_run_time && !describe(part, columns, arrow::boolean()).type) {
        caveats.assume(choice("a runtime filter drops no rows"));
        continue;
      }
      require(part, columns, arrow::boolean());
      tests_.push_back(part);
      if (!tests_for_null(part)) kept_share *= kPresumedSelectivity;
    }
  }

 private:
  void produce(const Request& request, const Sink& sink) override {
    input_->run_encoded(request.with(columns_of(tests_)), [&](Batch batch) {
      std::optional<Datum> mask;
      for (const Expr& test : tests_) {
        if (tests_for_null(test) && !may_have_nulls(*batch.find(test.args[0].id))) continue;
        // Once few rows are left, the other tests are made on those alone.
        if (mask && keeps_few(*mask)) batch = batch.pick(rows_where(*std::exchange(mask, {}), batch.rows));
        const Datum holds = evaluator().test(test, batch);
        mask = mask ? call("and_kleene", {*mask, holds}) : holds;
      }
      batch = batch.select(request.columns);
      for (const Expr& test : tests_) {
        if (const ArrayPtr column = tests_for_null(test) ? batch.find(test.args[0].id) : nullptr)
          batch.set(test.args[0].id, without_null_flags(column));
      }
      sink(mask ? batch.pick(rows_where(*mask, batch.rows)) : batch);
    });
  }

  /// Spark adds such a test for nearly every column that it compares.
  static bool tests_for_null(const Expr& test) { return test.is(Fn::IsNotNull) && test.args[0].is_column(); }

  static bool keeps_few(const Datum& mask) {
    return mask.is_array() && 4 * mask.array_as<arrow::BooleanArray>()->true_count() < mask.length();
  }

  std::vector<Expr> tests_;
};

class ProjectRows : public Operator {
 public:
  ProjectRows(const OperatorPtr& input, const std::vector<Output>& outputs) : Operator(input) {
    columns.clear();
    layout_assumption.clear();
    for (const auto& [info, expr] : outputs) {
      ColumnInfo& column = columns.emplace_back(info);
      exprs_.push_back(expr);
      if (!column.problem.empty()) continue;
      const ColumnInfo made = describe(expr, input->columns, info.type);
      column.type = made.type;
      column.problem = made.problem;
      column.caveats.add(made.caveats);
    }
  }

 private:
  const Expr& expr_of(ColumnId id) const { return exprs_[find(id) - columns.data()]; }

  void produce(const Request& request, const Sink& sink) override {
    Request below{.in_order = request.in_order};
    for (const ColumnId id : request.columns) add_ids(below.columns, columns_of(expr_of(id)));
    input_->run_encoded(below, [&](const Batch& batch) {
      Batch made{.rows = batch.rows, .weights = batch.weights};
      for (const ColumnId id : request.columns) {
        made.set(id, evaluator().encoded_column(expr_of(id), batch, find(id)->type));
      }
      sink(made);
    });
  }

  std::vector<Expr> exprs_;
};

/// Spark gives the inputs of a union one type, so they differ only where a literal's type was told by its
/// look.
TypePtr union_type(const TypePtr& a, const TypePtr& b) {
  if (is_text(a) || (is_decimal(a) && is_floating(b))) return a;
  return is_text(b) || (is_decimal(b) && is_floating(a)) ? b : common_type(a, b);
}

class UnionRows : public Operator {
 public:
  explicit UnionRows(const std::vector<OperatorPtr>& inputs) : Operator(inputs[0]), inputs_(inputs) {
    columns = input_->visible_columns();
    size_hint = 0;
    double kept_rows = 0;
    for (const OperatorPtr& input : inputs) {
      caveats.add(input->caveats);
      size_hint += input->size_hint;
      kept_rows += input->size_hint * input->kept_share;
      kept_share = kept_rows / std::max(size_hint, 1.0);
      is_shared = is_shared || input->is_shared;
      const std::vector<ColumnInfo>& theirs = sources_.emplace_back(input->visible_columns());
      for (size_t i = 0; i < columns.size(); ++i) {
        const bool aligned = theirs.size() == columns.size() &&
                             std::ranges::count(theirs, kListCutShort, &ColumnInfo::problem) == 0;
        merge(columns[i],
              aligned ? theirs[i]
                      : ColumnInfo{.problem = "the plan does not show how the columns of a union line up"});
        columns[i].caveats.assume(guess(input->layout_assumption));
      }
    }
  }

 private:
  static void merge(ColumnInfo& column, const ColumnInfo& other) {
    column.caveats.add(other.caveats);
    if (!column.type) return;
    try {
      if (!other.type) throw CannotRun(other.problem);
      column.type = union_type(column.type, other.type);
    } catch (const CannotRun& reason) {
      column.type = nullptr;
      column.problem = reason.what();
    }
  }

  void produce(const Request& request, const Sink& sink) override {
    for (size_t i = 0; i < inputs_.size(); ++i) {
      const auto source = [&](ColumnId id) { return sources_[i][find(id) - columns.data()].id; };
      Request below{.in_order = request.in_order};
      for (const ColumnId id : request.columns) add_ids(below.columns, {source(id)});
      inputs_[i]->run_encoded(below, [&](const Batch& batch) {
        Batch made{.rows = batch.rows, .weights = batch.weights};
        for (const ColumnId id : request.columns) {
          const ArrayPtr values = batch.find(source(id));
          const TypePtr& type = find(id)->type;
          made.set(id, value_type(*values)->Equals(*type) ? values : cast(decoded(values), type));
        }
        sink(made);
      });
    }
  }

  std::vector<OperatorPtr> inputs_;
  std::vector<std::vector<ColumnInfo>> sources_;
};

std::vector<Output> unchanged_outputs(const std::vector<ColumnInfo>& columns) {
  std::vector<Output> outputs;
  outputs.reserve(columns.size());
  for (const ColumnInfo& column : columns) outputs.push_back({column, column_expr(column)});
  return outputs;
}

}  // namespace

OperatorPtr make_filter(const OperatorPtr& input, const Expr& condition) {
  return std::make_shared<FilterRows>(input, condition);
}

Output output_of(const Expr& expr) { return {{expr.id, expr.text}, expr}; }

OperatorPtr make_projection(const OperatorPtr& input, const std::vector<Output>& outputs) {
  return std::make_shared<ProjectRows>(input, outputs);
}

OperatorPtr make_projection(const OperatorPtr& input, Exprs exprs) {
  std::vector<Output> outputs;
  bool cut_short = false;
  for (const Expr& expr : exprs) {
    const bool named = expr.is_column() || expr.kind == ExprKind::Alias;
    outputs.push_back(named ? output_of(expr)
                            : Output{{input->workspace().new_id(), "", nullptr, kListCutShort}});
    cut_short = cut_short || !named;
  }
  // An id is never given twice, so a column that the list may have left out can be passed on.
  for (Output& passed : unchanged_outputs(input->columns)) {
    passed.info.hidden = true;
    if (cut_short || passed.info.numbers_rows) outputs.push_back(passed);
  }
  return make_projection(input, outputs);
}

OperatorPtr make_extension(const OperatorPtr& input, std::vector<Output> added) {
  std::vector<Output> outputs = unchanged_outputs(input->columns);
  // Spark normalises a floating-point key under the id that it had.
  std::erase_if(outputs, [&](const Output& old) {
    return std::ranges::count(added, old.info.id, [](const Output& output) { return output.info.id; }) > 0;
  });
  outputs.insert(outputs.end(), added.begin(), added.end());
  OperatorPtr extended = make_projection(input, outputs);
  extended->layout_assumption = input->layout_assumption;
  return extended;
}

OperatorPtr make_renaming(const OperatorPtr& input, Exprs names) {
  if (names.empty()) return input;
  const std::vector<ColumnInfo> sources = input->visible_columns();
  std::vector<Output> outputs;
  for (size_t i = 0; i < names.size(); ++i) {
    const auto same_name = [&](const ColumnInfo& column) { return column.name == names[i].text; };
    const ColumnInfo* source = input->find(names[i].id);
    const bool positional = !source && sources.size() == names.size() && input->layout_assumption.empty();
    if (positional) source = &sources[i];
    if (!source && std::ranges::count_if(sources, same_name) == 1)
      source = &*std::ranges::find_if(sources, same_name);
    Output& output = outputs.emplace_back(Output{{names[i].id, names[i].text}});
    if (!names[i].is_column()) output.info = {input->workspace().new_id(), "", nullptr, kListCutShort};
    if (!source && sources.size() == names.size()) {
      source = &sources[i];
      output.info.caveats.assume(guess(input->layout_assumption));
    }
    output.expr = source ? column_expr(*source) : names[i];
  }
  for (Output& numbers : unchanged_outputs(input->columns)) {
    numbers.info.id = input->workspace().new_id();
    if (numbers.info.numbers_rows) outputs.push_back(numbers);
  }
  return make_projection(input, outputs);
}

OperatorPtr make_union(const std::vector<OperatorPtr>& inputs) { return std::make_shared<UnionRows>(inputs); }

OperatorPtr make_expand(const OperatorPtr& input, const Node& node) {
  std::vector<OperatorPtr> copies;
  const OperatorPtr rows = make_replay(input);
  for (const Expr& copy : node.expressions) {
    if (copy.kind != ExprKind::List) throw CannotRun(kListCutShort);
    std::vector<Output> outputs;
    for (size_t i = 0; i < node.output.size(); ++i) {
      Output& output = outputs.emplace_back(
          Output{{node.output[i].id, node.output[i].text, arrow_type(node.output[i].type)}});
      const bool listed =
          node.output[i].is_column() && i < copy.args.size() && copy.args[i].kind != ExprKind::Omitted;
      if (listed) output.expr = copy.args[i];
      if (!listed || copy.args.size() != node.output.size())
        output.info = {output.info.id, output.info.name, nullptr, kListCutShort};
    }
    copies.push_back(make_projection(rows, outputs));
  }
  if (copies.empty()) throw CannotRun("the plan does not print what Expand does");
  return make_union(copies);
}

}  // namespace planlint
