#pragma once

#include <optional>
#include <string_view>

#include "estimate/joint/formula.h"
#include "estimate/size.h"
#include "plan/type.h"
#include "stats/statistics.h"

namespace planlint {

/// The column of the statistics file that a value is computed from.
struct Lineage {
  std::string_view table;
  std::string_view column;
  std::optional<double> table_rows;
};

struct Nulls {
  double fraction = 0;
  double filled_fraction = 0;        ///< Of rows whose null became one value, as coalesce() makes it.
  std::optional<double> fill_value;  ///< That value, such as the far end of an open range.
};

struct DistinctValues {
  std::optional<double> count;
  std::optional<double> domain;  ///< How many it draws from. A filter on another column lowers only `count`.
  bool is_excerpt = false;       ///< Both figures are of a whole text, and this is a part of it.
  bool is_chosen = false;        ///< A filter on this column has chosen them, and left out most.

  void limit_to(std::optional<double> most) {
    count = least(count, most);
    domain = least(domain, most);
  }
};

/// How often the most common values occur, as fractions of the table's rows.
struct Frequencies {
  const ColumnStatistics* statistics = nullptr;
  bool relabelled = false;  ///< The frequencies hold, but the values are no longer those that were hashed.
  double hot_fraction = 0;  ///< Of the rows that are not null, those of the most common value; 0 if unknown.
};

/// Where the values lie. Dates and timestamps are counted in days since 1970.
struct ValueRange {
  std::optional<double> min;
  std::optional<double> max;
  std::optional<double> assumed_extent;  ///< In place of `max - min`.
  std::optional<double> mean;            ///< Of a count.

  /// Each value is `scale * x + shift` for a value x of the table's column, which the histogram describes.
  const ColumnStatistics* histogram = nullptr;
  double scale = 1;
  double shift = 0;

  double step = 0;      ///< What the values were rounded down to. The other fields are from before that.
  double position = 0;  ///< From -1 for the least of many values to 1 for the greatest.

  std::optional<double> extent() const { return min && max ? *max - *min : assumed_extent; }
};

/// What is proven, as far as the statistics are true.
struct ColumnBounds {
  std::optional<double> distinct;
  std::optional<double> degree;       ///< The rows that share a value.
  std::optional<double> degree_norm;  ///< The root of the sum of each value's squared degree.
};

/// What is known of the values of a column or expression.
struct Column {
  int64_t id = -1;
  std::string_view name;
  Type type;
  Lineage origin;

  double width = 0;                ///< The mean bytes after its slot in an UnsafeRow.
  std::optional<double> elements;  ///< Of an array or map.

  Nulls nulls;
  DistinctValues distinct;
  Frequencies frequencies;
  ValueRange range;
  ColumnBounds bounds;
  Place
      place;  ///< In the joint distribution of its relation. `range` tells how its values differ from those.

  /// Of a ranking function, the rows that have each rank: one a partition, unless they tie. 0 if unknown.
  std::optional<double> rows_per_rank;

  std::optional<double> true_fraction;  ///< Of the flag of an existence join.

  /// Whether it has a place, and the very values that are described there.
  bool has_table_values() const {
    return place && range.scale == 1 && range.shift == 0 && range.step == 0 && nulls.filled_fraction == 0;
  }
};

// Each function below names what it preserves. All else is lost, so a new fact is never carried by mistake.

/// Any function of the column has its lineage, and no more values than it. Nulls and width are assumed to
/// stay.
Column derived(const Column& column);

/// The same values in other proportions, as after grouping or a choice between rows.
Column reweighted(const Column& column);

/// A function that seldom makes two values one. The frequencies then hold as estimates, but not as bounds.
Column one_to_one(const Column& column);

/// A function with at most `count` results.
Column few_values(const Column& column, double count, TypeKind kind);

/// `factor * column + offset`, which keeps the shape of the values.
Column linear(const Column& column, double factor, double offset);

/// The values rounded down to multiples of `step`, as a truncated date or a bucket number is.
Column rounded(const Column& column, double step);

/// The same values as a type of fixed width.
Column retyped(Column column, TypeKind kind);

/// Values that are equally likely anywhere from `low` to `high`.
Column uniform(double low, double high, TypeKind kind);

/// A column that holds the values of both, with `b` in that fraction of the rows.
Column mixed(const Column& a, const Column& b, double fraction_of_b);

/// How far the second lies above the first in each row, if both are one column with a constant added.
std::optional<double> constant_distance(const Column& first, const Column& second);

}  // namespace planlint
