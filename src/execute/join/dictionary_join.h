#pragma once

#include <memory>
#include <mutex>

#include "execute/join/matcher.h"

namespace planlint {

/// An inner look-up whose key an earlier join has fetched, as in a snowflake. The key then comes encoded, and
/// its dictionary is that join's build side. Once enough rows have shared it, the dictionary is joined
/// instead.
class DictionaryJoin {
 public:
  DictionaryJoin(const Matcher& lookup, ColumnIds read, ColumnIds wanted)
      : lookup_(lookup), read_(std::move(read)), wanted_(std::move(wanted)) {}

  /// Empty if the rows are better looked up one by one. Safe on many threads.
  std::optional<Batch> join(const Batch& probe);

 private:
  struct Joined {
    ArrayPtr matched;  ///< For each entry. Null if all are.
    Batch fetched;     ///< The wanted columns of the build side, for each entry.
  };

  std::shared_ptr<const Joined> joined_for(const Batch& keys);
  Joined join_entries(const Batch& entries) const;

  const Matcher& lookup_;
  ColumnIds read_;
  ColumnIds wanted_;
  std::mutex mutex_;
  arrow::ArrayDataVector dictionaries_;  ///< The latest.
  int64_t rows_seen_ = 0;
  std::shared_ptr<const Joined> joined_;
};

}  // namespace planlint
