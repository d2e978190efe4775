#include "execute/data/table.h"

#include <arrow/util/uri.h>
#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <unordered_set>

#include "base/error.h"
#include "base/files.h"
#include "base/text.h"
#include "base/threads.h"
#include "execute/columns/cast.h"
#include "execute/columns/spelling.h"
#include "execute/columns/types.h"
#include "lake/libraries.h"
#include "lake/locations.h"

namespace planlint {
namespace {

namespace fs = std::filesystem;

constexpr int64_t kSharedBatchRows = 1 << 18;

/// Gives the file's name to a failure that has none.
template <class Work>
auto in_file(const fs::path& path, const Work& work) {
  try {
    return work();
  } catch (const OverLimit&) {
    throw;
  } catch (const InputError&) {
    throw;
  } catch (const std::exception& error) {
    throw InputError(path, 0, "cannot read this data file: " + shorten(error.what(), 300));
  }
}

/// -1 if there is none. An exact name wins over one that differs in case.
int field_index(const DataFile& file, std::string_view name, const fs::path& path) {
  std::vector<int> found = file.schema->GetAllFieldIndices(std::string(name));
  for (int i = 0; found.empty() && i < file.schema->num_fields(); ++i) {
    if (equals_ignoring_case(file.schema->field(i)->name(), name)) found.push_back(i);
  }
  if (found.size() > 1) throw InputError(path, 0, fmt::format("two columns are named '{}'", name));
  return found.empty() ? -1 : found[0];
}

/// One text, or one null, from the folders above a file. Null if they do not have the column.
ArrayPtr partition_value(const std::vector<std::pair<std::string, std::string>>& partition,
                         std::string_view name) {
  for (const auto& [column, value] : partition) {
    if (!equals_ignoring_case(column, name)) continue;
    return value == "__HIVE_DEFAULT_PARTITION__" ? nulls(arrow::utf8(), 1) : to_array(Datum(value), 1);
  }
  return nullptr;
}

/// Other tools spell a missing number or date in these ways.
bool spells_null(std::string_view text) {
  const std::string word = lower(trim(text));
  return word.empty() || word == "null" || word == "\\n" || word == "na" || word == "n/a" || word == "#n/a";
}

std::string spelling_help(const TypePtr& type) {
  if (is_date(type)) return "write dates as 2024-12-31";
  if (is_timestamp(type)) return "write timestamps as 2024-12-31 23:59:00";
  return is_number(type) ? "write numbers as 1234.5, with no grouping, unit or decimal comma" : "";
}

/// Delta and Iceberg keep the files that they have replaced, and may rename columns. Only a Delta table that
/// was just appended to is a plain folder too.
bool needs_its_library(const fs::path& folder) {
  const auto changes_files = [](const fs::path& entry) {
    if (contains(entry.filename().string(), "checkpoint")) return true;
    const std::string commit = entry.extension() == ".json" ? read_text_file(entry) : "";
    return contains(commit, "{\"remove\"") || contains(commit, "columnMapping");
  };
  if (!fs::is_directory(folder / "_delta_log")) return has_table_log(folder);
  return std::ranges::any_of(visible_entries(folder / "_delta_log"), changes_files);
}

/// Spark passes over such files and folders: `_SUCCESS`, `.part-0.crc`.
bool is_hidden(const fs::path& path) {
  const std::string name = path.filename();
  return name.starts_with('.') || (name.starts_with('_') && !contains(name, "="));
}

/// Instants as the clock shows them in a zone.
ArrayPtr on_clock(const ArrayPtr& instants, const std::string& time_zone) {
  const auto unit = static_cast<const arrow::TimestampType&>(*instants->type()).unit();
  return call("local_timestamp", {ok(instants->View(arrow::timestamp(unit, time_zone)))}).make_array();
}

}  // namespace

std::vector<fs::path> visible_entries(const fs::path& folder) {
  std::error_code error;
  std::vector<fs::path> entries;
  for (const auto& entry : fs::directory_iterator(folder, error)) {
    if (!is_hidden(entry.path())) entries.push_back(entry.path());
  }
  if (error) throw InputError(folder, 0, "cannot read the folder: " + error.message());
  std::ranges::sort(entries);
  return entries;
}

Table::Table(fs::path path) : path_(std::move(path)) {
  if (fs::exists(path_ / ".hoodie")) {
    throw InputError(path_, 0, "this Hudi table may hold files that are no longer part of it",
                     "write a plain copy: spark.table(...).write.parquet(...)");
  }
  if (needs_its_library(path_)) {
    files_.push_back({copy_.emplace().path() / "rows.parquet"});
    metadata_ = copy_present_rows(path_, files_[0].path);
    partition_columns_ = metadata_.partitioned_by;
  } else if (fs::is_directory(path_)) {
    find_files(path_, {});
  } else {
    // An empty part is Spark's way, but an empty file for a whole table is an export that failed.
    std::error_code ignored;
    if (fs::file_size(path_, ignored) == 0)
      throw InputError(path_, 0, "the file is empty", "an empty folder stands for an empty table");
    files_.push_back({path_});
  }
  parallel_for(files_.size(), [&](size_t i) {
    files_[i].data = in_file(files_[i].path, [&] { return open_data_file(files_[i].path); });
  });
  for (const File& file : files_) {
    for (size_t i = 0; i < file.data->part_rows.size(); ++i) {
      if (file.data->part_rows[i] > 0) parts_.push_back({&file, i});
    }
    for (const auto& [name, value] : file.partition) {
      if (std::ranges::count(partition_columns_, name) == 0) partition_columns_.push_back(name);
    }
  }
}

void Table::find_files(const fs::path& folder, const File& above) {
  for (const fs::path& entry : visible_entries(folder)) {
    File file{entry, above.partition};
    const std::string name = entry.filename();
    if (!fs::is_directory(entry)) {
      if (entry.extension() != ".md") files_.push_back(std::move(file));
      continue;
    }
    if (contains(name, "=")) {
      // Spark writes "a/b" as "a%2Fb", and leaves a plus as it is.
      file.partition.emplace_back(arrow::util::UriUnescape(before(name, "=")),
                                  arrow::util::UriUnescape(after(name, "=")));
    }
    find_files(entry, file);
  }
}

double Table::rows() const {
  double rows = 0;
  for (size_t part = 0; part < parts(); ++part) rows += part_rows(part);
  return rows;
}

double Table::bytes() const {
  if (metadata_.bytes) return *metadata_.bytes;
  double bytes = 0;
  for (const File& file : files_) bytes += fs::file_size(file.path);
  return bytes;
}

int64_t Table::part_rows(size_t part) const { return parts_[part].file->data->part_rows[parts_[part].index]; }

std::vector<std::string> Table::column_names() const {
  std::vector<std::string> names;
  std::unordered_set<std::string> seen;
  const auto add = [&](const std::string& name) {
    if (!name.empty() && seen.insert(lower(name)).second) names.push_back(name);
  };
  const arrow::Schema* last = nullptr;
  for (const File& file : files_) {
    if (!last || !last->Equals(*file.data->schema))
      std::ranges::for_each(file.data->schema->field_names(), add);
    last = file.data->schema.get();
  }
  if (!copy_) std::ranges::for_each(partition_columns_, add);
  return names;
}

bool Table::has_column(std::string_view name) const {
  // Spark leaves nulls out of JSON, and old files lack new columns, so one file with the column is enough.
  // A CSV file that lacks it has more likely lost its header.
  const auto has = [&](const File& file) {
    return partition_value(file.partition, name) || field_index(*file.data, name, file.path) >= 0;
  };
  return parts_.empty() ||
         (std::ranges::any_of(files_, has) && std::ranges::all_of(parts_, [&](const Part& part) {
            return !part.file->data->untyped || has(*part.file);
          }));
}

TypePtr Table::type_of(std::string_view name) const {
  TypePtr type = arrow::null();
  std::vector<ArrayPtr> texts;
  for (const File& file : files_) {
    const int field = field_index(*file.data, name, file.path);
    if (ArrayPtr value = partition_value(file.partition, name)) {
      texts.push_back(std::move(value));
    } else if (field >= 0 && file.data->untyped) {
      for (size_t i = 0; i < file.data->part_rows.size(); ++i)
        texts.push_back(file.data->open(i, {field})[0](file.data->part_rows[i]));
    } else if (field >= 0) {
      const TypePtr own = normal_type(file.data->schema->field(field)->type());
      if (is_untyped(type) || (is_number(type) && is_number(own))) type = common_type(type, own);
    }
  }
  return texts.empty() ? type : infer_type(*as_texts(concatenate(texts)));
}

std::string Table::doubt_about(const std::string& name) const {
  if (parts_.empty() || !parts_[0].file->data->untyped) return "";
  const std::vector<TableColumn> column = {{name, arrow::utf8()}};
  const auto texts = as_texts(open(0, column)[0](std::min(part_rows(0), kBatchRows)));
  static const RE2 kDate(R"(\d\d?[-/.]\d\d?[-/.](\d\d){1,2}( .*)?)"),
      kNumber(R"(-?\d+([.,]\d{3})*([.,]\d+)?)");
  const auto all_match = [&](const RE2& pattern) {
    return texts->null_count() < texts->length() && std::all_of(texts->begin(), texts->end(), [&](auto text) {
             return !text || spells_null(*text) ||
                    RE2::FullMatch(re2::StringPiece(text->data(), text->size()), pattern);
           });
  };
  const bool has_comma =
      std::any_of(texts->begin(), texts->end(), [](auto text) { return contains(text.value_or(""), ","); });
  if (all_match(kDate)) return spelling_help(arrow::date32());
  return has_comma && all_match(kNumber) ? spelling_help(arrow::float64()) : "";
}

std::vector<ColumnCursor> Table::open(size_t index, const std::vector<TableColumn>& columns) const {
  const Part& part = parts_[index];
  const File& file = *part.file;
  std::vector<ColumnCursor> cursors(columns.size());
  std::vector<int> fields, places;
  for (size_t i = 0; i < columns.size(); ++i) {
    if (columns[i].kept != nullptr) cursors[i] = columns[i].kept->find(index);
    if (cursors[i]) continue;
    if (const ArrayPtr value = partition_value(file.partition, columns[i].name)) {
      cursors[i] = std::bind_front(to_array, Datum(ok(conform(value, columns[i], part, 0)->GetScalar(0))));
    } else if (const int field = field_index(*file.data, columns[i].name, file.path); field >= 0) {
      fields.push_back(field);
      places.push_back(i);
    } else {
      cursors[i] = std::bind_front(nulls, columns[i].type);
    }
  }
  if (fields.empty()) return cursors;
  const std::vector<ColumnCursor> stored = file.data->open(part.index, fields);
  for (size_t i = 0; i < stored.size(); ++i) {
    cursors[places[i]] = [&, next = stored[i], &column = columns[places[i]],
                          row = int64_t{0}](int64_t rows) mutable {
      // Asking for one more at the end shows a column that is longer than its part.
      const bool is_last = row + rows == part.file->data->part_rows[part.index];
      const ArrayPtr values = next(is_last ? rows + 1 : rows);
      if (values->length() != rows) throw CannotRun("a column has too few or too many values");
      return conform(values, column, part, std::exchange(row, row + rows));
    };
    if (KeptColumn* kept = columns[places[i]].kept)
      cursors[places[i]] = kept->keeping(index, part_rows(index), std::move(cursors[places[i]]));
  }
  return cursors;
}

void Table::read(size_t index, const std::vector<TableColumn>& columns, const Sink& sink, bool alone) const {
  const fs::path& path = parts_[index].file->path;
  const std::vector<ColumnCursor> cursors = in_file(path, [&] { return open(index, columns); });
  const int64_t step = alone ? kSharedBatchRows : kBatchRows;
  for (int64_t left = part_rows(index); left > 0; left -= step) {
    Batch batch{.rows = std::min(left, step), .columns = std::vector<ArrayPtr>(columns.size())};
    in_file(path, [&] {
      for_each_index(columns.size(), alone, [&](size_t i) { batch.columns[i] = cursors[i](batch.rows); });
    });
    sink(batch);
  }
}

ArrayPtr Table::conform(ArrayPtr values, const TableColumn& column, const Part& part,
                        int64_t first_row) const {
  if (is_text(column.type) && values->type()->Equals(arrow::dictionary(arrow::int32(), column.type)))
    return values;
  if (is_timestamp(values->type()) && !column.time_zone.empty()) values = on_clock(values, column.time_zone);
  values = convert(values, normal_type(values->type()));
  if (part.file->data->untyped && column.type->id() == arrow::Type::STRING && !values->ValidateFull().ok()) {
    throw InputError(part.file->path, 0, fmt::format("the column {} is not in UTF-8", column.name),
                     "save the file as 'CSV UTF-8'");
  }
  if (values->type()->Equals(*column.type)) return values;
  if (spark_type(*column.type).is_nested()) return convert(values, column.type);

  // Going through text refuses what a cast would round or wrap around.
  const bool widens = is_untyped(values->type()) || is_text(column.type) ||
                      (is_number(values->type()) && is_floating(column.type)) ||
                      (is_integral(values->type()) && column.type->id() == arrow::Type::INT64);
  if (widens) return cast(values, column.type);
  const auto texts = as_texts(
      is_floating(values->type()) && is_integral(column.type) ? convert(values, arrow::utf8()) : values);
  ArrayPtr parsed = parse_values(*texts, column.type, Spelling::Exact);
  for (int64_t row = 0; parsed->null_count() > texts->null_count() && row < texts->length(); ++row) {
    if (parsed->IsValid(row) || texts->IsNull(row) || spells_null(texts->GetView(row))) continue;
    throw InputError(part.file->path, part.file->data->line_of(part.index, first_row + row),
                     fmt::format("'{}' in the column {} is not of the plan's type, {}",
                                 shorten(texts->GetView(row), 60), column.name, type_name(*column.type)),
                     spelling_help(column.type));
  }
  if (!is_timestamp(column.type) || column.time_zone.empty()) return parsed;
  return call("if_else", {ends_in_zone(texts), on_clock(parsed, column.time_zone), parsed}).make_array();
}

}  // namespace planlint
