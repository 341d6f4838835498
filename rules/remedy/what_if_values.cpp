// How a what-if's documents follow a change of Helm values.
#include "rules/chart/render.hpp"
#include "rules/chart/user_values.hpp"
#include "rules/remedy/what_if.hpp"

namespace preflight::rules {
namespace {

constexpr std::array kChartSubjects{Subject::ClusterPolicy, Subject::NvidiaDriver, Subject::GpuCluster};

// A field that holds one chart's default is taken not to be the user's, and so moves on with the chart.
void followDefaults(const Chart& from, const Chart& to, Json& object) {
  const ChartObject* made = from.objectOf(View(object)["kind"].str());
  for (const auto& row : from.model().fields) {
    if (made == nullptr || row.source != made->source || row.key.empty() || !from.covers(row)) continue;
    const View now = View(object).at(row.field);
    if (now.present() && now == from.defaultOf(row.key)) {
      slotAt(object, row.field) = copyOf(to.defaultOf(row.key));
    } else if (View(row.value).str() == "{version}" && Version::parse(now.str()) == from.version()) {
      slotAt(object, row.field) = "v" + to.version().str();
    }
  }
}

}  // namespace

bool WhatIf::followsModel(const Chart& from, const Chart& to) const {
  if (givenValues()["modelled"].flag()) return true;
  const auto policy = find(Subject::ClusterPolicy);
  if (!policy || !givenValues().present() || from.version() == to.version()) return false;
  // Values that account for the whole policy tell better than the policy what another release would make.
  const auto [known, isNew] = memory_->valuesMakePolicy.try_emplace(from.version());
  if (isNew) {
    const auto made =
        render(from, givenValues()["values"], cluster_.installNamespace(), original_->configuration.parseYaml);
    known->second = std::ranges::any_of(made.objects,
                                        [&](View object) { return object["spec"] == (*this)[*policy].object["spec"]; });
  }
  return known->second;
}

bool WhatIf::assign(const Chart& from, const Chart& to, const Assignments& assignments, bool byModel) {
  if (const auto index = find(Subject::HelmValues)) {
    Json given = copyOf((*this)[*index].object);
    for (const auto& [key, value] : assignments) {
      slotAt(given["values"], key) = value;
      if (given["numbersAsWritten"].is_object()) given["numbersAsWritten"].erase(key);
    }
    replace(*index, std::move(given));
  }
  if (!byModel) return patchChartObjects(from, to, assignments);
  renderAgain(to);
  return true;
}

void WhatIf::renderAgain(const Chart& chart) {
  auto rendering =
      render(chart, givenValues()["values"], cluster_.installNamespace(), original_->configuration.parseYaml);
  // Where this is false, the rule on values says why.
  const std::size_t values = *find(Subject::HelmValues);
  Json given = copyOf((*this)[values].object);
  given["rendered"] = rendering.refusals.empty();
  replace(values, std::move(given));
  if (!rendering.refusals.empty()) return;
  std::map<Subject, Json> made;
  for (std::size_t index = 0; index < rendering.objects.size(); ++index) {
    Json& object = rendering.objects[index];
    if (kindOf(object) == Kind::ConfigMap) {
      cluster_.suppose(Kind::ConfigMap, keep(std::move(object)));
    } else if (rendering.origins[index].empty()) {
      const Subject subject = subjectOf(object);
      made[subject] = std::move(object);
    }
  }
  if (unrendered() && made[Subject::ClusterPolicy].is_null())
    cluster_.supposeGone(Kind::ClusterPolicy, nameOf(cluster_.activePolicy()));
  for (const auto subject : kChartSubjects) {
    if (const auto index = find(subject)) {
      replace(*index, std::move(made[subject]));
    } else if (!made[subject].is_null()) {
      add(std::move(made[subject]));
    }
  }
}

bool WhatIf::patchChartObjects(const Chart& from, const Chart& to, const Assignments& assignments) {
  const auto before = [&](std::string_view key) { return valueOf(from, key); };
  const auto afterwards = [&](std::string_view key) {
    const auto found = assignments.find(std::string(key));
    return found != assignments.end() ? View(found->second) : valueOf(from, key);
  };
  if (!find(Subject::NvidiaDriver) && to.makes("NVIDIADriver", afterwards) && !from.makes("NVIDIADriver", before)) {
    Json values = from.valuesBehind(cluster_.activePolicy());
    mergeValues(values, givenValues()["values"]);
    for (const auto& [key, value] : assignments) slotAt(values, key) = value;
    auto objects = render(to, values, "", original_->configuration.parseYaml).objects;
    const auto driver =
        std::ranges::find(objects, Subject::NvidiaDriver, [](View object) { return subjectOf(object); });
    if (driver == objects.end()) return false;
    add(std::move(*driver));
  }

  for (const auto subject : kChartSubjects) {
    const auto index = find(subject);
    if (!index) continue;
    Json object = copyOf((*this)[*index].object);
    const auto kind = View(object)["kind"].text();
    if (from.version() != to.version()) followDefaults(from, to, object);
    for (const auto& [key, value] : assignments) {
      const auto field = to.fieldOf(kind, key);
      if (!field) continue;
      const auto written =
          field->row->key == key ? fieldValue(*field->row, value, original_->configuration.parseYaml) : value;
      if (!written) return false;
      slotAt(object, field->path) = *written;
    }
    const ChartObject* made = to.objectOf(kind);
    const bool gone = made != nullptr && std::ranges::any_of(made->tests, [&](const ValueTest& test) {
                        return assignments.contains(test.key) && !holds(test, assignments.at(test.key));
                      });
    replace(*index, gone ? Json() : std::move(object));
  }
  return true;
}

}  // namespace preflight::rules
