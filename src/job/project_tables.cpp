#include "job/project_tables.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <utility>

#include "base/json.h"
#include "base/text.h"
#include "estimate/size.h"
#include "stats/statistics_file.h"
#include "stats/written.h"

namespace planlint {
namespace {

std::optional<double> most_rows(const TableStatistics& table) {
  return table.rows ? table.rows : table.max_rows;
}

/// From the largest of the parts, which come with that one first.
ColumnStatistics combined_column(const ColumnStatistics& declared,
                                 std::span<const TableStatistics* const> parts) {
  std::optional<ColumnStatistics> whole;
  for (const TableStatistics* part : parts) {
    const ColumnStatistics* column = part->column(declared.name);
    if (column == nullptr) continue;
    if (!whole) {
      whole = *column;
      continue;
    }
    const bool is_key =
        column->distinct >= times(part->rows, kShareOfKey) && whole->distinct >= column->distinct;
    whole->distinct =
        is_key ? plus(whole->distinct, column->distinct) : std::max(whole->distinct, column->distinct);
    whole->min = least(whole->min, column->min);
    whole->max = std::max(whole->max, column->max);
    whole->quantiles.clear();
  }
  ColumnStatistics column = whole.value_or(ColumnStatistics());
  column.name = declared.name;
  column.type = declared.type;
  return column;
}

TableStatistics combined(const std::string& name, std::vector<const TableWrite*> writes) {
  const auto size = [](const TableStatistics* table) { return most_rows(*table).value_or(kHuge); };
  std::ranges::stable_sort(
      writes, {}, [&](const TableWrite* write) { return std::pair(write->kind, -size(&write->table)); });
  TableStatistics table{.name = name};
  std::vector<const TableStatistics*> parts;
  for (const TableWrite* write : writes) {
    if (write->kind == TableWrite::Kind::Addition) {
      parts.push_back(&write->table);
    } else if (write->kind != TableWrite::Kind::Definition &&
               (parts.empty() || size(&write->table) > size(parts[0]))) {
      parts = {&write->table};
    }
    if (table.path.empty()) table.path = write->table.path;
    if (table.partitioned_by.empty()) table.partitioned_by = write->table.partitioned_by;
    for (const ColumnStatistics& column : write->table.columns) {
      if (table.column(column.name) == nullptr) table.columns.push_back(column);
    }
  }
  std::ranges::stable_sort(parts, std::greater(), size);
  for (ColumnStatistics& column : table.columns) column = combined_column(column, parts);
  for (const auto figure : {&TableStatistics::rows, &TableStatistics::min_rows, &TableStatistics::bytes}) {
    if (!parts.empty()) table.*figure = 0;
    for (const TableStatistics* part : parts) table.*figure = plus(table.*figure, part->*figure);
  }
  if (table.rows || parts.empty()) return table;
  table.max_rows = 0;
  for (const TableStatistics* part : parts) table.max_rows = plus(table.max_rows, most_rows(*part));
  return table;
}

}  // namespace

std::vector<const TableWrite*> ProjectTables::Writes::in_effect() const {
  std::vector<const TableWrite*> writes;
  for (const TableWrite& write : others) {
    if (!is_replaced || write.kind == TableWrite::Kind::Definition) writes.push_back(&write);
  }
  for (const TableWrite& write : own) writes.push_back(&write);
  return writes;
}

const ProjectTables::Writes* ProjectTables::writes_to(const TableStatistics& entry) const {
  const auto found = writes_.find(lower(entry.name));
  return found == writes_.end() ? nullptr : &found->second;
}

std::optional<TableStatistics> ProjectTables::estimate_of(const TableStatistics& entry) const {
  const Writes* writes = writes_to(entry);
  return writes == nullptr ? std::nullopt : std::optional(combined(writes->name, writes->in_effect()));
}

bool ProjectTables::is_open_to_others(const TableStatistics& entry) const {
  return writes_to(entry) == nullptr || !writes_to(entry)->is_replaced;
}

bool ProjectTables::is_written_by_others(const TableStatistics& entry) const {
  return writes_to(entry) != nullptr && !writes_to(entry)->others.empty();
}

bool ProjectTables::only_grows(const TableStatistics& entry) const {
  if (!entry.is_estimate || !entry.rows) return false;
  return std::ranges::count(writes_to(entry)->in_effect(), TableWrite::Kind::Replacement,
                            &TableWrite::kind) == 0;
}

ProjectTables::Writes& ProjectTables::place_of(const TableWrite& write) {
  const TableStatistics* entry = tables_.find(write.table.name);
  const bool is_known = entry != nullptr && (entry->is_estimate || !write.is_apart);
  const std::string& name = is_known ? entry->name : write.table.name;
  return writes_.try_emplace(lower(name), Writes{name}).first->second;
}

void ProjectTables::update(const Writes& writes) {
  put_estimate(combined(writes.name, writes.in_effect()), file_, tables_);
}

void ProjectTables::add(TableWrite write) {
  Writes& writes = place_of(write);
  if (write.kind == TableWrite::Kind::Replacement) {
    std::erase_if(writes.own,
                  [](const TableWrite& each) { return each.kind != TableWrite::Kind::Definition; });
    writes.is_replaced = true;
  }
  writes.own.push_back(std::move(write));
  update(writes);
}

void ProjectTables::end_job() {
  for (auto& [key, writes] : writes_) {
    if (writes.own.empty()) continue;
    std::ranges::move(std::exchange(writes.own, {}), std::back_inserter(writes.others));
    writes.is_replaced = false;
    update(writes);
  }
}

void ProjectTables::forget_job() {
  if (std::erase_if(writes_, [](const auto& table) { return table.second.others.empty(); }) != 0) {
    tables_ = Statistics::above(file_);
  } else if (std::ranges::all_of(writes_, [](const auto& table) { return table.second.own.empty(); })) {
    return;
  }
  for (auto& [key, writes] : writes_) {
    writes.own.clear();
    writes.is_replaced = false;
    update(writes);
  }
}

std::string ProjectTables::to_json() const {
  Json all = Json::array();
  for (const auto& [key, writes] : writes_) {
    for (const TableWrite& write : writes.others) {
      all.push_back({{"entry", writes.name},
                     {"kind", write.kind},
                     {"table", statistics_as_json(Statistics({write.table}))}});
    }
  }
  return all.dump();
}

void ProjectTables::add_from(std::string_view json) {
  for (const Json& write : parse_json(json)) {
    const std::string name = write.at("entry");
    writes_.try_emplace(lower(name), Writes{name})
        .first->second.others.push_back(
            {write.at("kind"), read_tables("", write.at("table").get<std::string>()).at(0)});
  }
  for (const auto& [key, writes] : writes_) update(writes);
}

}  // namespace planlint
