#include "execute/operators/group_table.h"

#include <xxhash.h>

#include <algorithm>

#include "execute/columns/cast.h"
#include "execute/columns/types.h"
#include "execute/join/key_index.h"

namespace planlint {
namespace {

std::vector<TypePtr> types_of(const Batch& batch) {
  std::vector<TypePtr> types;
  for (const ArrayPtr& column : batch.columns) types.push_back(column->type());
  return types;
}

/// Texts that a join has fetched often repeat within a batch, and their indices show it far sooner than they
/// do. Gives the distinct rows by those, or nothing if no text is encoded.
std::optional<DistinctRows> distinct_by_indices(const Batch& keys) {
  std::vector<ArrayPtr> parts, texts;
  for (const ArrayPtr& key : keys.columns) {
    if (!is_encoded(*key) || !is_text(value_type(*key))) {
      parts.push_back(decoded(key));
    } else if (std::ranges::none_of(texts,
                                    [&](const ArrayPtr& text) { return share_indices(*text, *key); })) {
      texts.push_back(key);
      parts.push_back(indices_of(*key));
    }
  }
  if (texts.empty() || !std::ranges::all_of(parts, can_be_key, &arrow::Array::type)) return std::nullopt;
  return distinct_rows(parts, keys.rows);
}

template <class Values, class Hash>
void mix_in(Vec<uint64_t>& hashes, const Values& values, const Hash& hash) {
  const bool has_nulls = values.null_count() > 0;
  for (int64_t row = 0; row < values.length(); ++row) {
    const uint64_t own = has_nulls && values.IsNull(row) ? 0 : hash(values.GetView(row));
    hashes[row] = (hashes[row] + own) * 0x9E3779B97F4A7C15;
  }
}

}  // namespace

GroupTable::GroupTable(const Batch& keys, const Batch& input, Exprs functions, const Evaluator& evaluator)
    : groups_(types_of(keys)) {
  for (const Expr& function : functions) accumulators_.emplace_back(function, input, evaluator);
}

void GroupTable::add(const Batch& keys, const Batch& input) {
  const std::optional<DistinctRows> distinct = distinct_by_indices(keys);
  Batch values = (distinct ? keys.pick(distinct->firsts) : keys).decoded();
  for (ArrayPtr& key : values.columns) key = normalise_zeros(key);
  std::unique_lock lock(numbering_);
  ArrayPtr group_ids = groups_.add(values.columns, values.rows);
  const int64_t group_count = groups_.size();
  lock.unlock();

  if (distinct) group_ids = take(group_ids, distinct->places);
  std::vector<Batch> arguments;
  for (const Accumulator& each : accumulators_) arguments.push_back(each.arguments_of(input, group_ids));
  lock = std::unique_lock(accumulating_);
  accumulated_groups_ = std::max(accumulated_groups_, group_count);
  auto next = arguments.begin();
  for (Accumulator& accumulator : accumulators_) accumulator.add(*next++, accumulated_groups_);
}

Batch GroupTable::finish(const ColumnIds& ids) {
  std::vector<ArrayPtr> columns = groups_.keys();
  for (Accumulator& accumulator : accumulators_) columns.push_back(accumulator.finish(groups_.size()));
  Batch result{groups_.size()};
  for (size_t i = 0; i < ids.size(); ++i) result.set(ids[i], columns[i]);
  return result;
}

std::vector<Rows> partition_rows(const Batch& keys, size_t partitions) {
  // Any of the keys will do. Texts are the slowest, so only the first is taken.
  Vec<uint64_t> hashes(keys.rows);
  bool took_text = false;
  for (const ArrayPtr& key : keys.columns) {
    if (has_ordinals(value_type(*key))) {
      mix_in(hashes, *ordinals(decoded(key)), std::identity());
    } else if (is_text(value_type(*key)) && !std::exchange(took_text, true)) {
      mix_in(hashes, *as_texts(decoded(key)),
             [](std::string_view text) { return XXH3_64bits(text.data(), text.size()); });
    }
  }
  std::vector<Rows> rows(partitions);
  for (Rows& own : rows) own.reserve(2 * keys.rows / partitions);
  for (int32_t row = 0; row < keys.rows; ++row) rows[(hashes[row] >> 32) * partitions >> 32].push_back(row);
  return rows;
}

}  // namespace planlint
