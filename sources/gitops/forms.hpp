#pragma once

#include "sources/gitops/site.hpp"

// The ways in which people write an install. Each reads one document, and ignores the releases of other charts.
namespace preflight::gitops {

using Installs = std::vector<Install>;
using Form = void (*)(const Written& document, Site& site, Installs& found);

void readHelmRelease(const Written& release, Site& site, Installs& found);
void readApplication(const Written& application, Site& site, Installs& found);
void readApplicationSet(const Written& set, Site& site, Installs& found);
void readHelmChart(const Written& chart, Site& site, Installs& found);
void readHelmCharts(const Written& kustomization, Site& site, Installs& found);
void readHelmfile(const Written& helmfile, Site& site, Installs& found);
void readFleet(const Written& bundle, Site& site, Installs& found);
// A Chart.yaml that no release installs.
void readLocalChart(const Written& chart, Site& site, Installs& found);

// Null if the document is of no form. Some forms are known by their file's name.
Form formOf(View document, const File* file);
// Runs the document's form, and leaves out what is switched off.
Installs installsIn(const Written& document, Site& site);

// What a release says of its chart.
struct ChartReference {
  // A name, path or URL.
  std::string name;
  Written version;
  // Where it is in the repository, if it is.
  std::string folder;
  // The release's own inline values, whose shape may show an umbrella chart.
  View values;
  // Why the version cannot be told, if that is so whatever is written.
  std::string whyNoVersion;
  bool takesOwnValues = true;
};
// The installs that a release makes, with the chart's own values laid: none, one, or one for each alias.
Installs startInstalls(const ChartReference& chart, const std::string& label, const Written& anchor, Site& site);
// For a release that is named like the operator, but makes no install.
void noteStranger(const std::string& label, const Written& release, Site& site);
// "HelmRelease gpu-operator".
std::string labelOf(const Written& object, Site& site);

// One map laid over another, as Helm merges them.
Written mergedOver(const Written& base, const Written& later, Repository& repository);

// Of local charts.
Installs startLocalInstalls(const Written& chart, bool takesOwnValues, Site& site);
bool isSwitchedOff(const Install& install);
void setVersion(Install& install, const Written& version, Site& site);

}  // namespace preflight::gitops
