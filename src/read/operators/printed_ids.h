#pragma once

#include <cstdint>
#include <functional>
#include <string_view>
#include <vector>

#include "base/text.h"
#include "plan/expr.h"

namespace planlint {

/// The end of the id that starts at `at`, such as "#12L"; `at` itself if there is none. Golden files mask ids
/// as "#X", and a stream's event-time column has its watermark behind: "#3-T600000ms".
inline size_t end_of_id(std::string_view text, size_t at) {
  if (at >= text.size() || at + 1 == text.size() || text[at] != '#') return at;
  size_t end = at + 1;
  if (text[end] == 'X' || text[end] == 'x') {
    ++end;
  } else {
    while (end < text.size() && is_digit(text[end])) ++end;
  }
  if (end == at + 1 || end > at + 18) return at;
  if (end < text.size() && text[end] == 'L') ++end;
  if (end + 2 < text.size() && text[end] == '-' && text[end + 1] == 'T') {
    for (end += 2; end < text.size() && is_word(text[end]);) ++end;
  }
  return end < text.size() && (is_word(text[end]) || text[end] == '#') ? at : end;
}

/// The column `name`, whose id is printed as `id`, from its "#" on.
inline Expr make_column(std::string_view name, std::string_view id) {
  Expr column{.kind = ExprKind::Column, .id = 0, .text = name};
  size_t at = 1;
  for (; at < id.size() && is_digit(id[at]); ++at) column.id = column.id * 10 + (id[at] - '0');
  if (at == 1) column.id = -2 - static_cast<int64_t>(std::hash<std::string_view>()(name) >> 2);
  if (id.ends_with('L')) column.type.kind = TypeKind::Long;
  return column;
}

/// The columns that a text mentions, found without parsing it, so each with only the last word of its name.
inline std::vector<Expr> mentioned_columns(std::string_view text) {
  std::vector<Expr> columns;
  for (size_t at = text.find('#'); at != std::string_view::npos; at = text.find('#', at + 1)) {
    size_t start = at;
    while (start > 0 && is_word(text[start - 1])) --start;
    const size_t end = end_of_id(text, at);
    if (end > at) columns.push_back(make_column(text.substr(start, at - start), text.substr(at, end - at)));
  }
  return columns;
}

}  // namespace planlint
