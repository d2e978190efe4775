#include "read/run/incidents.h"

#include <algorithm>

#include "base/text.h"
#include "base/units.h"
#include "read/positions.h"

namespace planlint {
namespace {

using Kind = Incident::Kind;

/// A sentence of Spark's. In `rest`, N stands for a number, S for a size, and B for the size that is to
/// blame.
struct Sentence {
  Kind kind;
  std::string_view start;
  std::string_view rest;
  bool of_any_job = false;
};

// From TaskSetManager, DAGScheduler and BroadcastExchangeExec, 2.4 to 4.1. "Size of" is Databricks'.
constexpr Sentence kSentences[] = {
    {Kind::LargeTask, "contains a task of very large size (", "B)"},
    {Kind::LargeTaskBinary, "Broadcasting large task binary with size ", "B"},
    {Kind::BroadcastTooLarge, "Cannot broadcast the table ", "that is larger than S: B"},
    {Kind::BroadcastTooManyRows, "Cannot broadcast the table ", "over N rows: N rows"},
    {Kind::BroadcastTooManyRows, "Cannot broadcast the table ", "with N million or more rows: N rows"},
    {Kind::BroadcastTooManyRows, "Cannot broadcast the table ", "with more than N millions rows: N rows"},
    {Kind::BroadcastOutOfMemory, "Not enough memory to build and broadcast the table",
     " to all worker nodes"},
    {Kind::BroadcastOutOfMemory, "Size of broadcasted table far exceeds estimates and exceeds limit of ",
     "spark.driver.maxResultSize=N"},
    {Kind::BroadcastOutOfMemory, "Total size of serialized results of ",
     "N tasks (B) is bigger than spark.driver.maxResultSize (S)", true},
    {Kind::BroadcastTimeout, "Could not execute broadcast in ", "N secs"},
};

size_t digits_in(std::string_view text, size_t from) {
  return std::min(text.find_first_not_of("0123456789", from), text.size());
}

/// Removes a size such as "8GB" or "1320.6 KiB". Old versions of Spark print the locale's decimal comma.
std::optional<double> consume_size(std::string_view& text) {
  std::string size(text.substr(0, text.substr(0, 30).find('B') + 1));
  text.remove_prefix(size.size());
  std::ranges::replace(size, ',', '.');
  return parse_bytes(size);
}

/// Removes what fits `pattern` from the front of `text`.
bool consume_pattern(std::string_view& text, std::string_view pattern, std::optional<double>& blamed) {
  for (const char& sign : pattern) {
    const bool field = &sign == pattern.data() || !is_letter((&sign)[-1]);
    if (field && sign == 'N') {
      if (digits_in(text, 0) == 0) return false;
      text.remove_prefix(digits_in(text, 0));
    } else if (field && (sign == 'S' || sign == 'B')) {
      const std::optional<double> size = consume_size(text);
      if (!size) return false;
      if (sign == 'B') blamed = size;
    } else if (!consume(text, {&sign, 1})) {
      return false;
    }
  }
  return true;
}

/// Whether the stack trace that follows this line passes through a broadcast.
bool thrown_by_broadcast(std::string_view text) {
  text = text.substr(0, 20'000);
  for (text = after(text, "\n"); trim(before(text, "\n")).starts_with("at "); text = after(text, "\n")) {
    if (contains(before(text, "\n"), "BroadcastExchangeExec")) return true;
  }
  return false;
}

}  // namespace

std::vector<Incident> find_incidents(std::string_view text, bool while_broadcasting) {
  std::vector<Incident> incidents;
  for (const Sentence& sentence : kSentences) {
    Positions positions(text);
    for (size_t at = find_text(text, sentence.start); at != std::string_view::npos;
         at = find_text(text, sentence.start, at + 1)) {
      std::string_view rest = text.substr(at + sentence.start.size());
      std::optional<double> bytes;
      if (!consume_pattern(rest, sentence.rest, bytes)) continue;
      if (sentence.of_any_job && !while_broadcasting && !thrown_by_broadcast(rest)) continue;
      const Span span = positions.of(text.data() + at);
      incidents.push_back({sentence.kind, span.line, span.column, {text.data() + at, rest.data()}, bytes});
    }
  }
  std::ranges::stable_sort(incidents, {}, &Incident::line);
  return incidents;
}

}  // namespace planlint
