#include "execute/data/csv_file.h"

#include <arrow/csv/reader.h>
#include <arrow/io/memory.h>
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <numeric>

#include "base/error.h"
#include "base/text.h"

namespace planlint {
namespace {

constexpr std::string_view kSeparators = ",;\t|";
constexpr size_t kLinesSniffed = 30;

/// Takes one record from the front: a line, or several where a quoted field holds a line break.
std::string_view take_record(std::string_view& text) {
  size_t end = 0;
  bool quoted = false, field_quoted = false;
  for (; end < text.size() && (quoted || (text[end] != '\n' && text[end] != '\r')); ++end) {
    if (text[end] != '"') continue;
    // A quote inside a bare field, as in 12" pipe, opens nothing.
    if (!quoted)
      field_quoted = end == 0 || contains(kSeparators, text.substr(end - 1, 1)) ||
                     (field_quoted && text[end - 1] == '"');
    if (field_quoted) quoted = !quoted;
  }
  const std::string_view record = text.substr(0, end);
  text.remove_prefix(end);
  consume(text, "\r");
  consume(text, "\n");
  return record;
}

std::vector<std::string> cells_of(std::string_view record, char separator) {
  std::vector<std::string> cells(1);
  bool quoted = false;
  for (const char c : record) {
    if (c == '"') {
      quoted = !quoted;
    } else if (c == separator && !quoted) {
      cells.emplace_back();
    } else {
      cells.back() += c;
    }
  }
  for (std::string& cell : cells) cell = std::string(trim(cell));
  return cells;
}

struct Header {
  char separator = ',';
  std::vector<std::string> names;
  std::string_view body;
  int named = 0;
  bool padded = false;  ///< It has a space after its separators, so spaces around values are layout too.
};

/// The first record that has as many cells as most do, and fills them about as well as any. A title fills
/// fewer, and a header may leave one unnamed, as pandas does for its index.
Header header_with(char separator, std::string_view text) {
  std::vector<Header> records;
  std::map<size_t, int> by_width;
  while (!text.empty() && records.size() < kLinesSniffed) {
    const std::string_view record = take_record(text);
    auto cells = cells_of(record, separator);
    const int named = std::ranges::count_if(cells, [](auto& cell) { return !cell.empty(); });
    if (named == 0) continue;
    ++by_width[cells.size()];
    records.push_back(
        {separator, std::move(cells), text, named, contains(record, std::string{separator, ' '})});
  }
  if (records.empty()) return {};
  const auto usual = [&](const Header& record) {
    return std::pair(by_width[record.names.size()], record.names.size());
  };
  const size_t width = std::ranges::max(records, {}, usual).names.size();
  std::erase_if(records, [&](const Header& record) { return record.names.size() != width; });
  const int most = std::ranges::max(records, {}, &Header::named).named;
  return *std::ranges::find_if(records,
                               [&](const Header& record) { return record.named >= most - (most > 2); });
}

Header find_header(std::string_view text) {
  std::string_view separators = kSeparators;
  if (text.starts_with("sep=") && text.size() > 4) separators = take_record(text).substr(4, 1);  // Excel's.
  Header best;
  for (const char separator : separators) {
    Header header = header_with(separator, text);
    // Decimal commas also split the rows below a header, but not the header.
    if (std::pair(header.named, header.body.size()) > std::pair(best.named, best.body.size()))
      best = std::move(header);
  }
  return best;
}

class CsvFile : public LoadedFile {
 public:
  CsvFile(const arrow::Table& table, Vec<int32_t> lines) : LoadedFile(table), lines_(std::move(lines)) {
    untyped = true;
  }

  int line_of(size_t part, int64_t row) const override {
    return lines_[std::accumulate(part_rows.begin(), part_rows.begin() + part, row)];
  }

 private:
  Vec<int32_t> lines_;
};

std::string without_padding(std::string_view record, char separator) {
  std::string tight;
  bool quoted = false;
  for (const char c : record) {
    quoted ^= c == '"';
    while (c == separator && !quoted && tight.ends_with(' ')) tight.pop_back();
    if (c != ' ' || quoted || !tight.ends_with(separator)) tight += c;
  }
  return tight;
}

int line_breaks(std::string_view text) {
  return std::max(std::ranges::count(text, '\n'), std::ranges::count(text, '\r'));
}

}  // namespace

std::unique_ptr<DataFile> read_csv(const std::string& path, std::string text) {
  const Header header = find_header(text);
  const char blanks[] = {header.separator, ' ', '\t', '\0'};

  // The records that hold anything, each with its line.
  arrow::BufferBuilder records(memory_pool());
  Vec<int32_t> lines;
  int line = 1 + line_breaks(std::string_view(text.data(), header.body.data()));
  for (std::string_view rest = header.body; !rest.empty(); ++line) {
    const std::string_view record = take_record(rest);
    if (record.find_first_not_of(blanks) == record.npos) continue;
    ok(header.padded ? records.Append(without_padding(record, header.separator)) : records.Append(record));
    ok(records.Append("\n"));
    lines.push_back(line);
    line += line_breaks(record);
  }

  auto reading = arrow::csv::ReadOptions::Defaults();
  reading.column_names = header.names;
  reading.block_size = 16 << 20;  // Also the longest record.
  reading.use_threads = false;    // Only then does Arrow number the rows that it rejects.
  auto parsing = arrow::csv::ParseOptions::Defaults();
  parsing.delimiter = header.separator;
  parsing.newlines_in_values = true;
  // Spark writes a quote inside a field as \", and everyone else as "".
  parsing.escaping = contains(text, "\\\"") && path.find("part-") != path.npos;
  std::optional<InputError> ragged;
  parsing.invalid_row_handler = [&](const arrow::csv::InvalidRow& row) {
    ragged.emplace(path, lines[std::clamp<int64_t>(row.number, 1, lines.size()) - 1],
                   fmt::format("this row has {} fields, and the header has {}", row.actual_columns,
                               row.expected_columns),
                   fmt::format("put quotes around a value that holds a '{}'", header.separator));
    return arrow::csv::InvalidRowResult::Error;
  };
  auto converting = arrow::csv::ConvertOptions::Defaults();
  arrow::FieldVector fields;
  for (const std::string& name : header.names) {
    converting.column_types[name] = arrow::utf8();
    fields.push_back(arrow::field(name, arrow::utf8()));
  }
  converting.null_values = {""};
  converting.strings_can_be_null = true;
  converting.check_utf8 = false;

  if (lines.empty())
    return std::make_unique<CsvFile>(*ok(arrow::Table::MakeEmpty(arrow::schema(fields))), lines);
  const auto input = std::make_shared<arrow::io::BufferReader>(ok(records.Finish()));
  auto table = ok(arrow::csv::TableReader::Make(arrow::io::IOContext(memory_pool()), input, reading, parsing,
                                                converting))
                   ->Read();
  if (ragged) throw InputError(*ragged);
  return std::make_unique<CsvFile>(*ok(std::move(table)), std::move(lines));
}

}  // namespace planlint
