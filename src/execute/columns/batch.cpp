#include "execute/columns/batch.h"

#include <algorithm>
#include <limits>
#include <numeric>

namespace planlint {
namespace {

template <class Change>
Batch with_each_column(const Batch& batch, int64_t rows, const Change& change) {
  Batch changed{rows, batch.ids};
  for (const ArrayPtr& column : batch.columns) changed.columns.push_back(change(column));
  if (batch.weights) changed.weights = change(batch.weights);
  return changed;
}

}  // namespace

void check_row_count(double rows) {
  if (rows > std::numeric_limits<int32_t>::max())
    throw OverLimit("it needs more than 2 billion rows in memory");
}

void add_ids(ColumnIds& ids, const ColumnIds& more) {
  for (const ColumnId id : more) {
    if (std::ranges::find(ids, id) == ids.end()) ids.push_back(id);
  }
}

ArrayPtr Batch::find(ColumnId id) const {
  const auto found = std::ranges::find(ids, id);
  return found == ids.end() ? nullptr : columns[found - ids.begin()];
}

void Batch::set(ColumnId id, ArrayPtr column) {
  add_ids(ids, {id});
  columns.resize(ids.size());
  columns[std::ranges::find(ids, id) - ids.begin()] = std::move(column);
}

double Batch::total_weight() const {
  return weights ? std::reduce(raw_weights(), raw_weights() + rows) : rows;
}

Batch Batch::select(const ColumnIds& wanted) const {
  Batch selected{.rows = rows, .weights = weights};
  for (const ColumnId id : wanted) {
    if (ArrayPtr column = find(id)) selected.set(id, std::move(column));
  }
  return selected;
}

Batch Batch::take(const Rows& chosen) const {
  return with_each_column(*this, chosen.size(),
                          [&](const ArrayPtr& column) { return planlint::take(column, chosen); });
}

Batch Batch::pick(const Rows& chosen) const {
  Batch picked{std::ssize(chosen), ids, {}, weights ? planlint::take(weights, chosen) : nullptr};
  ArrayPtr own;
  std::vector<ArrayPtr> indices(columns.size());
  for (size_t i = 0; i < columns.size(); ++i) {
    if (!is_encoded(*columns[i])) {
      if (!own) own = array_of(chosen);
      picked.columns.push_back(encoded(columns[i], own));
      continue;
    }
    size_t twin = 0;
    while (!share_indices(*columns[twin], *columns[i])) ++twin;
    indices[i] = twin < i ? indices[twin] : planlint::take(indices_of(*columns[i]), chosen);
    picked.columns.push_back(encoded(dictionary_of(*columns[i]), indices[i]));
  }
  return picked;
}

Batch Batch::slice(int64_t begin, int64_t count) const {
  count = std::min(count, rows - begin);
  return with_each_column(*this, count, [&](const ArrayPtr& column) { return column->Slice(begin, count); });
}

Batch Batch::filter(const Datum& mask) const {
  const Rows kept = rows_where(mask, rows);
  return std::ssize(kept) == rows ? *this : take(kept);
}

Batch Batch::weighted(const Vec<double>& new_weights) const {
  if (ids.empty()) {
    const double total = std::reduce(new_weights.begin(), new_weights.end());
    return total == 0 ? Batch() : Batch{.rows = 1, .weights = to_array(Datum(total), 1)};
  }
  const Rows kept = rows_such_that(rows, [&](int32_t row) { return new_weights[row] != 0; });
  const bool single = std::ranges::all_of(kept, [&](int32_t row) { return new_weights[row] == 1; });
  const Batch result{rows, ids, columns, single ? nullptr : array_of(new_weights)};
  return std::ssize(kept) == rows ? result : result.pick(kept);
}

Batch Batch::decoded() const { return with_each_column(*this, rows, planlint::decoded); }

Batch Batch::expanded() const {
  if (!weights) return *this;
  check_row_count(total_weight());
  Rows repeated;
  repeated.reserve(total_weight());
  for (int32_t row = 0; row < rows; ++row) repeated.insert(repeated.end(), raw_weights()[row], row);
  return Batch{rows, ids, columns}.take(repeated);
}

Batch concatenate(const std::vector<Batch>& batches) {
  Batch whole{.ids = batches[0].ids};
  for (const Batch& batch : batches) whole.rows += batch.rows;
  check_row_count(whole.rows);
  const auto gather = [&](const auto& part_of) {
    std::vector<ArrayPtr> parts;
    parts.reserve(batches.size());
    for (const Batch& batch : batches) parts.push_back(decoded(part_of(batch)));
    return concatenate(parts);
  };
  for (const ColumnId id : whole.ids)
    whole.columns.push_back(gather([&](const Batch& batch) { return batch.find(id); }));
  if (std::ranges::any_of(batches, [](const Batch& batch) { return batch.weights != nullptr; }))
    whole.weights = gather(std::mem_fn(&Batch::all_weights));
  return whole;
}

}  // namespace planlint
