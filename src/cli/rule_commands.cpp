#include <fmt/format.h>

#include <memory>

#include "base/text.h"
#include "base/units.h"
#include "cli/commands.h"
#include "rules/rule.h"

namespace planlint {
namespace {

int list_rules() {
  std::string text;
  for (const Rule& rule : all_rules())
    text += fmt::format("{:<22}{:<9}{}\n", rule.id, name_of(rule.severity), rule.summary);
  print(text);
  return kExitClean;
}

int explain_rule(const Rule& rule) {
  std::string text = fmt::format("{}: {}\n\n{}\n", rule.id, rule.summary, trim(rule.page));
  if (!rule.thresholds.empty())
    text += fmt::format(
        "\n## Thresholds\n\nIn planlint.yaml, with their defaults:\n\n    rules:\n      {}:\n", rule.id);
  for (const auto& [name, value] : rule.thresholds) {
    text += fmt::format(
        "        {}: {}\n", name,
        name.ends_with("bytes") ? format_bytes(value) : replace_all(fmt::format("{:g}", value), "e+", "e"));
  }
  print(text);
  return kExitClean;
}

}  // namespace

Command rules_command() { return {"rules", "List the rules", {}, list_rules}; }

Command explain_command() {
  const auto id = std::make_shared<std::string>();
  Option option{.name = "RULE", .target = id.get(), .help = "Its id", .required = true};
  for (const Rule& rule : all_rules()) option.choices.push_back(rule.id);
  return {"explain", "Say what a rule finds, why it matters and how to fix it", {option}, [id] {
            return explain_rule(*find_rule(*id));
          }};
}

}  // namespace planlint
