#include "tests/support/scenario.hpp"
#include "rules/install/judge.hpp"

namespace preflight::tests {
namespace {

void setToolkitEnv(Json& policy, View variables) {
  Json env = Json::array();
  for (const auto& [name, value] : variables.entries()) env.push_back({{"name", name}, {"value", copyOf(value)}});
  policy["spec"]["toolkit"]["env"] = std::move(env);
}

Json crashingPod(const Json& crash) {
  Json status = yaml("{state: {waiting: {reason: CrashLoopBackOff}}, lastState: {terminated: {exitCode: 1}}}");
  status["name"] = crash.at(1);
  status["lastState"]["terminated"]["message"] = crash.at(2);
  Json pod = preset(crash.at(0));
  pod["status"]["containerStatuses"].push_back(std::move(status));
  return pod;
}

bool isAudit(View given) {
  return given["audit"].flag() || given["stack"].flag() || given["crash"].present();
}

std::optional<ImageAnswer> answerOf(View written) {
  if (!written.present()) return std::nullopt;
  if (written.str() == "unknown") return ImageAnswer{.reason = "it timed out"};
  ImageAnswer answer{.state = written.str() == "missing" ? ImageAnswer::State::Missing : ImageAnswer::State::Present};
  for (const View architecture : written.items()) answer.architectures.emplace_back(architecture.str());
  return answer;
}

// Only the findings on the values themselves.
rules::Findings judgeValues(View given, const rules::Environment& environment) {
  rules::Install install{.chart = &environment.configuration.catalog.chart(), .values = copyOf(given["values"])};
  if (given["modelled"].flag()) {
    install.release = environment.configuration.operatorVersion;
  } else {
    install.source = rules::Install::Source::Manifests;
  }
  install.uninstallsOnFailure = given["uninstallsOnFailure"].flag();
  for (const auto& [key, digits] : given["numbersAsWritten"].entries()) install.numbersAsWritten[key] = digits.str();
  return rules::proveFixes(*rules::judgeInstall(std::move(install), {}, environment)).findings.back();
}

}  // namespace

const rules::Configuration& stockConfiguration() {
  static const rules::Configuration configuration{
      .catalog = rules::Catalog::builtIn(), .rules = rules::allRules(), .parseYaml = yaml};
  return configuration;
}

Time fixedNow() {
  return std::chrono::sys_days(std::chrono::year(2026) / 9 / 1) + std::chrono::hours(12);
}

Json policyOf(View given) {
  const auto name = given["release"].str();
  const auto version = Version::parse(name);
  const auto& release = stockConfiguration().catalog.releaseAt(version.known() ? version : Version(26, 7));
  Json policy = preset(Json("policy"));
  if (name != "unknown") policy["metadata"]["labels"]["helm.sh/chart"] = "gpu-operator-" + release.name;
  policy["spec"]["driver"]["version"] = release.driver;
  policy["spec"]["toolkit"]["version"] = release.toolkit;
  if (given["env"].present()) setToolkitEnv(policy, given["env"]);
  for (const auto* part : {"metadata", "spec", "status"}) {
    if (given[part].present()) policy[part].merge_patch(copyOf(given[part]));
  }
  return policy;
}

rules::StateBuilder clusterOf(View given, rules::Observations* seen) {
  rules::StateBuilder builder(stockConfiguration().catalog, "are not in this case");
  const auto isKnown = [&](rules::Kind kind) { return !given["unknown"].lists(rules::infoOf(kind).name); };
  const auto store = [&](const Json& object) {
    const auto kind = rules::kindOf(object);
    if (!kind || !isKnown(*kind)) return;
    builder.put(*kind, object);
    if (seen != nullptr) seen->add(*kind, object);
  };
  for (const auto& kind : rules::kKinds) {
    if (isKnown(kind.id)) builder.markKnown(kind.id);
  }
  if (!given["nodes"].present()) store(nodeObject(Json("ubuntu"), "node-1"));
  int number = 0;
  for (const auto& description : given["nodes"].items()) {
    const Json node = nodeObject(description, "node-" + std::to_string(++number));
    store(node);
    const Json expanded = preset(description);
    if (expanded.contains("host")) store(hostFacts(expanded["host"], rules::nameOf(node)));
  }
  const Json stack = given["stack"].flag() ? preset(Json("ready-stack"))["pods"] : Json();
  for (const View pods : {View(stack), given["cluster"]}) {
    for (const auto& object : pods.items()) store(preset(object));
  }
  if (given["crash"].present()) store(crashingPod(copyOf(given["crash"])));
  if (given["policy"].flag(given["object"].present() || isAudit(given))) store(policyOf(given));
  if (given["running"].present()) {
    Json earlier = copyOf(given);
    earlier.merge_patch(copyOf(given["running"]));
    store(policyOf(earlier));
  }
  for (const auto& file : given["files"].items()) {
    const Json object = preset(file);
    if (const auto kind = rules::kindOf(object)) builder.plan(*kind, object);
  }
  return builder;
}

Json reviewOf(const Json& object, const Json& old) {
  Json review = yaml("{apiVersion: admission.k8s.io/v1, kind: AdmissionReview, request: {uid: the-uid}}");
  Json& request = review["request"];
  const auto apiVersion = View(object)["apiVersion"].str();
  request["kind"]["group"] = rules::groupOf(apiVersion);
  request["kind"]["version"] = apiVersion.substr(apiVersion.find('/') + 1);
  request["kind"]["kind"] = object.at("kind");
  request["operation"] = old.is_null() ? "CREATE" : "UPDATE";
  request["object"] = object;
  request["oldObject"] = old;
  return review;
}

Scenario::Scenario(Json given) : given_(std::move(given)), cluster_(clusterOf(given_).snapshot()) {
  const View view = given_;
  object_ = view["object"].present() ? preset(copyOf(view["object"])) : policyOf(view);
  if (view["oldEnv"].present()) setToolkitEnv(old_ = object_, view["oldEnv"]);
  if (!view["ignore"].present() && !view["operatorVersion"].present()) return;
  auto& configuration = ownConfiguration_.emplace(stockConfiguration());
  configuration.operatorVersion = Version::parse(view["operatorVersion"].str());
  for (const View rule : view["ignore"].items()) configuration.ignored.emplace(rule.str());
}

rules::Environment Scenario::environment() const {
  const View given = given_;
  const ImageAnswers registry = [given](const std::string& reference) {
    return answerOf(given["registry"][reference]);
  };
  return {
      .configuration = ownConfiguration_ ? *ownConfiguration_ : stockConfiguration(),
      .cluster = *cluster_,
      .now = parseTime(given["today"].str()).value_or(fixedNow()),
      .images = given["registry"].present() ? registry : nullptr,
  };
}

rules::Audit Scenario::audit() const {
  const View given = given_;
  rules::Observations seen(stockConfiguration().catalog);
  clusterOf(given, &seen);
  const auto logs = [given](const rules::LogName& name, const std::string&) {
    return (given["log"].isObject() ? given["log"][name.container] : given["log"]).text();
  };
  return rules::audit(environment(), seen, {logs});
}

rules::Findings Scenario::judge(const Json& object) const {
  const View given = given_;
  if (isAudit(given)) return audit().findings;
  if (given["values"].present()) return judgeValues(given, environment());
  return rules::judge({object, rules::subjectOf(object)}, environment(), {.old = old_});
}

const Json& ruleCases() {
  static const Json cases = [] {
    Json all = Json::object();
    for (const auto& file : std::filesystem::directory_iterator(projectFile("tests/cases/rules"))) {
      all.update(yamlFile(file), true);
    }
    return all;
  }();
  return cases;
}

}  // namespace preflight::tests
