#pragma once

#include "sources/gitops/build_scope.hpp"

// The ways in which people write an install. Each reads one document, and ignores the releases of other charts.
namespace preflight::gitops {

using Installs = std::vector<FoundInstall>;
using Form = void (*)(const SourcedValue& document, BuildScope& scope, Installs& found);

void readHelmRelease(const SourcedValue& release, BuildScope& scope, Installs& found);
void readApplication(const SourcedValue& application, BuildScope& scope, Installs& found);
void readApplicationSet(const SourcedValue& set, BuildScope& scope, Installs& found);
void readHelmChart(const SourcedValue& chart, BuildScope& scope, Installs& found);
void readHelmCharts(const SourcedValue& kustomization, BuildScope& scope, Installs& found);
void readHelmfile(const SourcedValue& helmfile, BuildScope& scope, Installs& found);
void readFleet(const SourcedValue& bundle, BuildScope& scope, Installs& found);
void readTerraform(const SourcedValue& output, BuildScope& scope, Installs& found);
// A Chart.yaml that no release installs.
void readLocalChart(const SourcedValue& chart, BuildScope& scope, Installs& found);

// Null if the document is of no form. Some forms are known by their file's name.
Form formOf(View document, const File* file);
// Runs the document's form, and leaves out what is switched off.
Installs installsIn(const SourcedValue& document, BuildScope& scope);

// What a release says of its chart.
struct ChartReference {
  // A name, path or URL.
  std::string name;
  SourcedValue version;
  // Where it is in the repository, if it is.
  std::string folder;
  // The release's own inline values, whose shape may show an umbrella chart.
  View values;
  // Why the version cannot be told, if that is so whatever is written.
  std::string whyNoVersion;
  bool takesOwnValues = true;
};
// The installs that a release makes, with the chart's own values merged: none, one, or one for each alias.
Installs startInstalls(const ChartReference& chart, const std::string& label, const SourcedValue& anchor,
                       BuildScope& scope);
// For a release that is named like the operator, but makes no install.
void noteOtherChart(const std::string& label, const SourcedValue& release, const SourcedValue& chart,
                    BuildScope& scope);
// "HelmRelease gpu-operator".
std::string labelOf(const SourcedValue& object, BuildScope& scope);

// One map merged into another, as Helm merges them.
SourcedValue mergedOver(const SourcedValue& base, const SourcedValue& later, Repository& repository);

// Of local charts.
Installs startLocalInstalls(const SourcedValue& chart, bool takesOwnValues, BuildScope& scope);
// Whether a chart has one of ours in its charts folder, which Helm installs even without a dependencies entry.
bool holdsSubchart(const File& chartFile, const Repository& repository);
bool isSwitchedOff(const FoundInstall& install);
void setVersion(FoundInstall& install, const SourcedValue& version, BuildScope& scope);

}  // namespace preflight::gitops
