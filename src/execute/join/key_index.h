#pragma once

#include <memory>
#include <vector>

#include "execute/columns/batch.h"

namespace planlint {

struct KeyColumn {
  ArrayPtr values;
  bool null_safe = false;  ///< A null equals a null.
};

/// Numbers the keys of a set of rows, with Spark's equality. Once built, it serves many threads.
class KeyIndex {
 public:
  KeyIndex(const std::vector<KeyColumn>& keys, int64_t rows);
  ~KeyIndex();

  /// Each row's number; -1 for a key that equals nothing.
  const Rows& numbers() const { return numbers_; }

  /// Every number is below it. Some may be unused, since close integers are numbered by subtraction.
  int32_t limit() const { return limit_; }

  /// How many are used.
  int64_t distinct() const;

  /// The numbers of other rows, whose keys have the same types. Where none matches, -1 or an unused one.
  Rows find(const std::vector<ArrayPtr>& keys, int64_t rows) const;

 private:
  struct Level;
  std::vector<Level> levels_;
  Rows numbers_;
  int32_t limit_ = 1;
};

/// Whether a KeyIndex takes a column of the type.
bool can_be_key(const TypePtr& type);

struct DistinctRows {
  Rows firsts;  ///< The first row of each kind.
  Rows places;  ///< Of each row's kind among `firsts`.
};

/// A null is like a null here.
DistinctRows distinct_rows(const std::vector<ArrayPtr>& columns, int64_t rows);

/// Merges rows that are alike into one, with their total weight. Rows with nested values are left as they
/// are.
Batch compress(const Batch& batch);

}  // namespace planlint
