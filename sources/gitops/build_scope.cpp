#include "sources/gitops/build_scope.hpp"

#include "io/system/system.hpp"
#include "sources/gitops/relevance.hpp"

namespace preflight::gitops {
namespace {

std::string folderOf(const SourcedValue& object) {
  return object.file() != nullptr ? object.file()->folder() : "";
}

// Another cluster's folder or overlay has its own release, and what lies with that is not this one's.
bool belongsToAnother(const BuildScope& scope, const SourcedValue& candidate, const SourcedValue& asker) {
  const auto& builds = scope.repo.builds;
  const auto its = builds.find(candidate.file());
  const auto mine = builds.find(asker.file());
  if (scope.build && its != builds.end() && mine != builds.end() && !its->second.contains(*scope.build) &&
      std::ranges::any_of(its->second, [&](std::size_t build) { return mine->second.contains(build); }))
    return true;
  const auto folder = folderOf(candidate);
  const auto own = nearness(folder, folderOf(asker));
  return std::ranges::any_of(scope.repo.everything.named(asker["kind"].str(), rules::nameOf(asker.view())),
                             [&](const SourcedValue& rival) { return nearness(folder, folderOf(rival)) > own; });
}

}  // namespace

UserError faultAt(const SourcedValue& written, std::string_view cause) {
  const SourceLocation location = written.location();
  const auto& trail = written.writer().trail;
  const auto what = trail.empty() || trail.back().key.empty() ? "this" : clip(trail.back().key, 60);
  const auto text = fmt::format("{} {}", what, cause);
  return location.file != nullptr ? UserError(location.file->source.name, location.line(), text) : UserError(text);
}

SourcedValue dataOf(Repository& repository, const SourcedValue& object, const std::string& key) {
  if (object["kind"].str() != "Secret") return object["data"][key];
  if (object.view()["stringData"][key].present()) return object["stringData"][key].asSecret();
  SourcedValue encoded = object["data"][key].asSecret();
  const auto text =
      encoded.present() && !encoded.str().starts_with("ENC[") ? decodeBase64(encoded.str()) : std::nullopt;
  return text ? SourcedValue(repository.keep({*text}).value, encoded.writers()) : encoded;
}

void Directory::add(SourcedValue object) {
  const View view = object.view();
  if (view["apiVersion"].str().starts_with("source.toolkit.") && mentionsChart(dump(view["spec"])))
    operatorSources_.emplace(rules::nameOf(view));
  objects_[fmt::format("{}/{}", view["kind"].str(), rules::nameOf(view))].push_back(std::move(object));
}

std::span<const SourcedValue> Directory::named(std::string_view kind, std::string_view name) const {
  const auto found = objects_.find(fmt::format("{}/{}", kind, name));
  return found != objects_.end() ? std::span(found->second) : std::span<const SourcedValue>();
}

const Variables& BuildScope::variables() {
  if (variables_) return *variables_;
  variables_ = findVariables ? findVariables() : Variables();
  for (const auto& [name, variable] : repo.given.named) variables_->named.insert_or_assign(name, variable);
  return *variables_;
}

void BuildScope::with(const Variables& more, const std::function<void()>& read) {
  Variables before = variables();
  for (const auto& [name, variable] : more.named) variables_->named.insert_or_assign(name, variable);
  try {
    read();
  } catch (const UserError&) {
    variables_ = std::move(before);
    throw;
  }
  variables_ = std::move(before);
}

Expansion BuildScope::text(const SourcedValue& scalar) {
  // 25.10 is a version, whatever YAML makes of it.
  const auto* place = scalar.writer().place;
  const auto written = place != nullptr && scalar.view().isNumber() && !place->number.empty() &&
                               scalar.writers().size() == 1 && !scalar.writer().trail.empty() &&
                               lowercase(scalar.writer().trail.back().key).ends_with("version")
                           ? place->number
                           : scalar.view().text();
  Expansion result = contains(written, "{") ? expand(written, variables()) : expand(written, {});
  if (result.unknown.empty() && (scalar.conditional() || (scalar.open() && !scalar.present())))
    result.unknown = "{{ template code }}";
  return result;
}

std::string BuildScope::known(const SourcedValue& scalar) {
  Expansion result = text(scalar);
  return result.unknown.empty() ? std::move(result.text) : "";
}

std::string BuildScope::resolvedNamespace(const SourcedValue& object) {
  return ns.empty() ? known(object.at("metadata.namespace")) : ns;
}

std::vector<SourcedValue> BuildScope::find(const SourcedValue& asker, std::string_view kind, const std::string& name,
                                           const std::string& inNamespace) {
  const auto fits = [&](const SourcedValue& object, bool moved) {
    const auto its = moved ? ns : std::string(rules::namespaceOf(object.view()));
    return its.empty() || inNamespace.empty() || its == inNamespace || contains(its, "{");
  };
  std::vector<SourcedValue> found;
  for (const auto& object : own.named(kind, name)) {
    if (fits(object, !ns.empty())) found.push_back(object);
  }
  std::size_t best = 0;
  for (const auto& object : found.empty() ? repo.everything.named(kind, name) : std::span<const SourcedValue>()) {
    const auto near = nearness(folderOf(object), folderOf(asker));
    if (near < best || !fits(object, false)) continue;
    if (std::exchange(best, near) < near) found.clear();
    found.push_back(object);
  }
  if (best > 0) {
    std::erase_if(found, [&](const SourcedValue& object) { return belongsToAnother(*this, object, asker); });
    // Of several that differ, nothing tells which is meant.
    if (std::ranges::any_of(found, [&](const SourcedValue& other) { return other.view() != found.front().view(); }))
      found.clear();
  }
  consulted.insert(consulted.end(), found.begin(), found.end());
  return found;
}

BuildScope::DataEntry BuildScope::entry(const SourcedValue& asker, std::string_view kind, const SourcedValue& name,
                                        const std::string& key, const std::string& inNamespace) {
  const Expansion wanted = text(name);
  if (!wanted.unknown.empty()) return {.whyUnknown = explainPlaceholder(wanted.unknown, name.location())};
  const auto what = fmt::format("{} {}", kind, clip(wanted.text));
  const auto objects = find(asker, kind, wanted.text, inNamespace);
  for (const auto& object : objects) {
    // The files of a Secret are often kept out of git.
    if (object["unread"].present() && kind != "Secret")
      throw faultAt(object, fmt::format("makes {} of {}, which is not there, or is not text", what,
                                        clip(object["unread"].str())));
  }
  for (const auto& object : objects) {
    const SourcedValue data = dataOf(repo.repository, object, key);
    const bool encrypted = data.str().starts_with("ENC[") || contains(data.str(), "\"data\": \"ENC[");
    if (encrypted) return {.whyUnknown = fmt::format("{}{} is encrypted", what, object.location().at())};
    if (data.present()) return {data};
    if (object["unread"].present())
      return {.whyUnknown = fmt::format("{}{} is made of files that were not read", what, object.location().at())};
    if (object["behavior"].str() == "replace") break;
  }
  if (!objects.empty())
    return {.whyUnknown = fmt::format("names {}, which has no key {}", what, clip(key)), .lacksKey = true};
  for (const auto& file : repo.repository.files()) {
    const auto& source = file.source.text;
    if (file.fault && !contains(source, "{{") && contains(source, fmt::format("kind: {}", kind)) &&
        contains(source, fmt::format("name: {}", wanted.text)))
      throw UserError(*file.fault);
  }
  return {.whyUnknown = fmt::format("{}{} is not among the files, or not just once", what,
                                    name.file() != nullptr ? ", named" + name.location().at() + "," : ""),
          .absent = repo.everything.named(kind, wanted.text).empty()};
}

void BuildScope::mergeMap(FoundInstall& install, const SourcedValue& map) {
  if (const auto whole = map.view().isString() ? text(map) : Expansion(); !whole.unknown.empty())
    return install.values.markUnknown(explainPlaceholder(whole.unknown, map.location()));
  if (map.present() && !map.view().isObject()) throw faultAt(map, "is not a map of Helm values");
  install.values.merge(map, variables());
}

void BuildScope::mergeText(FoundInstall& install, const SourcedValue& text) {
  if (text.present() && !text.view().isString()) throw faultAt(text, "takes Helm values as one string, after a |");
  if (text.file() != nullptr) repo.used.insert(text.file()->path);
  // A generator's element may hold the whole text.
  const auto whole = trim(text.str());
  const Expansion filled = contains(whole, "\n") ? Expansion() : expand(whole, variables());
  const bool handedOn =
      filled.source != nullptr && filled.source->text == filled.text && filled.source->written.present();
  mergeMap(install, repo.repository.parseText(handedOn ? filled.source->written : text));
}

void BuildScope::mergeEntry(FoundInstall& install, const DataEntry& entry) {
  entry.text.present() ? mergeText(install, entry.text) : install.values.markUnknown(entry.whyUnknown);
}

bool BuildScope::mergeFile(FoundInstall& install, const std::string& path, const SourcedValue& naming) {
  const File* file = path.empty() ? nullptr : repo.repository.open(path, *naming.file());
  if (file == nullptr) return false;
  repo.used.insert(path);
  const SourcedValue values = repo.repository.documentOf(*file);
  mergeMap(install, naming.location().secret ? values.asSecret() : values);
  return true;
}

void BuildScope::mergeNamedFile(FoundInstall& install, const SourcedValue& name, bool optional) {
  const Expansion path = text(name);
  if (!path.unknown.empty()) {
    install.values.markUnknown(explainPlaceholder(path.unknown, name.location()));
  } else if (contains(path.text, "://") || name.file() == nullptr) {
    install.values.markUnknown(fmt::format("the values file named{} is not fetched", name.location().at()));
  } else if (!mergeFile(install, repo.repository.beside(name.file(), path.text), name)) {
    if (!optional)
      throw MissingFileError(
          faultAt(name, fmt::format("names the values file {}, which is not there", clip(path.text))));
    addOnce(install.remarks, fmt::format("the optional values file {} is not there", clip(path.text)));
  }
}

void BuildScope::assign(FoundInstall& install, const std::string& path, const SourcedValue& value, bool asString) {
  if (path.empty())
    return install.values.markUnknown(fmt::format("the files do not say which key is set{}", value.location().at()));
  const Expansion given = text(value);
  const bool list = given.text.starts_with('{') && given.text.ends_with('}') && given.unknown.empty();
  const bool handedOn =
      given.source != nullptr && given.source->text == given.text && given.source->written.file() != nullptr;
  try {
    const auto escaped = list ? given.text : replaceAll(replaceAll(given.text, "\\,", ","), ",", "\\,");
    install.values.assign(fmt::format("{}={}{}", path, escaped.starts_with('{') && !list ? "\\" : "", escaped),
                          asString, handedOn ? given.source->written.location() : value.location());
  } catch (const std::invalid_argument& error) {
    throw faultAt(value, fmt::format("goes to Helm's --set, which {}", error.what()));
  }
  if (!given.unknown.empty()) install.values.markPlaceholder(explainPlaceholder(given.unknown, value.location()), path);
}

}  // namespace preflight::gitops
