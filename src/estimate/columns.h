#pragma once

#include "estimate/relation.h"

namespace planlint {

/// What Spark assumes of a string (20 bytes), padded.
constexpr double kAssumedStringWidth = 24;

/// For an array, a map or a generator of which nothing is known.
constexpr double kAssumedElements = 5;

/// How far dates and timestamps of unknown range are taken to spread.
constexpr double kAssumedDays = 3653;

/// The mean width of strings of this mean length. Lengths vary, so padding adds about half a word.
double padded_mean(double length);

/// The width of a value of which only the type is known.
double assumed_width(std::string_view type_text, std::optional<double> elements = {}, int depth = 0);

/// A table's column, from its printed type and its statistics, either of which may be missing.
Column table_column(const Expr& name, std::string_view type, const ColumnStatistics* statistics,
                    std::optional<double> table_rows);

/// The values of an expression over a relation's rows.
Column column_of(const Expr& expr, const Relation& input);

/// A list of expressions, with a placeholder for each that Spark left out.
std::vector<Column> columns_of(Exprs exprs, const Relation& input);

/// A column that holds the values of both, in these shares of the rows.
Column mixed(const Column& a, const Column& b, double share_of_b);

/// Whether it has the same value in every row.
bool is_constant(const Expr& expr);

/// A number, or the days of a date or timestamp.
std::optional<double> literal_number(const Expr& expr);

/// The elements of an array or map literal.
double literal_elements(std::string_view text);

}  // namespace planlint
