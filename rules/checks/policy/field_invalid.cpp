#include "rules/base/path.hpp"
#include "rules/base/secrets.hpp"
#include "rules/chart/chart.hpp"
#include "rules/checks/policy/refused_fields.hpp"
#include "rules/objects/schema.hpp"

namespace preflight::rules {
namespace {

// The same value, as the type that is wanted.
Candidates retyped(const Context& context, const SchemaFault& fault) {
  const auto text = fault.found.text();
  const bool toSwitch = fault.wanted == "boolean" && isOneOf(lowercase(text), {"true", "false"});
  if (text.empty() || (fault.wanted != "string" && !toSwitch)) return {};
  const Chart chart(context.catalog(), context.release().version);
  const auto key = chart.keyOf(context.object()["kind"].str(), fault.path);
  if (const auto list = key.find(".env["); list != std::string::npos && key.ends_with("].value"))
    return {{.edits = {setVariable(key.substr(0, list), fault.parent["name"].str(), text)}}};
  if (key.empty() || !chart.readsWhole(key) || contains(key, "[") ||
      fault.parent[key.substr(key.rfind('.') + 1)] != fault.found)
    return {};
  const Edit edit = setValue(key, toSwitch ? Json(lowercase(text) == "true") : Json(text));
  // A chart that prints the value bare undoes any quotes, so only a later one helps.
  const auto kind = context.object()["kind"].str();
  const auto* quoting = context.catalog().releaseAfter(chart.version(), [&](const OperatorRelease& row) {
    const auto field = Chart(context.catalog(), row.version).fieldOf(kind, key);
    return field && field->row->form == ChartField::Form::Quoted;
  });
  Candidates candidates{{.edits = {edit}, .family = "type"}};
  if (quoting != nullptr)
    candidates.push_back(
        {.chartVersion = quoting->name, .edits = {edit}, .note = "earlier charts drop the quotes", .family = "type"});
  return candidates;
}

Finding describeFault(const Context& context, const SchemaFault& fault) {
  Finding finding{.severity = Severity::Error, .path = clip(fault.path), .subject = fault.path};
  const auto name = finding.path.substr(finding.path.rfind('.') + 1);
  switch (fault.type) {
    case SchemaFault::Type::WrongType: {
      const bool quotable = fault.wanted == "string" && !fault.found.isObject() && !fault.found.isArray();
      // A list or map could hold anything, and even a short value may be a password.
      const bool shy = fault.found.text().empty() || isSecretName(fault.parent["name"].str()) || isSecretName(name);
      finding.message =
          fmt::format("{} must be of type {}, but is {}; the API server would refuse the object", name, fault.wanted,
                      shy ? fmt::format("of type {}", fault.found.typeName())
                          : fmt::format("the {} {}", fault.found.typeName(), clip(dump(fault.found), 60)));
      finding.candidates = retyped(context, fault);
      finding.advice = quotable
                           ? "put the value in quotes (with Helm, use --set-string)"
                           : fmt::format("write it as {}", fault.wanted == "boolean" ? "true or false, without quotes"
                                                                                     : "a YAML " + fault.wanted);
      break;
    }
    case SchemaFault::Type::Pruned: {
      Strings known;
      for (const auto& entry : fault.found.entries()) known.push_back(entry.first);
      const auto meant = nearMiss(name, known);
      finding.message = fmt::format(
          "the CRD has no field {}; kubectl and Helm 4 would refuse the object, and Helm 3 would drop "
          "the field without effect",
          name);
      finding.advice = meant ? fmt::format("rename it to {}", *meant)
                             : "apply the CRDs of the chart that you install, or remove the field";
      break;
    }
    case SchemaFault::Type::NotListed:
      finding.message = fmt::format("the CRD does not allow {} as {}; the API server would refuse the object",
                                    clip(dump(fault.found), 60), name);
      finding.advice = fmt::format("use one of {}", fault.wanted);
      break;
    case SchemaFault::Type::Required:
      finding.message =
          fmt::format("the CRD requires {} and has no default for it; the API server would refuse the object", name);
      finding.advice = "apply the CRDs of the chart that you install, or set the field";
      break;
  }
  return finding;
}

// The schema of `spec` in the object's own CRD, if that is among the files.
View specSchemaFromCrd(const Context& context) {
  const View object = context.object();
  for (const auto& [key, crd] : context.objects(Kind::Crd)) {
    if (crd.view().at("spec.names.kind").str() != object["kind"].str()) continue;
    const auto apiVersion = object["apiVersion"].str();
    return crd.view()
        .at("spec.versions")
        .named(apiVersion.substr(apiVersion.find('/') + 1))
        .at("schema.openAPIV3Schema.properties.spec");
  }
  return {};
}

// The names under each field, from every release of the chart.
using FieldNames = std::map<std::string, Strings, std::less<>>;

FieldNames fieldNamesOf(const ChartModel& model) {
  FieldNames names;
  const auto add = [&](std::string_view path) {
    for (auto dot = path.rfind('.'); dot != std::string_view::npos; dot = path.rfind('.')) {
      addOnce(names[std::string(path.substr(0, dot))], std::string(path.substr(dot + 1)));
      path = path.substr(0, dot);
    }
  };
  for (const auto& row : model.fields) add(row.field.substr(0, row.field.find('[')));
  for (const auto& row : model.defaults) add("spec." + row.key);
  for (const auto& section : Strings(names["spec"])) {
    names[fmt::format("spec.{}.env", section)] = {"name", "value"};
    names[fmt::format("spec.{}.resources", section)] = {"limits", "requests"};
  }
  return names;
}

void addMisspeltFields(View map, const std::string& path, const FieldNames& names, Findings& findings) {
  const auto known = names.find(path.substr(0, path.find('[')));
  if (known == names.end() || matchesAnyGlob(lowercase(path), {"*labels", "*annotations"})) return;
  for (std::size_t index = 0; path.ends_with(".env") && index < map.itemCount(); ++index)
    addMisspeltFields(map.item(index), fmt::format("{}[{}]", path, index), names, findings);
  for (const auto& [name, value] : map.entries()) {
    const auto field = joinPath(path, name);
    addMisspeltFields(value, field, names, findings);
    const auto meant = nearMiss(name, known->second);
    if (!meant || findings.size() >= kMostFindingsPerCheck) continue;
    findings.push_back({.path = clip(field),
                        .subject = field,
                        .message = fmt::format("a ClusterPolicy seems to have no field {}; kubectl would refuse the "
                                               "object, or the API server would drop the field",
                                               clip(field)),
                        .advice = map[*meant].present()
                                      ? fmt::format("remove it, and give its value to {} if that was meant", *meant)
                                      : "rename it to " + *meant});
  }
}

// Without the CRD only the chart tells which fields exist, and it lacks some, so only a near miss counts.
void findMisspeltFields(const Context& context, Findings& findings) {
  if (context.behindApiServer() || showsHelm(context.object()) || specSchemaFromCrd(context).present()) return;
  addMisspeltFields(context.object()["spec"], "spec", fieldNamesOf(context.catalog().chart()), findings);
}

void findInvalidFields(const Context& context, Findings& findings) {
  const View spec = context.object()["spec"];
  std::vector<SchemaFault> faults;
  checkCommonTypes(spec, kindOf(context.object()).value_or(Kind::ClusterPolicy), faults);
  if (const View schema = specSchemaFromCrd(context); schema.present()) checkSchema(spec, schema, "spec", faults);
  std::set<std::string_view> seen;
  for (const auto& fault : faults) {
    if (findings.size() < kMostFindingsPerCheck && seen.insert(fault.path).second)
      findings.push_back(describeFault(context, fault));
  }
}

}  // namespace

Rule fieldInvalid() {
  return {
      .id = "field-invalid",
      .summary = "A field has the wrong type, or a value that the CRD, the operator or a DaemonSet does not take",
      .severity = "error; a warning for a field that looks misspelt, where the CRD was not given",
      .details =
          "The types of the common fields are built in. With the CRD among the files (helm template --include-crds), "
          "every field is checked against it. Null counts as absent. Labels, tolerations, resources and the like are "
          "checked as the API server checks the DaemonSets that they go into.",
      .symptoms = {"spec.toolkit.env[0].value in body must be of type string", "strict decoding error: unknown field"},
      .fix = "Quote the value, or apply the CRDs that belong to the chart.",
      .checks = {{{Subject::ClusterPolicy, Subject::NvidiaDriver, Subject::GpuCluster},
                  findInvalidFields,
                  {},
                  {},
                  {Kind::Crd}},
                 {{Subject::ClusterPolicy, Subject::NvidiaDriver, Subject::GpuCluster}, findRefusedFields},
                 {{Subject::ClusterPolicy}, findMisspeltFields, {}, {}, {Kind::Crd}}},
  };
}

}  // namespace preflight::rules
