#include "gate/conclude.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>

#include "base/text.h"
#include "base/units.h"
#include "gate/waivers.h"
#include "job/job.h"

namespace planlint {
namespace {

constexpr size_t kNamesInNote = 20;

std::string some_of(const std::vector<std::string>& names) { return in_words(names, kNamesInNote); }

class Conclusion {
 public:
  explicit Conclusion(const Inputs& inputs) : inputs_(inputs) {}

  Outcome conclude(std::vector<JudgedFile> files, bool report_unused) {
    outcome_.files.reserve(files.size() + 1);
    for (JudgedFile& file : files) add(file);
    std::vector<InputError> errors = inputs_.errors;
    if (outcome_.files.empty() && errors.empty() && !inputs_.may_be_empty) errors.push_back(nothing_found());
    if (!errors.empty()) outcome_.files.push_back({.errors = std::move(errors)});
    note_gaps();
    if (report_unused && outcome_.errors().empty()) note_unused();
    return std::move(outcome_);
  }

 private:
  void add(JudgedFile& file) {
    if (file.passed_over) {
      ++outcome_.passed_over;
      return;
    }
    const Project& project = *file.target->project;
    if (std::ranges::find(projects_, &project) == projects_.end()) add(project);
    for (const size_t pin : file.pins_used) used_.insert(&project.settings.all_pins[pin]);
    if (!file.findings.empty()) settle(file.findings, *file.target);
    for (Reported& finding : file.findings) {
      if (finding.plan) finding.query = file.plans[*finding.plan].name;
    }
    outcome_.plans += file.plans.size() + file.unlisted_plans;
    outcome_.unjudged_broadcasts += file.unjudged_broadcasts;
    if (!file.demands_sizes) outcome_.unchecked_broadcasts += file.unjudged_broadcasts;
    outcome_.uncovered_tables.merge(file.uncovered_tables);
    outcome_.files.push_back(std::move(static_cast<FileOutcome&>(file)));
  }

  void add(const Project& project) {
    projects_.push_back(&project);
    for (const TeamRule& rule : project.settings.team_rules) {
      if (std::ranges::count(outcome_.other_rules, rule.id, &RuleInfo::id) != 0) continue;
      outcome_.other_rules.push_back(
          {rule.id, rule.message, rule.severity, rule.message + "\n\n" + rule.fix});
    }
  }

  void settle(std::vector<Reported>& findings, const Target& target) {
    const Policy policy = target.project->policy_for(target.absolute);
    std::vector<Reported*> open;
    for (Reported& finding : findings) {
      if (finding.executions == 0) continue;  // With no fingerprint, it is taken out below.
      // Numbered before any is taken out, so that accepting one does not rename the next.
      const std::string identity =
          finding.rule + '\n' + repository_path(finding.location.file) + '\n' + finding.signature;
      const std::string hash = stable_hash(identity);
      finding.fingerprint = fmt::format("{}:{}", hash, ++occurrences_[hash]);
      finding.fails = policy.fails(finding.severity);
      open.push_back(&finding);
    }
    std::ranges::stable_sort(open, [](const Reported* a, const Reported* b) { return is_worse(*a, *b); });
    for (Reported* finding : open) {
      if (accepted(*finding, findings, target)) finding->fingerprint.clear();
    }
    std::erase_if(findings, [](const Reported& finding) { return finding.fingerprint.empty(); });
  }

  bool accepted(Reported& finding, std::span<const Reported> siblings, const Target& target) {
    for (const Waiver& waiver : target.project->settings.waivers) {
      if (!names_finding(waiver, finding, siblings, target.absolute)) continue;
      used_.insert(&waiver);
      if (!waiver.max_size || (finding.size && *finding.size <= *waiver.max_size)) {
        ++outcome_.waived;
        return true;
      }
      finding.evidence.push_back(
          fmt::format("its waiver (\"{}\") accepts up to {}, and this is {}", waiver.reason,
                      finding.size_is_bytes ? format_bytes(*waiver.max_size) : format_count(*waiver.max_size),
                      finding.size ? "more" : "of unknown size"));
    }
    if (!target.project->baseline->accept(finding)) return false;
    ++outcome_.baselined;
    return true;
  }

  InputError nothing_found() const {
    std::vector<std::string> places;
    for (const std::string& root : inputs_.roots) places.push_back(display_path(root));
    return {"", 0, "no Spark plan was found in " + some_of(places),
            "planlint reads the text of explain(), toJSON, event logs, REST answers and captures"};
  }

