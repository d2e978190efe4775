#include "execute/expr/time_zone.h"

#include <re2/re2.h>

#include "base/text.h"

namespace planlint {

std::string_view printed_time_zone(std::string_view text) {
  if (!contains(text, "Some(")) return {};
  static const RE2 kZone(R"(Some\(((?:[A-Z][A-Za-z]+/[\w/+-]+)|(?:GMT|UTC)?[+-]\d\d:\d\d)\))");
  re2::StringPiece found;
  if (!RE2::PartialMatch({text.data(), text.size()}, kZone, &found)) return {};
  std::string_view zone(found.data(), found.size());
  if (!consume(zone, "GMT")) consume(zone, "UTC");
  return zone == "Etc/UTC" || zone == "Etc/GMT" || zone == "+00:00" ? std::string_view() : zone;
}

}  // namespace planlint
