#pragma once

#include <string>
#include <string_view>

#include "stats/statistics.h"

// What the names of columns say of joins.

namespace planlint {

/// As `customer_id`, `UserId` and `d_date_sk` are.
bool is_named_as_key(std::string_view column);

/// As `year`, `yearID` and `order_date_key` are.
bool is_named_as_time(std::string_view column);

/// As `statusId` and `info_type_id` are.
bool is_named_as_category(std::string_view column);

/// A column's name without letter case, separators and the prefix that all columns of its table have.
struct KeyName {
  KeyName(const TableStatistics& table, std::string_view column);

  std::string whole;    ///< "solddatesk" for `ss_sold_date_sk`.
  std::string subject;  ///< "solddate". Empty for a bare `id`.
  std::string last;     ///< The subject's last word: "date".
};

/// How surely `column` is named after `key`, which is of the table `owner`: from 0 for not at all to 4.
int naming_strength(const KeyName& column, const KeyName& key, std::string_view owner);

}  // namespace planlint
