#include "execute/join/dictionary_join.h"

#include <algorithm>

namespace planlint {

std::optional<Batch> DictionaryJoin::join(const Batch& probe) {
  const Batch keys = probe.select(read_);
  const auto is_like_first = [&](const ArrayPtr& key) { return share_indices(*key, *keys.columns[0]); };
  if (keys.columns.empty() || !std::ranges::all_of(keys.columns, is_like_first) ||
      keys.columns[0]->null_count() > 0 || lookup_.build().weights)
    return std::nullopt;
  const std::shared_ptr<const Joined> joined = joined_for(keys);
  if (!joined) return std::nullopt;
  const ArrayPtr indices = indices_of(*keys.columns[0]);
  Batch result = probe.select(wanted_);
  for (const ColumnId id : joined->fetched.ids) result.set(id, encoded(joined->fetched.find(id), indices));
  if (!joined->matched) return result;
  return result.pick(rows_where(decoded(encoded(joined->matched, indices)), probe.rows));
}

std::shared_ptr<const DictionaryJoin::Joined> DictionaryJoin::joined_for(const Batch& keys) {
  arrow::ArrayDataVector dictionaries;
  for (const ArrayPtr& key : keys.columns) dictionaries.push_back(key->data()->dictionary);
  const std::lock_guard lock(mutex_);
  if (dictionaries != dictionaries_) {
    dictionaries_ = std::move(dictionaries);
    rows_seen_ = 0;
    joined_ = nullptr;
  }
  rows_seen_ += keys.rows;
  const int64_t count = dictionaries_[0]->length;
  if (joined_ || rows_seen_ < 2 * std::max(count, kBatchRows)) return joined_;
  Batch entries{count, keys.ids};
  for (const ArrayPtr& key : keys.columns) entries.columns.push_back(dictionary_of(*key));
  return joined_ = std::make_shared<Joined>(join_entries(entries));
}

DictionaryJoin::Joined DictionaryJoin::join_entries(const Batch& entries) const {
  Rows matches(entries.rows, -1);
  lookup_.pairs(entries, [&](const Rows& entry_rows, const Rows& build_rows) {
    for (size_t i = 0; i < entry_rows.size(); ++i) matches[entry_rows[i]] = build_rows[i];
  });
  const bool all_match = std::ranges::count(matches, -1) == 0;
  return {all_match ? nullptr : call("greater_equal", {array_of(matches), Datum(0)}).make_array(),
          lookup_.build().select(wanted_).take(matches)};
}

}  // namespace planlint