  void note_gaps() {
    std::vector<std::string>& notes = outcome_.notes;
    std::vector<std::string> tables;
    for (const std::string& table : outcome_.uncovered_tables)
      tables.push_back(replace_all(table, "spark_catalog.", ""));
    if (!tables.empty()) {
      notes.push_back(std::ranges::any_of(
                          projects_, [](const Project* project) { return !project->statistics_file.empty(); })
                          ? "the statistics file gives no row count for " + some_of(tables)
                          : "no statistics file (--stats) gives the production size of " + some_of(tables));
    }
    for (const Project* project : projects_) {
      if (project->contradictions.empty()) continue;
      notes.push_back("the statistics contradict themselves, so the smaller figure is not used: " +
                      some_of(project->contradictions));
    }
    note_placeholders();
    std::set<std::string> keys;
    for (const FileOutcome& file : outcome_.files) {
      keys.insert(file.uncounted_keys.begin(), file.uncounted_keys.end());
      notes.insert(notes.end(), file.notes.begin(), file.notes.end());
    }
    if (!keys.empty()) {
      notes.push_back("large joins were taken not to explode, since the statistics give no `distinct` for " +
                      some_of({keys.begin(), keys.end()}));
    }
    if (outcome_.unchecked_broadcasts != 0)
      notes.emplace_back(
          "with a statistics file or --require-sizes, a broadcast of unknown size is an error");
    if (std::ranges::any_of(outcome_.files, &FileOutcome::presumed_small)) {
      notes.emplace_back(
          "where the plan prints no count, a LocalTableScan or an exploded array is presumed small, and a "
          "sequence() to be ten years of days; --require-sizes makes that an error");
    }
    if (std::ranges::any_of(outcome_.files, &FileOutcome::from_logical)) {
      notes.emplace_back(
          "the joins of a CREATE TABLE AS or the like were planned from its logical plan, so broadcasts that "
          "Spark chooses by size were not judged");
    }
  }

  /// One note for each kind, however many jobs and lines take it.
  void note_placeholders() {
    decltype(FileOutcome::placeholders) all;
    for (const FileOutcome& file : outcome_.files)
      all.insert(file.placeholders.begin(), file.placeholders.end());
    std::map<std::string, std::vector<std::string>> places;
    for (const auto& [what, file, line] : all) places[what].push_back(fmt::format("{}:{}", file, line));
    for (const auto& [what, lines] : places) {
      outcome_.notes.push_back(
          fmt::format("{}: {} is a placeholder in a dry run, so queries on a branch that the job did not "
                      "take were not judged",
                      some_of(lines), what));
    }
  }

  void note_unused() {
    std::set<const Baseline*> baselines;
    for (const Project* project : projects_) {
      const Settings& settings = project->settings;
      if (baselines.insert(project->baseline.get()).second) note_unused(*project->baseline, settings);
      if (!inputs_.cover(settings)) continue;
      const std::string file = display_path(settings.file);
      for (const Waiver& waiver : settings.waivers) {
        if (used_.contains(&waiver) || waiver.rule == kRegressionRule) continue;
        outcome_.notes.push_back(fmt::format("unused waiver in {}: {}", file, waiver.summary));
      }
      for (const JoinPin& pin : settings.all_pins) {
        if (used_.contains(&pin)) continue;
        outcome_.notes.push_back(fmt::format("unused entry of joins in {}: no plan joins {}", file,
                                             pin.tables.empty() ? "anything" : in_words(pin.tables)));
      }
    }
  }

  void note_unused(const Baseline& baseline, const Settings& settings) {
    const std::vector<const BaselineEntry*> unused = baseline.unused();
    if (unused.empty()) return;
    const auto is_spoken_for = spoken_for(outcome_, inputs_, settings);
    std::vector<std::string> entries;
    for (const BaselineEntry* entry : unused) {
      if (is_spoken_for(entry->file)) {
        entries.push_back(entry->rule + " in " + display_path(entry->file));
      }
    }
    if (entries.empty()) return;
    outcome_.notes.push_back(
        fmt::format("unused in the baseline: {}; `planlint baseline` drops what is gone", some_of(entries)));
  }

  const Inputs& inputs_;
  Outcome outcome_;
  std::vector<const Project*> projects_;
  std::set<const void*> used_;  ///< Waivers and pins.
  std::unordered_map<std::string, size_t> occurrences_;
};

}  // namespace

std::function<bool(const std::string&)> spoken_for(const Outcome& outcome, const Inputs& inputs,
                                                   const Settings& settings) {
  std::set<std::string> judged = inputs.job_files;
  for (const FileOutcome& file : outcome.files) {
    if (file.judged) judged.insert(absolute_path(file.job.empty() ? file.path : file.job));
  }
  return [judged = std::move(judged), &inputs, &settings](const std::string& file) {
    if (judged.contains(file)) return true;
    std::error_code ignored;
    if (has_job_extension(file) && std::filesystem::exists(file, ignored)) return false;
    return inputs.cover(file) || (inputs.cover(settings) && is_within(file, folder_of(settings.file)));
  };
}

Outcome conclude(std::vector<JudgedFile> files, const Inputs& inputs, bool report_unused) {
  return Conclusion(inputs).conclude(std::move(files), report_unused);
}

}  // namespace planlint
