#include <fmt/format.h>
#include <fmt/ranges.h>

#include <memory>

#include "base/text.h"
#include "cli/commands.h"

namespace planlint {
namespace {

bool is_positional(const Option& option) { return !option.name.starts_with('-'); }
bool takes_value(const Option& option) { return !std::holds_alternative<bool*>(option.target); }
std::string choice_words(const Option& option) { return fmt::format("{}", fmt::join(option.choices, " ")); }

std::vector<Option> options_of(const Command& command) {
  std::vector<Option> options = command.options;
  options.push_back(colour_option());
  options.push_back({"--help", static_cast<bool*>(nullptr), "Print the help"});
  return options;
}

std::string bash_script(const std::vector<Command>& commands) {
  std::string names;
  std::string cases;
  for (const Command& command : commands) {
    names += command.name + " ";
    std::string flags;
    std::string words;
    for (const Option& option : options_of(command)) {
      if (is_positional(option)) {
        words = choice_words(option);
        continue;
      }
      flags += replace_all(option.name, ",", " ") + " ";
      if (!takes_value(option)) continue;
      cases += fmt::format("    {0}:{1}) words='{2}' ;;\n", command.name,
                           replace_all(option.name, ",", " | " + command.name + ":"), choice_words(option));
    }
    cases += fmt::format("    {}:*) words='{}' flags='{}' ;;\n", command.name, words, flags);
  }
  return fmt::format(R"(_planlint() {{
  local word=${{COMP_WORDS[COMP_CWORD]}} words='' flags=''
  case ${{COMP_WORDS[1]}}:${{COMP_WORDS[COMP_CWORD - 1]}} in
{}  esac
  if ((COMP_CWORD == 1)); then words='{}' flags='--help --version'; fi
  if [[ $word == -* ]]; then words=$flags; fi
  COMPREPLY=($(compgen -W "$words" -- "$word"))
}}
complete -o default -F _planlint planlint
)",
                     cases, names);
}

std::string zsh_words(std::string_view text) {
  return replace_all(replace_all(text, "'", "'\\''"), ":", "\\:");
}

std::string zsh_script(const std::vector<Command>& commands) {
  std::string names;
  std::string cases;
  for (const Command& command : commands) {
    names += fmt::format(" '{}:{}'", command.name, zsh_words(command.summary));
    cases += fmt::format("  {}) _arguments", command.name);
    std::string positional;
    for (const Option& option : options_of(command)) {
      const std::string action = option.choices.empty() ? "_files" : "(" + choice_words(option) + ")";
      if (is_positional(option)) {
        positional = fmt::format(" '*:{}:{}'", option.name, action);
        continue;
      }
      for (const std::string_view name : split(option.name, ",")) {
        cases += fmt::format(" '*{}[{}]{}'", name, zsh_words(option.help),
                             takes_value(option) ? ":" + option.value + ":" + action : "");
      }
    }
    cases += positional + " ;;\n";
  }
  return fmt::format(R"(#compdef planlint
local -a subcommands=({} )
if ((CURRENT == 2)); then
  _describe command subcommands
  return
fi
shift words
((CURRENT--))
case $words[1] in
{}esac
)",
                     names, cases);
}

std::string fish_script(const std::vector<Command>& commands) {
  const auto quoted = [](std::string_view text) { return "'" + replace_all(text, "'", "\\'") + "'"; };
  std::string script;
  for (const Command& command : commands) {
    script += fmt::format("complete -c planlint -n __fish_use_subcommand -f -a {} -d {}\n", command.name,
                          quoted(command.summary));
    for (const Option& option : options_of(command)) {
      if (is_positional(option) && option.choices.empty()) continue;
      script += fmt::format("complete -c planlint -n '__fish_seen_subcommand_from {}'", command.name);
      for (std::string_view name : split(option.name, ",")) {
        if (!is_positional(option))
          script += consume(name, "--") ? fmt::format(" -l {}", name) : fmt::format(" -s {}", name.substr(1));
      }
      if (takes_value(option) && !is_positional(option)) script += " -r";
      if (!option.choices.empty()) script += " -f -a " + quoted(choice_words(option));
      script += " -d " + quoted(option.help) + "\n";
    }
  }
  return script;
}

}  // namespace

Command completions_command(const std::vector<Command>& commands) {
  const auto shell = std::make_shared<std::string>();
  const auto run = [shell, &commands] {
    print(*shell == "bash"  ? bash_script(commands)
          : *shell == "zsh" ? zsh_script(commands)
                            : fish_script(commands));
    return kExitClean;
  };
  return {"completions",
          "Print a completion script for a shell",
          {{"SHELL", shell.get(), "The shell", "", {"bash", "zsh", "fish"}, true}},
          run};
}

}  // namespace planlint
