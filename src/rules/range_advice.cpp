#include <fmt/format.h>

#include <cmath>

#include "base/text.h"
#include "rules/pairwise_advice.h"

namespace planlint {
namespace {

/// `low < high` or `low <= high`, with one on each side of the join.
struct Ordering {
  const Expr* low = nullptr;
  const Expr* high = nullptr;
};

/// One side's interval. A single value has the same start and end.
struct Interval {
  const Expr* start;
  const Expr* end;

  bool is_point() const { return same_expr(*start, *end); }
};

class Buckets {
 public:
  Buckets(const JoinSql& sql, const Interval& range) {
    const JoinColumn* start = sql.column_in(*range.start);
    const JoinColumn* end = sql.column_in(*range.end);
    const TypeKind kind = range.start->is_call("cast") ? range.start->type.kind : start->type.kind;
    function_ = kind == TypeKind::Date ? "unix_date" : kind == TypeKind::Timestamp ? "unix_seconds" : "";
    const double unit = kind == TypeKind::Timestamp ? 86400 : 1;
    width_ = kind == TypeKind::Date ? 30 : kind == TypeKind::Timestamp ? 3600 : 1000;
    if (start->middle && end->middle && end->middle > start->middle)
      width_ = std::ceil((*end->middle - *start->middle) * unit);
    noun_ = kind == TypeKind::Date ? " days" : kind == TypeKind::Timestamp ? " seconds" : "";
  }

  std::string of(const std::string& value) const {
    return function_.empty() ? fmt::format("floor(({}) / {:.0f})", value, width_)
                             : fmt::format("floor({}({}) / {:.0f})", function_, value, width_);
  }

  std::string width() const { return fmt::format("{:.0f}{}", width_, noun_); }

 private:
  std::string_view function_;
  std::string_view noun_;
  double width_;
};

/// A side with a copy of each row for each bucket that its range touches.
std::string exploded(const JoinSql& sql, int side, const Interval& range, const Buckets& buckets) {
  if (range.is_point()) return sql.source(side);
  const std::string start = to_sql(*range.start);
  const std::string end = to_sql(*range.end);
  return fmt::format("(SELECT *, explode(sequence({}, {})) AS bucket\n      FROM {}) {}", buckets.of(start),
                     buckets.of(end), sql.table(side), sql.alias(side));
}

}  // namespace

bool advise_on_ranges(const JoinSql& sql, const Join& join, const Expr& condition, Finding& finding) {
  Ordering by_low_side[2];
  for (const Expr& conjunct : conjuncts(condition)) {
    if (conjunct.args.size() != 2 || !is_one_of(conjunct.text, "< <= > >=")) continue;
    const Ordering ordering = conjunct.text[0] == '<' ? Ordering{&conjunct.args[0], &conjunct.args[1]}
                                                      : Ordering{&conjunct.args[1], &conjunct.args[0]};
    const std::optional<int> low_side = sql.side_of(*ordering.low);
    const std::optional<int> high_side = sql.side_of(*ordering.high);
    if (low_side && high_side && low_side != high_side && by_low_side[*low_side].low == nullptr)
      by_low_side[*low_side] = ordering;
  }
  if (by_low_side[0].low == nullptr || by_low_side[1].low == nullptr) return false;

  const Interval sides[2] = {{by_low_side[0].low, by_low_side[1].high},
                             {by_low_side[1].low, by_low_side[0].high}};
  const bool overlap = !sides[0].is_point() && !sides[1].is_point();
  const Buckets buckets(sql, sides[sides[1].is_point() ? 0 : 1]);
  const auto bucket = [&](int side) {
    return sides[side].is_point() ? buckets.of(sql.qualified(*sides[side].start))
                                  : sql.alias(side) + ".bucket";
  };
  const bool copies_kept_rows = (!sides[0].is_point() && !join.can_build(Side::Left)) ||
                                (!sides[1].is_point() && !join.can_build(Side::Right));

  finding.cause = fmt::format("{} is {}, and Spark can hash or sort only on an equality",
                              sql.quoted(condition), overlap ? "an overlap of ranges" : "a range condition");
  finding.fix = fmt::format(
      "join on buckets too, with a copy of each range for every bucket that it spans. Make the bucket ({} "
      "here) about as wide as a typical range, and cap open-ended ranges first",
      buckets.width());
  if (copies_kept_rows) finding.fix += kRestoreUnmatchedRows;
  finding.rewrite =
      fmt::format("FROM {}\n{} {}\n  ON {} = {}\n AND {}", exploded(sql, 0, sides[0], buckets),
                  copies_kept_rows ? "JOIN" : sql.keyword(), exploded(sql, 1, sides[1], buckets), bucket(0),
                  bucket(1), sql.qualified(condition));
  if (overlap) {  // Two ranges may share several buckets, and count only in the first.
    finding.rewrite += fmt::format("\n AND {} = {}", bucket(0),
                                   buckets.of(fmt::format("greatest({}, {})", sql.qualified(*sides[0].start),
                                                          sql.qualified(*sides[1].start))));
  }
  return true;
}

}  // namespace planlint
