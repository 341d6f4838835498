#include "sources/gitops/paste.hpp"

#include "sources/manifest/yaml.hpp"

namespace preflight::gitops {
namespace {

struct Share {
  const Target* target = nullptr;
  Json values;
  std::vector<SourceLocation> overrides;
};

void divide(View fix, const std::string& key, const Json::json_pointer& pointer, const Values& values,
            std::vector<Share>& shares, std::vector<Paste>& pastes) {
  for (const auto& [name, member] : fix.entries())
    divide(member, key.empty() ? name : fmt::format("{}.{}", key, name), pointer / name, values, shares, pastes);
  if (fix.isObject() && !fix.empty()) return;
  // Other environments or applications share the template, so a value in place of the variable would reach them too.
  if (const auto variable = values.variableOf(key))
    return pastes.push_back({*variable,
                             {},
                             fmt::format("# {0} comes from the variable here, so change its value to the one below.\n"
                                         "# If other settings use that variable too, give {0} one of its own.\n{1}",
                                         key, manifest::toYaml(copyOf(fix)))});
  const Target* target = values.targetOf(key);
  const auto found = std::ranges::find(shares, target, &Share::target);
  Share& share = found != shares.end() ? *found : shares.emplace_back(Share{target});
  share.values[pointer] = copyOf(fix);
  std::ranges::copy(values.overrides(key), std::back_inserter(share.overrides));
}

std::string nestedFor(const Target& target, const Json& values) {
  std::string text;
  // The least indentation that the next line may have, and whether it starts a list item.
  std::size_t least = 0;
  bool item = false;
  const auto write = [&](std::string_view line, std::size_t indent) {
    text += std::exchange(item, false) ? std::string(indent - 2, ' ') + "- " : std::string(indent, ' ');
    text.append(line).append("\n");
  };
  // What a Secret holds under `data` is a file of its own, encoded.
  const bool encoded = target.location.secret && !target.trail.empty() && target.trail.front().key == "data";
  std::size_t line = 0;
  for (const auto& step : encoded ? std::vector<Step>() : target.trail) {
    if (step.key.empty()) {
      item = true;
      least = std::max<std::size_t>(least, 2);
      continue;
    }
    const bool ownLine = step.position.line > std::exchange(line, step.position.line) && step.position.column > least;
    const std::size_t indent = ownLine ? step.position.column - 1 : least;
    write(fmt::format("{}:{}", trim(manifest::toYaml(step.key)), step.block ? " |" : ""), indent);
    least = indent + 2;
  }
  const std::string yaml = manifest::toYaml(values);
  for (std::size_t start = 0, end = 0; (end = yaml.find('\n', start)) != std::string::npos; start = end + 1)
    write(std::string_view(yaml).substr(start, end - start), encoded ? 0 : std::max(least, target.indent));
  return text;
}

}  // namespace

std::vector<Paste> pastesOf(View fix, const Values& values) {
  std::vector<Share> shares;
  std::vector<Paste> pastes;
  if (!fix.empty()) divide(fix, "", Json::json_pointer(), values, shares, pastes);
  for (auto& [target, part, overrides] : shares) {
    const Json whole = values.prefix().empty() ? part : Json{{values.prefix(), part}};
    pastes.push_back({target != nullptr ? target->location : SourceLocation(), std::move(overrides),
                      target != nullptr ? nestedFor(*target, part) : manifest::toYaml(whole)});
  }
  return pastes;
}

}  // namespace preflight::gitops
