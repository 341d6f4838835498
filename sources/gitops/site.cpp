#include "sources/gitops/site.hpp"

#include "io/system/system.hpp"
#include "sources/gitops/relevance.hpp"

namespace preflight::gitops {
namespace {

std::string folderOf(const Written& object) {
  return object.file() != nullptr ? object.file()->folder() : "";
}

// Another cluster's folder or overlay has its own release, and what lies with that is not this one's.
bool belongsToAnother(const Site& site, const Written& candidate, const Written& asker) {
  const auto& builds = site.around.builds;
  const auto its = builds.find(candidate.file());
  const auto mine = builds.find(asker.file());
  if (site.build && its != builds.end() && mine != builds.end() && !its->second.contains(*site.build) &&
      std::ranges::any_of(its->second, [&](std::size_t build) { return mine->second.contains(build); }))
    return true;
  const auto folder = folderOf(candidate);
  const auto own = nearness(folder, folderOf(asker));
  return std::ranges::any_of(site.around.everything.named(asker["kind"].str(), rules::nameOf(asker.view())),
                             [&](const Written& rival) { return nearness(folder, folderOf(rival)) > own; });
}

}  // namespace

UserError faultAt(const Written& written, std::string_view cause) {
  const Spot spot = written.spot();
  const auto& trail = written.writer().trail;
  const auto what = trail.empty() || trail.back().key.empty() ? "this" : clip(trail.back().key, 60);
  return UserError{fmt::format("{}{}{} {}", spot.describe(), spot.file != nullptr ? ": " : "", what, cause)};
}

Written dataOf(Repository& repository, const Written& object, const std::string& key) {
  if (object["kind"].str() != "Secret") return object["data"][key];
  if (object.view()["stringData"][key].present()) return object["stringData"][key];
  Written encoded = object["data"][key];
  const auto text =
      encoded.present() && !encoded.str().starts_with("ENC[") ? decodeBase64(encoded.str()) : std::nullopt;
  return text ? Written(repository.keep({*text}).value, encoded.writers()) : encoded;
}

void Directory::add(Written object) {
  const View view = object.view();
  if (view["apiVersion"].str().starts_with("source.toolkit.") && contains(dump(view["spec"]), "gpu-operator"))
    operatorSources_.emplace(rules::nameOf(view));
  objects_[fmt::format("{}/{}", view["kind"].str(), rules::nameOf(view))].push_back(std::move(object));
}

std::span<const Written> Directory::named(std::string_view kind, std::string_view name) const {
  const auto found = objects_.find(fmt::format("{}/{}", kind, name));
  return found != objects_.end() ? std::span(found->second) : std::span<const Written>();
}

const Variables& Site::variables() {
  if (variables_) return *variables_;
  variables_ = findVariables ? findVariables() : Variables();
  for (const auto& [name, variable] : around.given.named) variables_->named.insert_or_assign(name, variable);
  return *variables_;
}

void Site::with(const Variables& more, const std::function<void()>& read) {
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

Expansion Site::text(const Written& scalar) {
  // 25.10 is a version, whatever YAML makes of it.
  const auto* place = scalar.writer().place;
  const auto written = place != nullptr && scalar.view().isNumber() && !place->number.empty() &&
                               scalar.writers().size() == 1 && scalar.writer().trail.back().key.ends_with("ersion")
                           ? place->number
                           : scalar.view().text();
  Expansion result = contains(written, "{") ? expand(written, variables()) : expand(written, {});
  if (result.unknown.empty() && (scalar.conditional() || (scalar.open() && !scalar.present())))
    result.unknown = "{{ template code }}";
  return result;
}

std::string Site::known(const Written& scalar) {
  Expansion result = text(scalar);
  return result.unknown.empty() ? std::move(result.text) : "";
}

std::string Site::spaceOf(const Written& object) {
  return space.empty() ? known(object.at("metadata.namespace")) : space;
}

std::vector<Written> Site::find(const Written& asker, std::string_view kind, const std::string& name,
                                const std::string& inSpace) {
  const auto fits = [&](const Written& object, bool moved) {
    const auto its = moved ? space : std::string(rules::namespaceOf(object.view()));
    return its.empty() || inSpace.empty() || its == inSpace || contains(its, "{");
  };
  std::vector<Written> found;
  for (const auto& object : own.named(kind, name)) {
    if (fits(object, !space.empty())) found.push_back(object);
  }
  std::size_t best = 0;
  for (const auto& object : found.empty() ? around.everything.named(kind, name) : std::span<const Written>()) {
    const auto near = nearness(folderOf(object), folderOf(asker));
    if (near < best || !fits(object, false)) continue;
    if (std::exchange(best, near) < near) found.clear();
    found.push_back(object);
  }
  if (best > 0) {
    std::erase_if(found, [&](const Written& object) { return belongsToAnother(*this, object, asker); });
    // Of several that differ, nothing tells which is meant.
    if (std::ranges::any_of(found, [&](const Written& other) { return other.view() != found.front().view(); }))
      found.clear();
  }
  consulted.insert(consulted.end(), found.begin(), found.end());
  return found;
}

Site::Entry Site::entry(const Written& asker, std::string_view kind, const Written& name, const std::string& key,
                        const std::string& inSpace) {
  const Expansion wanted = text(name);
  if (!wanted.unknown.empty()) return {.whyUnknown = explainPlaceholder(wanted.unknown, name.spot())};
  const auto what = fmt::format("{} {}", kind, clip(wanted.text));
  const auto objects = find(asker, kind, wanted.text, inSpace);
  for (const auto& object : objects) {
    const Written data = dataOf(around.repository, object, key);
    const bool encrypted = data.str().starts_with("ENC[") || contains(data.str(), "\"data\": \"ENC[");
    if (encrypted) return {.whyUnknown = fmt::format("{}{} is encrypted", what, object.spot().at())};
    if (data.present()) return {data};
    if (object["unread"].present())
      return {.whyUnknown = fmt::format("{}{} is made of files that were not read", what, object.spot().at())};
    if (object["behavior"].str() == "replace") break;
  }
  if (!objects.empty())
    return {.whyUnknown = fmt::format("names {}, which has no key {}", what, clip(key)), .lacksKey = true};
  for (const auto& file : around.repository.files()) {
    const auto& source = file.source.text;
    if (!file.fault.empty() && !contains(source, "{{") && contains(source, fmt::format("kind: {}", kind)) &&
        contains(source, fmt::format("name: {}", wanted.text)))
      throw UserError(file.fault);
  }
  return {.whyUnknown = fmt::format("{}{} is not among the files, or not just once", what,
                                    name.file() != nullptr ? ", named" + name.spot().at() + "," : ""),
          .absent = around.everything.named(kind, wanted.text).empty()};
}

void Site::layMap(Install& install, const Written& map) {
  if (const auto whole = map.view().isString() ? text(map) : Expansion(); !whole.unknown.empty())
    return install.values.obscure(explainPlaceholder(whole.unknown, map.spot()));
  if (map.present() && !map.view().isObject()) throw faultAt(map, "is not a map of Helm values");
  install.values.lay(map, variables());
}

void Site::layText(Install& install, const Written& text) {
  if (text.present() && !text.view().isString()) throw faultAt(text, "takes Helm values as one string, after a |");
  if (text.file() != nullptr) around.used.insert(text.file()->path);
  // A generator's element may hold the whole text.
  const auto whole = trim(text.str());
  const Expansion filled = contains(whole, "\n") ? Expansion() : expand(whole, variables());
  const bool handedOn =
      filled.source != nullptr && filled.source->text == filled.text && filled.source->written.present();
  layMap(install, around.repository.parseText(handedOn ? filled.source->written : text));
}

void Site::layEntry(Install& install, const Entry& entry) {
  entry.text.present() ? layText(install, entry.text) : install.values.obscure(entry.whyUnknown);
}

bool Site::layFile(Install& install, const std::string& path, const Written& naming) {
  const File* file = path.empty() ? nullptr : around.repository.open(path, *naming.file());
  if (file == nullptr) return false;
  around.used.insert(path);
  layMap(install, around.repository.documentOf(*file));
  return true;
}

void Site::layNamedFile(Install& install, const Written& name, bool optional) {
  const Expansion path = text(name);
  if (!path.unknown.empty()) {
    install.values.obscure(explainPlaceholder(path.unknown, name.spot()));
  } else if (contains(path.text, "://") || name.file() == nullptr) {
    install.values.obscure(fmt::format("the values file named{} is not fetched", name.spot().at()));
  } else if (!layFile(install, around.repository.beside(name.file(), path.text), name) && !optional) {
    throw faultAt(name, fmt::format("names the values file {}, which is not there", clip(path.text)));
  }
}

void Site::assign(Install& install, const std::string& path, const Written& value, bool asString) {
  if (path.empty()) return install.values.obscure(fmt::format("nothing tells which key is set{}", value.spot().at()));
  const Expansion given = text(value);
  const bool list = given.text.starts_with('{') && given.text.ends_with('}') && given.unknown.empty();
  const bool handedOn =
      given.source != nullptr && given.source->text == given.text && given.source->written.file() != nullptr;
  try {
    const auto escaped = list ? given.text : replaceAll(replaceAll(given.text, "\\,", ","), ",", "\\,");
    install.values.assign(fmt::format("{}={}{}", path, escaped.starts_with('{') && !list ? "\\" : "", escaped),
                          asString, handedOn ? given.source->written.spot() : value.spot());
  } catch (const std::invalid_argument& error) {
    throw faultAt(value, fmt::format("goes to Helm's --set, which {}", error.what()));
  }
  if (!given.unknown.empty()) install.values.leaveOpen(explainPlaceholder(given.unknown, value.spot()), path);
}

}  // namespace preflight::gitops
