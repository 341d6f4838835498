// How a what-if's install is rendered, and how its documents follow a change of Helm values.
#include "rules/chart/render.hpp"
#include "rules/chart/user_values.hpp"
#include "rules/install/what_if.hpp"

namespace preflight::rules {
namespace {

constexpr std::array kChartSubjects{Subject::ClusterPolicy, Subject::NvidiaDriver, Subject::GpuCluster,
                                    Subject::DevicePlugin};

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

// Without a model, the objects are those that came with the install.
void WhatIf::setInstall(Install install) {
  if (install.chart->ofPlugin)
    environment_.pluginRelease = {&environment_.configuration.catalog, Chart(*install.chart, install.release).version(),
                                  install.release.known(), install.release};
  environment_.install = std::make_shared<const Install>(std::move(install));
}

void WhatIf::render(Install install, const Chart* model) {
  Rendering made = model != nullptr
                       ? rules::render(*model, install.values, install.ns, environment_.configuration.parseYaml)
                       : Rendering{.objects = std::move(install.madeByHelm)};
  const bool again = install.hasObjects;
  install.hasObjects =
      !made.objects.empty() || (model == nullptr && install.source == Install::Source::Manifests && size() > 0);
  install.refusals = std::move(made.refusals);
  install.unrenderedKeys = std::move(made.unrendered);
  setInstall(std::move(install));
  made.origins.resize(made.objects.size());
  rendered_ = &keep(std::move(made.objects));
  if (!rendered_->empty()) placeRendered(keep(std::move(made.origins)), again);
}

void WhatIf::placeRendered(const Strings& origins, bool again) {
  const auto isPolicy = [](View object) { return kindOf(object) == Kind::ClusterPolicy; };
  // A fix has made the chart render, and it makes a GPUCluster in place of the stored policy.
  if (find(Subject::HelmValues) && !install()->chart->ofPlugin && unrendered() &&
      std::ranges::none_of(*rendered_, isPolicy))
    cluster_.supposeGone(Kind::ClusterPolicy, nameOf(cluster_.activePolicy()));

  std::map<Subject, std::size_t> earlier;
  for (const auto subject : kChartSubjects) {
    if (const auto index = again ? find(subject) : std::nullopt) earlier.emplace(subject, *index);
  }
  for (std::size_t place = 0; place < rendered_->size(); ++place) {
    // No fix edits the extra objects through Helm.
    if (again && !origins[place].empty()) continue;
    const View object = (*rendered_)[place];
    const auto kind = kindOf(object);
    if (kind && kind != Kind::Pod && kind != Kind::Node) cluster_.suppose(*kind, object);
    const Subject subject = subjectOf(object);
    if (const auto replaced = earlier.extract(subject)) {
      entries_[replaced.mapped()].document.object = object;
    } else if (subject != Subject::None) {
      entries_.push_back({{object, subject}, true, origins[place]});
    }
  }
  for (const auto& [subject, index] : earlier) replace(index, {});
}

void WhatIf::takeOverFromStored() {
  const StoredObject* charts = cluster_.entry(Kind::NvidiaDriver, "", "default");
  // Helm deletes what the chart no longer makes.
  if (charts != nullptr && !charts->planned &&
      madeByChart(charts->view(), Subject::NvidiaDriver, cluster_.running(cluster_.activePolicy())))
    cluster_.supposeGone(Kind::NvidiaDriver, "default");
  for (const auto& [key, driver] : cluster_.objects(Kind::NvidiaDriver)) {
    if (!driver.planned) entries_.push_back({{View(keep(copyOf(driver.view()))), Subject::NvidiaDriver}});
  }
}

// The objects know best, since not all of their values may have been given.
View WhatIf::valueOf(const Chart& chart, std::string_view key) const {
  for (const auto subject : {Subject::NvidiaDriver, Subject::ClusterPolicy, Subject::GpuCluster}) {
    const auto index = find(subject);
    if (!index) continue;
    const View object = (*this)[*index].object;
    if (const auto field = chart.fieldOf(object["kind"].str(), key)) return object.at(field->path);
  }
  const View given = install() != nullptr ? View(install()->values).at(key) : View();
  return given.present() ? given : chart.defaultOf(key);
}

bool WhatIf::followsModel(const Chart& from, const Chart& to) const {
  if (isModelled()) return true;
  const auto policy = find(Subject::ClusterPolicy);
  if (!policy || install() == nullptr || from.version() == to.version()) return false;
  // Values that account for the whole policy tell better than the policy what another release would make.
  const auto [known, isNew] = valuesMakePolicy_.try_emplace(from.version());
  if (isNew) {
    const auto made = rules::render(from, install()->values, install()->ns, environment_.configuration.parseYaml);
    known->second = std::ranges::any_of(made.objects,
                                        [&](View object) { return object["spec"] == (*this)[*policy].object["spec"]; });
  }
  return known->second;
}

bool WhatIf::assign(const Chart& from, const Chart& to, const Assignments& assignments, bool byModel) {
  if (install() == nullptr) return patchChartObjects(from, to, assignments);
  Install changed = *install();
  for (const auto& [key, value] : assignments) {
    slotAt(changed.values, key) = value;
    changed.numbersAsWritten.erase(key);
  }
  if (byModel) {
    changed.hasObjects = !unrendered();
    render(std::move(changed), &to);
    return true;
  }
  setInstall(std::move(changed));
  return patchChartObjects(from, to, assignments);
}

bool WhatIf::patchChartObjects(const Chart& from, const Chart& to, const Assignments& assignments) {
  // Its model is too partial to change what Helm has made.
  if (from.model().ofPlugin) return false;
  const auto before = [&](std::string_view key) { return valueOf(from, key); };
  const auto afterwards = [&](std::string_view key) {
    const auto found = assignments.find(std::string(key));
    return found != assignments.end() ? View(found->second) : valueOf(from, key);
  };
  if (!find(Subject::NvidiaDriver) && to.makes("NVIDIADriver", afterwards) && !from.makes("NVIDIADriver", before)) {
    Json values = from.valuesBehind(cluster_.activePolicy());
    if (install() != nullptr) mergeValues(values, install()->values);
    for (const auto& [key, value] : assignments) slotAt(values, key) = value;
    auto objects = rules::render(to, values, "", environment_.configuration.parseYaml).objects;
    const auto driver =
        std::ranges::find(objects, Subject::NvidiaDriver, [](View object) { return subjectOf(object); });
    if (driver == objects.end()) return false;
    entries_.push_back({{View(), Subject::NvidiaDriver}, true});
    replace(size() - 1, keep(std::move(*driver)));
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
          field->row->key == key ? fieldValue(*field->row, value, environment_.configuration.parseYaml) : value;
      if (!written) return false;
      slotAt(object, field->path) = *written;
    }
    const ChartObject* made = to.objectOf(kind);
    const bool gone = made != nullptr && std::ranges::any_of(made->tests, [&](const ValueTest& test) {
                        return assignments.contains(test.key) && !holds(test, assignments.at(test.key));
                      });
    replace(*index, gone ? View() : View(keep(std::move(object))));
  }
  return true;
}

}  // namespace preflight::rules
