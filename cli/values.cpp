#include "cli/values.hpp"

#include "sources/gitops/unit.hpp"

namespace preflight::cli {

bool givesValues(const Arguments& arguments) {
  return !arguments.valuesFiles.empty() || !arguments.setValues.empty() || !arguments.setStrings.empty();
}

UserValues::UserValues(const Arguments& arguments, gitops::Repository& repository) : arguments_(arguments) {
  for (const auto& path : arguments.valuesFiles) {
    const gitops::File& file = files_.emplace_back(gitops::File{manifest::Source::read(path)});
    // Helm takes no template here.
    const auto& tree = repository.keep(manifest::readSingleDocument(file.source, printNote));
    const View values = tree.value;
    if ((values.present() && !values.isObject()) || values["apiVersion"].present())
      throw UserError(file.source.name, tree.place.position.line, "is not a map of Helm values");
    maps_.push_back(contains(file.source.text, "${") ? repository.documentOf(file) : gitops::SourcedValue(file, tree));
  }
}

void UserValues::mergeInto(gitops::Values& values) const {
  gitops::Variables variables = givenVariables(arguments_);
  variables.plainValues = true;
  for (const auto& map : maps_) values.merge(map, variables);
  for (const bool asStrings : {false, true}) {
    for (const auto& argument : asStrings ? arguments_.setStrings : arguments_.setValues) {
      try {
        values.assign(argument, asStrings, {});
      } catch (const std::invalid_argument& error) {
        throw UserError(fmt::format("{} {}", asStrings ? "--set-string" : "--set", error.what()));
      }
    }
  }
}

std::vector<rules::ObjectName> UserValues::names() const {
  std::vector<rules::ObjectName> names;
  names.reserve(files_.size() + 1);
  for (const auto& file : files_) names.push_back({.kind = "Values", .name = clip(file.source.name, 253)});
  if (!arguments_.setValues.empty() || !arguments_.setStrings.empty())
    names.push_back({.kind = "Values", .name = "--set"});
  return names;
}

gitops::Variables givenVariables(const Arguments& arguments) {
  gitops::Variables variables;
  for (const auto& pair : arguments.variables) {
    const auto sign = pair.find('=');
    if (sign == 0 || sign == std::string::npos) throw UserError("--var takes NAME=VALUE");
    variables.named[pair.substr(0, sign)] = {pair.substr(sign + 1)};
  }
  return variables;
}

rules::Chart chartFor(const rules::Release& release) {
  if (!release.known)
    throw UserError("values without manifests need the chart's version: add --operator-version, such as v" +
                    release.version.str());
  return {*release.catalog, gitops::modelledRelease({.version = {release.version}}, *release.catalog)};
}

}  // namespace preflight::cli
