#include "webhook/cli/values.hpp"

#include "rules/chart/user_values.hpp"
#include "webhook/system/error.hpp"

namespace preflight::cli {
namespace {

void collectNumbers(const manifest::Place& place, const std::string& path, Json& numbers) {
  numbers.erase(path);
  if (!place.number.empty()) numbers[path] = place.number;
  for (const auto& part : place.parts) {
    if (!part.key.empty())
      collectNumbers(part, path.empty() ? part.key : fmt::format("{}.{}", path, part.key), numbers);
  }
}

// Gives values that came from no file the same outline that a file has, without lines.
manifest::Place outlineOf(View value, std::string key) {
  manifest::Place place{.key = std::move(key)};
  for (const auto& [name, member] : value.entries()) place.parts.push_back(outlineOf(member, name));
  for (const View item : value.items()) place.parts.push_back(outlineOf(item, ""));
  return place;
}

}  // namespace

UserValues::UserValues(const Arguments& arguments) {
  for (const auto& path : arguments.valuesFiles) {
    Layer& layer = layers_.emplace_back(Layer{.source = manifest::Source::read(path)});
    layer.tree = manifest::readSingleDocument(layer.source, printNote);
    const View values = layer.tree.value;
    if ((values.present() && !values.isObject()) || values["apiVersion"].present()) {
      throw UserError(layer.source.name, layer.tree.place.position.line, "is not a map of Helm values");
    }
    rules::mergeValues(merged_, values);
  }
  Json flags;
  for (const bool asStrings : {false, true}) {
    for (const auto& argument : asStrings ? arguments.setStrings : arguments.setValues) {
      try {
        for (Json* values : {&merged_, &flags}) rules::applySetFlag(*values, argument, asStrings);
      } catch (const std::invalid_argument& error) {
        throw UserError(fmt::format("{} {}", asStrings ? "--set-string" : "--set", error.what()));
      }
    }
  }
  if (!flags.is_null()) layers_.push_back({{.name = "--set"}, {flags, outlineOf(flags, "")}});
}

Json UserValues::asSubject(bool modelled) const {
  Json numbers = Json::object();
  for (const auto& layer : layers_) collectNumbers(layer.tree.place, "", numbers);
  return {{"kind", "Values"}, {"values", merged_}, {"numbersAsWritten", std::move(numbers)}, {"modelled", modelled}};
}

std::vector<rules::ObjectName> UserValues::names() const {
  std::vector<rules::ObjectName> names;
  names.reserve(layers_.size());
  for (const auto& layer : layers_) names.push_back({.kind = "Values", .name = clip(layer.source.name, 253)});
  return names;
}

std::pair<rules::ObjectName, report::Location> UserValues::originOf(std::string_view key) const {
  // A default's fix belongs in a file, so the flags count only for what they do set.
  const auto said = [&](const Layer& layer) {
    const auto [place, length] = layer.tree.place.nearest(key);
    return !layer.source.text.empty() || length == key.size() ? length + 1 : 0;
  };
  const auto closest = std::max_element(layers_.rbegin(), layers_.rend(),
                                        [&](const Layer& a, const Layer& b) { return said(a) < said(b); });
  const bool isFile = closest->tree.place.position.line > 0;
  return {{.kind = "Values", .name = clip(closest->source.name, 253)},
          isFile ? locate(closest->source, closest->tree, key) : report::Location()};
}

rules::Chart chartFor(const rules::Release& release) {
  if (!release.known)
    throw UserError("values without manifests need the chart's version: add --operator-version, such as v" +
                    release.version.str());
  const rules::Chart chart(*release.catalog, release.version);
  if (chart.version() > release.version) {
    throw UserError(fmt::format(
        "the chart is built in only from v{}; for an older one, pipe helm template into gpu-preflight check -",
        chart.version().str()));
  }
  return chart;
}

}  // namespace preflight::cli
