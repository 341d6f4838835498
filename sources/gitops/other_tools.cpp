#include "sources/gitops/other_tools.hpp"

#include <filesystem>
#include <fstream>
#include <sstream>

#include "rules/base/version.hpp"
#include "sources/gitops/relevance.hpp"

namespace preflight::gitops {
namespace {

constexpr auto kProgramEndings = std::to_array<std::string_view>(
    {".tf", ".tofu", ".hcl", ".sh",  ".bash",    ".zsh",       ".ps1", ".mk", ".just",  ".py",  ".ts",   ".js",
     ".go", ".cs",   ".k",   ".cue", ".jsonnet", ".libsonnet", ".nix", ".j2", ".jinja", ".tpl", ".tmpl", ".tftpl"});
constexpr auto kChartKeys =
    std::to_array<std::string_view>({"chart", "chart_name", "chart_ref", "chartname", "helm_chart"});
constexpr auto kOperatorSwitches =
    std::to_array<std::string_view>({"enable_gpu_operator", "enable_nvidia_gpu_operator"});
// Two words that follow each other, and show that a Terraform block or an Ansible task installs nothing.
constexpr auto kIdlePairs = std::to_array<std::pair<std::string_view, std::string_view>>(
    {{"count", "0"}, {"when", "false"}, {"when", "no"}, {"state", "absent"}, {"release_state", "absent"}});
constexpr auto kPrinters =
    std::to_array<std::string_view>({"echo", "@echo", "printf", "@printf", "print", "console.log", "write-host", "log",
                                     "info", "warn", "die", "msg", "description"});

// A line with those that continue it, less comments, in lower case.
struct Statement {
  std::size_t line = 0;
  std::size_t indent = 0;
  std::string text;
  Strings words;
};
using Statements = std::vector<Statement>;

Strings wordsIn(std::string_view text) {
  std::string plain(text);
  std::ranges::replace_if(
      plain,
      [](char c) {
        return !isAlphanumeric(c) && !contains("_-./:@", {&c, 1});
      },
      ' ');
  Strings words;
  for (auto word : split(plain, ' ')) {
    if (word.ends_with(':')) word.remove_suffix(1);
    if (!word.empty() && word != "-") words.emplace_back(word);
  }
  return words;
}

// Takes the comments and the printed here-documents out of a file's lines, one after another.
class CodeFilter {
 public:
  std::string_view codeOf(std::string_view line) {
    if (!closer_.empty()) {
      if (closer_ == "*/" ? contains(line, closer_) : trim(line) == closer_) closer_.clear();
      return {};
    }
    const auto start = trim(line);
    if (start.starts_with("/*") && !contains(start, "*/")) closer_ = "*/";
    if (start.starts_with('#') || start.starts_with("//") || start.starts_with("/*")) return {};
    line = line.substr(0, std::min(line.find(" #"), line.find(" // ")));
    // What goes into a pipe or a file may well be run.
    const bool printed =
        start.starts_with("cat ") && !contains(line, "|") && (!contains(line, ">") || contains(line, ">&2"));
    if (const auto here = line.find("<<"); printed && here != std::string_view::npos) {
      const Strings words = wordsIn(line.substr(std::min(line.find_first_not_of("<-", here), line.size())));
      if (!words.empty()) closer_ = words.front();
    }
    return line;
  }

