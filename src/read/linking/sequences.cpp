// Spark folds a sequence() of constants into an array that prints only as its hash code:
// `UnsafeArrayData@9064a93c`. That is a hash of its bytes, so we try the sequences that people write.

#include <fmt/format.h>

#include <charconv>
#include <chrono>
#include <unordered_map>

#include "base/murmur.h"
#include "base/text.h"
#include "base/units.h"
#include "read/linking/linking.h"

namespace planlint {
namespace {

using std::chrono::months;
using std::chrono::sys_days;
using std::chrono::year;
using std::chrono::year_month;

/// Its ends are numbers, or days since 1970.
struct Sequence {
  TypeKind kind;
  int32_t first;
  int32_t last;
  bool monthly = false;
};

int32_t first_day(year_month month) { return sys_days(month / 1).time_since_epoch().count(); }

/// Sequences by the hash codes of their arrays.
class KnownSequences {
 public:
  /// UnsafeArrayData is its length, a null bit for each element, and the elements, each in whole words.
  template <class Element>
  void add(const Sequence& sequence, uint32_t length, const Element& element) {
    const uint32_t header_blocks = 2 + 2 * ((length + 63) / 64);
    const bool wide = sequence.kind == TypeKind::Long || sequence.kind == TypeKind::Timestamp;
    Murmur3 hash(42);
    for (uint32_t block = 0; block < header_blocks; ++block) hash.mix(block == 0 ? length : 0);
    for (uint32_t i = 0; i < length; ++i) {
      const int64_t value = element(i);
      hash.mix(value);
      if (wide) hash.mix(value >> 32);
    }
    if (!wide && length % 2 == 1) hash.mix(0);
    by_hash_.try_emplace(hash.finish(4 * (header_blocks + (wide ? 2 * length : length + length % 2))),
                         sequence);
  }

  void add(TypeKind kind, int32_t first, int32_t last) {
    add({kind, first, last}, last - first + 1, [first](int64_t i) { return first + i; });
  }

  /// From the first of a month, to the end of a later month or to the day after.
  void add_days(year_month from, year_month until) {
    for (const int32_t back : {0, 1}) add(TypeKind::Date, first_day(from), first_day(until) - back);
  }

  /// The first of each month, for up to so many months: as dates, and as midnights in UTC.
  void add_months(year_month from, int most) {
    std::vector<int32_t> days;
    for (int i = 0; i < most; ++i) {
      days.push_back(first_day(from + months(i)));
      add({TypeKind::Date, days[0], days[i], true}, i + 1, [&](uint32_t at) { return days[at]; });
      add({TypeKind::Timestamp, days[0], days[i], true}, i + 1,
          [&](uint32_t at) { return days[at] * kMicrosPerDay; });
    }
  }

  void add_counts(int32_t count) {
    for (const TypeKind kind : {TypeKind::Int, TypeKind::Long}) {
      add(kind, 0, count - 1), add(kind, 0, count), add(kind, 1, count);
    }
  }

  const Sequence* find(uint32_t hash) const {
    const auto found = by_hash_.find(hash);
    return found == by_hash_.end() ? nullptr : &found->second;
  }

 private:
  std::unordered_map<uint32_t, Sequence> by_hash_;
};

KnownSequences short_counts() {
  KnownSequences known;
  for (int32_t count = 1; count <= 400; ++count) known.add_counts(count);
  return known;
}

KnownSequences calendars_and_long_counts() {
  KnownSequences known;
  for (const int32_t count :
       {500, 512, 1000, 1024, 1440, 2000, 3600, 5000, 10'000, 50'000, 86'400, 100'000, 1'000'000})
    known.add_counts(count);
  for (year_month from = year(2015) / 1; from < year(2035) / 1; from += months(1)) {
    for (int length = 1; length <= 24; ++length) known.add_days(from, from + months(length));
    known.add_months(from, 120);
  }
  for (int from = 1900; from <= 2035; from += from < 2000 ? 10 : 1) {
    for (int until = std::max(from + 1, 2020); until <= 2041; ++until)
      known.add_days(year(from) / 1, year(until) / 1);
    for (const int until : {2050, 2051, 2100, 2101}) known.add_days(year(from) / 1, year(until) / 1);
    known.add_months(year(from) / 1, 360);
  }
  return known;
}

/// The second table takes some 60 ms to make, so it waits until the first has failed.
const Sequence* sequence_with(uint32_t hash) {
  static const KnownSequences kShort = short_counts();
  if (const Sequence* found = kShort.find(hash)) return found;
  static const KnownSequences kLong = calendars_and_long_counts();
  return kLong.find(hash);
}

Expr literal(TypeKind kind, int32_t value, Arena& arena) {
  const std::chrono::year_month_day date{sys_days(std::chrono::days(value))};
  const std::string text =
      Type{kind}.is_integral()
          ? std::to_string(value)
          : fmt::format("{}-{:02}-{:02}", static_cast<int>(date.year()), static_cast<unsigned>(date.month()),
                        static_cast<unsigned>(date.day()));
  return {.kind = ExprKind::Literal, .type = {kind}, .text = arena.copy_text(text)};
}

}  // namespace

void unfold_sequences(Plan& plan) {
  Arena& arena = *plan.arena;
  for (Node& node : plan.nodes) {
    if (node.op != Op::Generate || node.expressions[0].args.size() != 1) continue;
    const Expr& generator = node.expressions[0];
    const std::string_view digits = after(generator.args[0].text, "UnsafeArrayData@");
    uint32_t hash = 0;
    if (std::from_chars(digits.data(), digits.data() + digits.size(), hash, 16).ec != std::errc()) continue;
    const Sequence* found = sequence_with(hash);
    if (found == nullptr) continue;
    std::vector<Expr> ends = {literal(found->kind, found->first, arena),
                              literal(found->kind, found->last, arena)};
    if (found->monthly) ends.push_back({.kind = ExprKind::Literal, .text = "INTERVAL '1' MONTH"});
    const Expr sequence = make_call("sequence", ends, arena);
    const Expr unfolded = make_call(generator.text, {&sequence, 1}, arena);
    node.expressions = arena.copy(Exprs(&unfolded, 1));
  }
}

}  // namespace planlint
