#include "rules/chart/chart.hpp"

namespace preflight::rules {

bool isSet(View value) {
  if (value.isString()) return !value.str().empty();
  return value.isBoolean() ? value.flag() : !value.empty() && value.integer() != 0;
}

bool holds(const ValueTest& test, View value) {
  using enum ValueTest::Wants;
  switch (test.wants) {
    case Set:
    case Unset:
      return isSet(value) == (test.wants == Set);
    case True:
    case False:
      return value.isBoolean() && value.flag() == (test.wants == True);
    case NotNull:
    case Null:
      return value.present() == (test.wants == NotNull);
    case Unknown:
      break;
  }
  return false;
}

Chart::Chart(const ChartModel& model, const Version& release) : model_(model) {
  const auto later = std::ranges::upper_bound(model_.releases, release);
  version_ = later == model_.releases.begin() ? *later : *std::prev(later);
}

Json Chart::defaults() const {
  Json values = Json::object();
  for (const auto& row : model_.defaults) {
    if (covers(row)) slotAt(values, row.key) = row.value;
  }
  return values;
}

View Chart::defaultOf(std::string_view key) const {
  for (const auto& row : std::ranges::equal_range(model_.defaults, key, std::less<>(), &ChartDefault::key)) {
    if (covers(row)) return row.value;
  }
  return {};
}

void Chart::forEachKey(const std::function<void(std::string_view)>& visit) const {
  const auto visitRow = [&](const ChartRow& row, std::string_view key) {
    if (!covers(row)) return;
    if (!key.empty()) visit(key);
    for (const auto& test : row.tests) visit(test.key);
  };
  for (const auto& row : model_.objects) visitRow(row, "");
  for (const auto& row : model_.fields) visitRow(row, row.key);
  for (const auto& row : model_.reads) visitRow(row, row.key);
}

bool Chart::readsWhole(std::string_view key) const {
  for (auto part = key; !part.empty(); part = part.substr(0, contains(part, ".") ? part.rfind('.') : 0)) {
    for (const auto& row : std::ranges::equal_range(model_.fields, part, std::less<>(), &ChartField::key)) {
      if (covers(row)) return true;
    }
  }
  return std::ranges::any_of(model_.reads,
                             [&](const auto& row) { return row.whole && isWithinPath(key, row.key) && covers(row); });
}

bool Chart::reads(std::string_view key) const {
  // The keys under one follow it in the sorted rows, so sections are found without a search of them all.
  for (auto row = std::ranges::lower_bound(model_.fields, key, std::less<>(), &ChartField::key);
       row != model_.fields.end() && row->key.starts_with(key); ++row) {
    if (isWithinPath(row->key, key) && covers(*row)) return true;
  }
  bool found = readsWhole(key);
  if (!found) forEachKey([&](std::string_view known) { found = found || isWithinPath(known, key); });
  return found;
}

Strings Chart::keysUnder(std::string_view parent) const {
  std::set<std::string_view> names;
  forEachKey([&](std::string_view key) {
    if (key.size() <= parent.size() || (!parent.empty() && !isWithinPath(key, parent))) return;
    key.remove_prefix(parent.empty() ? 0 : parent.size() + 1);
    names.insert(key.substr(0, key.find('.')));
  });
  return {names.begin(), names.end()};
}

const ChartObject* Chart::objectOf(std::string_view kind) const {
  const auto found =
      std::ranges::find_if(model_.objects, [&](const auto& row) { return row.kind == kind && covers(row); });
  return found != model_.objects.end() ? &*found : nullptr;
}

bool Chart::makes(std::string_view kind, const ValueLookup& values) const {
  const ChartObject* object = objectOf(kind);
  return object != nullptr &&
         std::ranges::all_of(object->tests, [&](const auto& test) { return holds(test, values(test.key)); });
}

std::string Chart::keyOf(std::string_view kind, std::string_view path) const {
  const ChartObject* object = objectOf(kind);
  if (object == nullptr) return {};
  // A section such as spec.driver has no row of its own, but its fields show where it comes from.
  std::string section;
  for (const auto& row : model_.fields) {
    if (row.key.empty() || row.source != object->source || !covers(row)) continue;
    if (isWithinPath(path, row.field)) return row.key + std::string(path.substr(row.field.size()));
    if (!isWithinPath(row.field, path)) continue;
    const auto rest = std::string_view(row.field).substr(path.size());
    if (section.empty() && row.key.ends_with(rest)) section = row.key.substr(0, row.key.size() - rest.size());
  }
  return section;
}

std::optional<Chart::Destination> Chart::fieldOf(std::string_view kind, std::string_view key) const {
  const ChartObject* object = objectOf(kind);
  for (auto part = key; object != nullptr && !part.empty();
       part = part.substr(0, contains(part, ".") ? part.rfind('.') : 0)) {
    for (const auto& row : std::ranges::equal_range(model_.fields, part, std::less<>(), &ChartField::key)) {
      if (row.source == object->source && covers(row))
        return Destination{row.field + std::string(key.substr(part.size())), &row};
    }
  }
  return std::nullopt;
}

bool Chart::makesConfigMapIf(std::string_view key) const {
  return std::ranges::any_of(model_.objects, [&](const ChartObject& made) {
    return made.kind == "ConfigMap" && covers(made) &&
           std::ranges::find(made.tests, key, &ValueTest::key) != made.tests.end();
  });
}

Json Chart::valuesBehind(View object) const {
  Json values = Json::object();
  const ChartObject* made = objectOf(object["kind"].str());
  if (made == nullptr) return values;
  const Json stock = defaults();
  for (const auto& row : model_.fields) {
    if (row.key.empty() || row.source != made->source || !covers(row)) continue;
    Json value = copyOf(object.at(row.field));
    if (row.form == ChartField::Form::Merged && value.is_object()) {
      // The chart's own labels are no value of the user's.
      for (const auto& own : model_.fields) {
        if (own.field == row.field) value.erase(own.entry);
      }
      // Nor are those by which Flux and Argo CD track what they apply.
      std::erase_if(value.get_ref<Json::object_t&>(), [](const auto& label) {
        return matchesAnyGlob(label.first, {"*.toolkit.fluxcd.io/*", "argocd.argoproj.io/*"});
      });
    }
    const bool standsIn = View(row.value).str() == "{version}" && Version::parse(View(value).str()) == version_;
    if (!View(value).empty() && !standsIn && View(value) != View(stock).at(row.key))
      slotAt(values, row.key) = std::move(value);
  }
  return values;
}

}  // namespace preflight::rules