 private:
  std::string closer_;
};

Statements statementsOf(const File& file) {
  const std::string text = file.source.text;
  Statements statements;
  CodeFilter filter;
  bool continues = false;
  std::istringstream lines(text);
  std::size_t number = 0;
  for (std::string line; std::getline(lines, line);) {
    ++number;
    const auto code = filter.codeOf(line);
    if (trim(code).empty()) continue;
    if (!continues) statements.push_back({number, code.find_first_not_of(" \t")});
    statements.back().text.append(statements.back().text.empty() ? "" : " ").append(lowercase(trim(code)));
    continues = trim(code).ends_with('\\') || trim(code).ends_with(" `");
  }
  for (auto& statement : statements) statement.words = wordsIn(statement.text);
  return statements;
}

bool anyPair(const Strings& words, const std::function<bool(std::string_view, std::string_view)>& holds) {
  return std::ranges::adjacent_find(words, holds) != words.end();
}

// The words from the first program of this sort on, unless they are only printed.
Strings commandAmong(std::string text, const std::function<bool(std::string_view)>& isProgram) {
  // Outside quotes, these end a command.
  char quote = 0;
  for (char& c : text) {
    if (c == '"' || c == '\'') quote = quote == 0 ? c : (quote == c ? '\0' : quote);
    if (quote == 0 && contains(";&|", {&c, 1})) c = '\n';
  }
  Strings words;
  for (const auto command : split(text, '\n')) {
    const Strings own = wordsIn(command);
    const auto program = std::ranges::find_if(own, isProgram);
    if (std::none_of(own.begin(), program, [](const auto& word) { return has(kPrinters, word); }) &&
        (has(own, "install") || has(own, "upgrade")))
      words.insert(words.end(), program, own.end());
  }
  return words;
}

bool isHelmInstall(std::span<const Statement> statements, bool yaml) {
  const auto isHelm = [](std::string_view word) {
    return isOneOf(word.substr(word.find_last_of("/.@") + 1), {"helm", "helm3", "helm_bin"});
  };
  Strings words = commandAmong(statements.front().text, isHelm);
  if (words.empty()) return false;
  // A folded string of YAML continues a command without a backslash.
  for (const auto& next : yaml ? statements.subspan(1) : statements.first(0)) {
    if (next.indent < statements.front().indent || contains(next.text, ": ") || std::ranges::any_of(next.words, isHelm))
      break;
    words.insert(words.end(), next.words.begin(), next.words.end());
  }
  const auto verb = std::ranges::find_if(words, [](const auto& word) {
    return isOneOf(word,
                   {"install", "upgrade", "diff", "template", "uninstall", "repo", "pull", "list", "show", "search"});
  });
  if (verb == words.end() || !isOneOf(*verb, {"install", "upgrade"}) || has(words, "--dry-run")) return false;
  return anyPair(words, [&](std::string_view before, std::string_view word) {
    const bool isChart = contains(word, "/") || word.ends_with(".tgz") || has(words, "--repo");
    return isChart && namesChart(word) && !isOneOf(before, {"-f", "--values", "-n", "--namespace"});
  });
}

// The Terraform block, or else the Ansible task or other list item, that a statement stands in.
std::span<const Statement> blockAround(const Statements& statements, std::size_t index, bool terraform) {
  const auto opens = [&](const Statement& other) {
    return other.indent == 0 ||
           (!terraform && other.text.starts_with("- ") && other.indent <= statements[index].indent);
  };
  std::size_t first = index;
  while (first > 0 && !opens(statements[first])) --first;
  std::size_t end = index + 1;
  while (end < statements.size() && statements[end].indent > statements[first].indent) ++end;
  return std::span(statements).subspan(first, end - first);
}

bool installsNothing(std::span<const Statement> block, bool terraform) {
  const Strings& header = block.front().words;
  if (terraform && !header.empty() && isOneOf(header.front(), {"data", "variable", "output"})) return true;
  return std::ranges::any_of(block, [](const Statement& statement) {
    if (statement.words.size() == 1)
      return statement.words.front().ends_with("helm_template") || statement.words.front().ends_with("helm_pull");
    return statement.words.size() == 2 &&
           has(kIdlePairs, std::pair<std::string_view, std::string_view>(statement.words[0], statement.words[1]));
  });
}

// Empty if the statement is no sign of an install.
std::string_view signOf(std::span<const Statement> statements, bool yaml, bool hasObjects) {
  if (isHelmInstall(statements, yaml)) return "this helm command";
  const Statement& statement = statements.front();
  // Among Kubernetes objects, `chart` is a label.
  if (hasObjects || statement.words.empty() || has(kPrinters, statement.words.front())) return {};
  if (contains(statement.text, "gpuoperatoraddon(")) return "this add-on";
  Strings words = statement.words;
  // Go wraps a string in a call.
  std::erase(words, "pulumi.string");
  const bool names = anyPair(words, [](std::string_view key, std::string_view value) {
    return (has(kChartKeys, key) && namesChart(value)) || (has(kOperatorSwitches, key) && value == "true");
  });
  return names ? "this setting" : "";
}

std::string versionIn(std::span<const Statement> statements) {
  for (const auto& statement : statements) {
    const auto found = std::ranges::adjacent_find(statement.words, [](std::string_view key, std::string_view value) {
      return isOneOf(key, {"version", "--version", "chart_version"}) && Version::parse(value).count == 3;
    });
    if (found != statement.words.end()) return "v" + Version::parse(*std::next(found)).str();
  }
  return {};
}

}  // namespace

bool isProgramName(std::string_view name) {
  return isOneOf(lowercase(name), {"makefile", "justfile", "tiltfile", "jenkinsfile"}) ||
         std::ranges::any_of(kProgramEndings, [&](std::string_view ending) { return name.ends_with(ending); });
}

bool isThirdPartyCode(std::string_view path) {
  return std::ranges::any_of(split(path, '/'), [](auto name) {
    return isOneOf(name, {"node_modules", "site-packages", "vendor"});
  });
}

std::string asciiTextOf(const File& file) {
  std::ostringstream bytes;
  bytes << std::ifstream(file.path, std::ios::binary).rdbuf();
  std::string text = std::move(bytes).str();
  std::erase_if(text, [](char c) { return c == '\0' || static_cast<unsigned char>(c) > 127; });
  return text;
}

bool mentionsOperator(std::string_view text) {
  return mentionsChart(text) || contains(text, "gpu_operator") || contains(text, "GpuOperator");
}

std::vector<InstallSign> installSignsIn(const File& file) {
  const Statements statements = statementsOf(file);
  const bool terraform = file.path.ends_with(".tf") || file.path.ends_with(".tofu");
  const bool yaml = !isProgramName(file.baseName());
  const bool hasObjects = yaml && contains(file.source.text, "apiVersion") && !contains(file.source.text, "chart_ref");
  std::vector<InstallSign> signs;
  for (std::size_t index = 0; index < statements.size(); ++index) {
    const auto rest = std::span(statements).subspan(index);
    const auto what = signOf(rest, yaml, hasObjects);
    if (what.empty()) continue;
    const auto block = terraform || yaml ? blockAround(statements, index, terraform) : rest.first(1);
    if (!installsNothing(block, terraform)) signs.push_back({statements[index].line, what, versionIn(block)});
  }
  return signs;
}

Concern concernOf(const File& file) {
  const Strings words = wordsOf(file);
  const auto hasKind = [&](std::initializer_list<std::string_view> kinds) {
    return anyPair(
        words, [&](std::string_view key, std::string_view value) { return key == "kind" && isOneOf(value, kinds); });
  };
  const auto ofNvidia = [](const std::string& word) { return word.starts_with("nvidia.com/v1"); };
  if (hasKind({"ClusterPolicy", "NVIDIADriver", "GPUCluster"}) && std::ranges::any_of(words, ofNvidia))
    return Concern::Policy;

  const bool listsCharts = file.baseName() == "Chart.yaml" || has(words, "helmCharts");
  const bool release = listsCharts || file.baseName() == "fleet.yaml" || has(words, "releases") ||
                       hasKind({"HelmRelease", "OCIRepository", "HelmChart", "HelmChartConfig", "Application",
                                "ApplicationSet", "Bundle", "HelmOp"});
  for (std::size_t index = 2; release && index < words.size(); ++index) {
    const std::string& key = words[index - 1];
    const bool ownName =
        key == "name" &&
        (listsCharts || isOneOf(words[index - 2], {"metadata", "chartRef", "OCIRepository", "HelmChart"}));
    if ((ownName || isOneOf(key, {"chart", "url", "repo", "repoURL", "releaseName"})) && namesChart(words[index]))
      return Concern::Install;
  }
  return Concern::None;
}

Strings wordsOf(const File& file) {
  std::istringstream lines(file.source.text.empty() ? asciiTextOf(file) : file.source.text);
  Strings words;
  CodeFilter filter;
  for (std::string line; std::getline(lines, line);)
    std::ranges::move(wordsIn(filter.codeOf(line)), std::back_inserter(words));
  return words;
}

}  // namespace preflight::gitops
