#include "cli/completion.hpp"

#include "cli/help.hpp"
#include "rules/registry/registry.hpp"

namespace preflight::cli {
namespace {

// Each script holds the same table: from the command so far and the word before the cursor, to the words on offer.
// This word among them stands for file names.
constexpr std::string_view kFiles = "@files";

struct Shell {
  std::string_view name;
  // Takes the patterns and the words.
  std::string_view row;
  std::string_view betweenPatterns;
  // Takes the rows.
  std::string_view script;
};

constexpr std::array kShells{
    Shell{"bash", "    {}) echo '{}' ;;\n", " | ", R"script(_gpu_preflight_offer() {{
  case $1 in
{}    *) return 1 ;;
  esac
}}

_gpu_preflight() {{
  local command=gpu-preflight word offer current=${{COMP_WORDS[COMP_CWORD]}} previous=${{COMP_WORDS[COMP_CWORD - 1]}}
  for word in "${{COMP_WORDS[@]:1:COMP_CWORD-1}}"; do
    if _gpu_preflight_offer "$command $word:" >/dev/null; then command+=" $word"; fi
  done
  # bash makes three words of --flag=value.
  if [[ $previous == = ]]; then previous=${{COMP_WORDS[COMP_CWORD - 2]}}; fi
  if [[ $current == = ]]; then current=; fi
  offer=$(_gpu_preflight_offer "$command:$previous" || _gpu_preflight_offer "$command:${{current:0:1}}" ||
    _gpu_preflight_offer "$command:")
  COMPREPLY=()
  if [[ $offer == @files ]]; then
    compopt -o default 2>/dev/null
  else
    while read -r word; do COMPREPLY+=("$word"); done < <(compgen -W "$offer" -- "$current")
  fi
}}

complete -F _gpu_preflight gpu-preflight
)script"},
    Shell{"zsh", "    {}) echo '{}' ;;\n", " | ", R"script(#compdef gpu-preflight

_gpu_preflight_offer() {{
  case $1 in
{}    *) return 1 ;;
  esac
}}

_gpu-preflight() {{
  local command=gpu-preflight word offer previous=$words[CURRENT-1]
  for word in $words[2,CURRENT-1]; do
    if _gpu_preflight_offer "$command ${{word}}:" >/dev/null; then command+=" $word"; fi
  done
  if compset -P 1 '--*='; then previous=${{IPREFIX%=}}; fi
  offer=$(_gpu_preflight_offer "${{command}}:$previous" || _gpu_preflight_offer "${{command}}:$PREFIX[1]" ||
    _gpu_preflight_offer "${{command}}:")
  if [[ $offer == @files ]]; then _files; else compadd -- ${{=offer}}; fi
}}

if [[ $funcstack[1] == _gpu-preflight ]]; then _gpu-preflight; else compdef _gpu-preflight gpu-preflight; fi
)script"},
    Shell{"fish", "        case {}\n            echo '{}'\n", " ", R"script(function __gpu_preflight_offer
    switch $argv[1]
{}        case '*'
            return 1
    end
    return 0
end

function __gpu_preflight
    set -l words (commandline -opc)
    set -l current (commandline -ct)
    set -l previous $words[-1]
    set -l command gpu-preflight
    for word in $words[2..]
        __gpu_preflight_offer "$command $word:" >/dev/null; and set command "$command $word"
    end
    set -l flag (string match -r -- '^--[^=]*=' "$current")
    and set previous (string trim -r -c = -- $flag)
    set -l first (string sub -l 1 -- "$current")
    set -l offer (__gpu_preflight_offer "$command:$previous"; or __gpu_preflight_offer "$command:$first"
        or __gpu_preflight_offer "$command:")
    if test "$offer" = @files
        printf "$flag%s\n" (__fish_complete_path (string replace -r -- '^--[^=]*=' '' "$current"))
    else
        printf "$flag%s\n" (string split -n ' ' -- "$offer")
    end
end

complete -c gpu-preflight -f -a '(__gpu_preflight)'
)script"}};

std::string offerFor(const CLI::Option& option, const CLI::App& app) {
  const auto value = valueOf(option);
  if (isOneOf(value, {"FILE", "DIR", "PATH"})) return std::string(kFiles);
  if (value == "COMMAND") return join(namesUnder(app), " ");
  if (value != "RULE") return contains(value, "|") ? replaceAll(value, "|", " ") : "";
  Strings ids;
  for (const auto& rule : rules::allRules()) ids.push_back(rule.id);
  return join(ids, " ");
}

// The keys are "COMMAND:FLAG" for a flag's value, "COMMAND:-" for the flags, and "COMMAND:" for any other word.
std::map<std::string, Strings> keysByOffer(const CLI::App& app) {
  std::map<std::string, Strings> keys;
  for (const CLI::App* command : commandTree(app)) {
    const auto add = [&](std::string_view after, const std::string& offer) {
      keys[offer].push_back(fmt::format("'{}:{}'", fullNameOf(*command), after));
    };
    std::string words = join(namesUnder(*command), " ");
    Strings longFlags;
    for (const CLI::Option* option : command->get_options()) {
      if (option->get_positional()) words = offerFor(*option, app);
      for (const auto& flag : flagsOf(*option)) {
        if (flag.starts_with("--")) longFlags.push_back(flag);
        if (!valueOf(*option).empty()) add(flag, offerFor(*option, app));
      }
    }
    add("-", join(longFlags, " "));
    add("", words.empty() ? join(longFlags, " ") : words);
  }
  return keys;
}

}  // namespace

std::string completionScript(const CLI::App& app, std::string_view shell) {
  const Shell& chosen = *std::ranges::find(kShells, shell, &Shell::name);
  std::string rows;
  for (const auto& [offer, keys] : keysByOffer(app))
    rows += fmt::format(fmt::runtime(chosen.row), join(keys, chosen.betweenPatterns), offer);
  return fmt::format(fmt::runtime(chosen.script), rows);
}

}  // namespace preflight::cli
