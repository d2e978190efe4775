#include "execute/operators/broadcasting.h"

#include <algorithm>
#include <mutex>

#include "execute/columns/cast.h"
#include "execute/columns/row_bytes.h"
#include "execute/columns/types.h"
#include "execute/join/key_index.h"

namespace planlint {
namespace {

/// The greatest key less the least, after HashJoin.rewriteKeyExpr has packed each into one long.
double packed_key_range(const Batch& keys) {
  Vec<int64_t> packed(keys.columns.size() > 1 ? keys.rows : 0);
  auto longs = as_longs(keys.columns[0]);
  const int64_t* values = longs->raw_values();
  for (size_t i = 0; i < keys.columns.size() && !packed.empty(); ++i) {
    const int bits = i == 0 ? 0 : keys.columns[i]->type()->bit_width();
    longs = as_longs(keys.columns[i]);
    const int64_t mask = i == 0 ? -1 : (int64_t{1} << bits) - 1;
    for (int64_t row = 0; row < keys.rows; ++row)
      packed[row] = packed[row] << bits | (longs->Value(row) & mask);
    values = packed.data();
  }
  const auto [least, most] = std::ranges::minmax(std::span(values, keys.rows));
  return static_cast<double>(most) - static_cast<double>(least);
}

double bytes_of(const Batch& batch, const ColumnIds& ids) {
  double bytes = 0;
  for (const ColumnId id : ids) bytes += variable_bytes(batch.find(id), batch.raw_weights());
  return bytes;
}

Batch gathered(std::vector<Batch> batches, const ColumnIds& ids) {
  for (Batch& batch : batches) batch = batch.select(ids);
  return concatenate(batches);
}

double distinct_keys(const Batch& keys) {
  std::vector<KeyColumn> columns;
  for (const ArrayPtr& column : keys.columns) columns.push_back({column});
  return KeyIndex(columns, keys.rows).distinct();
}

void measure_keys(const std::vector<Batch>& batches, RelationShape& shape) {
  const ColumnIds& ids = batches[0].ids;
  // A composite key often starts with a column that is unique by itself.
  Batch keys = gathered(batches, {ids[0]});
  shape.distinct_keys = distinct_keys(keys);
  const bool is_long = shape.kind == RelationKind::LongHashed,
             is_known = ids.size() == 1 || shape.distinct_keys == keys.rows;
  if (ids.size() > 1 && (is_long || !is_known)) keys = gathered(batches, ids);
  if (!is_known) shape.distinct_keys = distinct_keys(keys);
  if (is_long) shape.key_range = packed_key_range(keys);
}

}  // namespace

Broadcasting::Broadcasting(const OperatorPtr& input, Exprs keys, bool null_aware)
    : Operator(input), keys_(keys), null_aware_(null_aware) {
  relation_caveats.assume(guess(layout_assumption));
  for (const ColumnInfo& column : visible_columns()) {
    if (!column.type) problem = column.problem;
    if (!column.type || !is_variable_width(spark_type(*column.type))) continue;
    variable_.push_back(column.id);
    relation_caveats.add(column.caveats);
  }
  for (const Expr& key : keys) {
    const ColumnInfo made = describe(key, columns);
    if (!made.type) problem = made.problem;
    if (made.type) key_types_.push_back(spark_type(*made.type));
    relation_caveats.add(made.caveats);
  }
}

void Broadcasting::produce(const Request& request, const Sink& sink) {
  if (relation || !problem.empty()) return input_->run_encoded(request, sink);
  std::mutex mutex;
  std::vector<Batch> key_batches;
  double bytes = 0, key_bytes = 0, stored = 0;
  input_->run_encoded(request.with(variable_).with(columns_of(keys_)), [&](const Batch& batch) {
    Batch kept = batch.select(variable_);
    ColumnIds key_ids;
    for (const Expr& key : keys_) {
      key_ids.push_back(std::numeric_limits<ColumnId>::max() - key_ids.size());
      kept.set(key_ids.back(), evaluator().encoded_column(key, batch));
    }
    for (const ColumnId id : key_ids) {
      if (may_have_nulls(*kept.find(id)))
        kept = kept.pick(rows_where(call("is_valid", {decoded(kept.find(id))}), kept.rows));
    }
    const double added = bytes_of(kept, variable_), added_to_keys = bytes_of(kept, key_ids);
    const Batch keys = kept.select(key_ids).decoded();
    {
      const std::lock_guard lock(mutex);
      key_bytes += added_to_keys;
      bytes += added;
      stored += kept.total_weight();
      if (!keys_.empty() && kept.rows > 0) key_batches.push_back(keys);
    }
    sink(batch);
  });
  RelationShape shape{.kind = keys_.empty() ? RelationKind::RowArray : relation_kind(key_types_),
                      .rows = input_->rows.value_or(0),
                      .stored_rows = stored,
                      .row_bytes = fixed_row_bytes(visible_columns().size()) + bytes / std::max(stored, 1.0),
                      .key_bytes = fixed_row_bytes(keys_.size()) + key_bytes / std::max(stored, 1.0)};
  if (!key_batches.empty()) measure_keys(key_batches, shape);
  relation = shape;
}

}  // namespace planlint
