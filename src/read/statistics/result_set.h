#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/json.h"

namespace planlint {

/// A row of a query's result. Its columns' names are in lower case, with only their letters and digits.
struct ResultRow {
  int line = 0;
  std::map<std::string, std::string, std::less<>> cells;

  /// The first of these columns, which spaces separate, that is there and not null.
  std::string_view operator[](std::string_view names) const;
  bool has(std::string_view names) const;

  void add(std::string_view name, std::string_view value);
};

/// The rows below each header that `is_wanted`, in CSV with any separator, in the frame of show(), beeline or
/// psql, or in show()'s vertical layout. A header is given as a row with empty cells.
std::vector<ResultRow> result_rows(std::string_view text,
                                   const std::function<bool(const ResultRow&)>& is_wanted);

/// For a cell that ends in an ellipsis, or rows that were left out.
InputError cut_by_show(int line);

/// A string's or a number's; empty for any other.
std::string scalar_text(const Json& value);

/// An object's members. A list's items are joined with commas.
ResultRow result_row(const Json& object);

}  // namespace planlint
