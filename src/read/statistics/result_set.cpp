#include "read/statistics/result_set.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/text.h"

namespace planlint {
namespace {

/// Takes a row off `text`. A cell in quotes may hold separators and line ends, except in a frame.
std::vector<std::string> consume_row(std::string_view& text, char separator) {
  std::vector<std::string> cells(1);
  bool quoted = false;
  while (!text.empty()) {
    const char c = text[0];
    text.remove_prefix(1);
    if (c == '"' && separator != '|' && (quoted || trim(cells.back()).empty())) {
      if (quoted && consume(text, "\"")) {
        cells.back() += c;
      } else {
        quoted = !quoted;
      }
    } else if (quoted || (c != separator && c != '\n')) {
      cells.back() += c;
    } else if (c == '\n') {
      break;
    } else {
      cells.emplace_back();
    }
  }
  return cells;
}

bool is_blank_or_rule(const std::vector<std::string>& cells) {
  return std::ranges::all_of(cells, [](const std::string& cell) {
    return cell.find_first_not_of("+-=: \t\r") == std::string::npos;
  });
}

char separator_of(std::string_view header) {
  return std::ranges::max(std::string_view(",;\t|"), {},
                          [&](char sign) { return std::ranges::count(header, sign); });
}

std::vector<ResultRow> vertical_rows(std::string_view text) {
  std::vector<ResultRow> rows;
  int number = 0;
  for (const std::string_view line : split(text, "\n")) {
    ++number;
    if (trim(line).starts_with("-RECORD ")) rows.push_back({number});
    if (!rows.empty() && contains(line, "|")) rows.back().add(before(line, "|"), after(line, "|"));
  }
  return rows;
}

}  // namespace

std::string_view ResultRow::operator[](std::string_view names) const {
  for (const std::string_view name : split(names, " ")) {
    const auto cell = cells.find(name);
    if (cell != cells.end() && !cell->second.empty() && !is_one_of(lower(cell->second), "null \\n none nan"))
      return cell->second;
  }
  return "";
}

bool ResultRow::has(std::string_view names) const {
  return std::ranges::any_of(split(names, " "), [&](std::string_view name) { return cells.contains(name); });
}

void ResultRow::add(std::string_view name, std::string_view value) {
  std::string key = lower(name.substr(name.rfind('.') + 1));  // Beeline puts the table's name in front.
  std::erase_if(key, [](char c) { return !is_letter(c) && !is_digit(c); });
  cells.emplace(std::move(key), trim(value));
}

std::vector<ResultRow> result_rows(std::string_view text,
                                   const std::function<bool(const ResultRow&)>& is_wanted) {
  std::vector<ResultRow> rows = vertical_rows(text);
  std::erase_if(rows, std::not_fn(is_wanted));
  std::vector<std::string> names;
  char separator = 0;
  for (int line = 1; !text.empty(); ++line) {
    const std::string_view first_line = before(text, "\n");
    ResultRow header;
    std::string_view unread = first_line;
    const std::vector<std::string> cells = consume_row(unread, separator_of(first_line));
    for (const std::string& name : cells) header.add(name, "");
    const bool is_header = is_wanted(header);
    if (is_header) {
      names = cells;
      separator = separator_of(first_line);
    }
    if (is_header || names.empty()) {
      text = after(text, "\n");
      continue;
    }
    const char* start = text.data();
    const std::vector<std::string> values = consume_row(text, separator);
    ResultRow row{line};
    line += line_at({start, text.data()}, text.data() - start - 1) - 1;
    if (is_blank_or_rule(values) || values.size() == 1) continue;  // "(3 rows)", or a prompt.
    for (size_t i = 0; i < names.size(); ++i) row.add(names[i], i < values.size() ? values[i] : "");
    rows.push_back(std::move(row));
  }
  return rows;
}

InputError cut_by_show(int line) {
  return {"", line, "show() has cut this description short", "print it with show(10000, truncate=False)"};
}

std::string scalar_text(const Json& value) {
  return value.is_string() ? value.get<std::string>() : value.is_number() ? value.dump() : "";
}

ResultRow result_row(const Json& object) {
  ResultRow row;
  if (!object.is_object()) return row;
  for (const auto& [name, value] : object.items()) {
    std::vector<std::string> items;
    if (value.is_array()) std::ranges::transform(value, std::back_inserter(items), scalar_text);
    row.add(name, value.is_array() ? join(items, ",") : scalar_text(value));
  }
  return row;
}

}  // namespace planlint
