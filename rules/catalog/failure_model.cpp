#include "rules/catalog/failure_model.hpp"

#include <array>
#include "rules/base/host_format.hpp"
#include "rules/catalog/embedded.hpp"
#include "rules/catalog/field_reader.hpp"

namespace preflight::rules {
namespace {

// docs/extending.md says what each means.
constexpr auto kCauseFacts = std::to_array<std::string_view>(
    {"runtime",    "runtimeVersion", "defaultRuntime", "distribution", "cloud",          "managed",
     "os",         "root",           "arch",           "kernel",       "hasGpu",         "offers",
     "gpu",        "family",         "stack",          "driver",       "toolkit",        "driverVersion",
     "moduleType", "moduleVersion",  "libraryVersion", "release",      "toolkitVersion", "spread",
     "pod",        "container",      "image",          "request",      "runtimeClass",   "line",
     "log"});

AnyOf anyOf(std::string_view alternatives) {
  AnyOf any;
  // A blank at either end belongs to the piece.
  for (std::size_t start = 0; start < alternatives.size();) {
    const auto end = std::min(alternatives.find('|', start), alternatives.size());
    if (end > start) any.pieces.push_back(lowercase(alternatives.substr(start, end - start)));
    start = end + 1;
  }
  return any;
}

AnyOf readAnyOf(const Field& field) {
  AnyOf any = anyOf(field.view().isArray() ? join(field.texts(), "|") : field.text());
  if (any.pieces.empty()) field.fail("must not be empty");
  return any;
}

// A cause writes "a|b" for a fact that contains either, whatever its case.
Condition containing(std::string fact, std::string key, std::string_view alternatives) {
  const Strings pieces = anyOf(alternatives).pieces;
  Condition condition{.fact = std::move(fact), .key = std::move(key), .wording = join(pieces, " or ")};
  for (const auto& piece : pieces) condition.globs.push_back(fmt::format("*{}*", literalGlob(piece)));
  return condition;
}

Conditions readCauseConditions(const Field& tests) {
  Conditions conditions;
  for (const auto& [fact, pattern] : tests.map<std::map<std::string, std::string>>(&Field::text)) {
    tests.allow({fact});
    const bool field = fact.starts_with("spec.");
    if (!field && !has(kCauseFacts, fact)) tests[fact].fail("is no fact that a cause can ask for");
    const bool negated = pattern.starts_with('!');
    Condition& condition = conditions.emplace_back(containing(
        field ? "field" : fact, field ? fact.substr(fact.find('.') + 1) : "", pattern.substr(negated ? 1 : 0)));
    condition.negated = negated;
    if (!pattern.starts_with('<') && !pattern.starts_with('>')) continue;
    condition.versions = tests[fact].range();
    condition.wording = pattern;
  }
  return conditions;
}

Conditions readCauseHostConditions(const Field& tests) {
  Conditions conditions;
  for (const auto& [name, pattern] : tests.map<std::map<std::string, std::string>>(&Field::text)) {
    if (!has(host_format::kFactNames, name)) tests[name].fail("is nothing that host facts show");
    conditions.push_back(containing("host", name, pattern));
  }
  return conditions;
}

// One map of conditions, or a list of them.
std::vector<Conditions> readExclusions(const Field& field) {
  if (field.view().isObject()) return {readCauseConditions(field)};
  return field.list<Conditions>(readCauseConditions);
}

Cause readCause(const Field& row) {
  using Texts = std::map<std::string, std::string>;
  const auto level = row["confidence"].choice({"high", "medium", "low"});
  Cause cause{
      .text = row["cause"].text(),
      .confidence = level == "high" ? Confidence::High : (level == "medium" ? Confidence::Medium : Confidence::Low),
      .when = readCauseConditions(row["when"]),
      .likely = readCauseConditions(row["likely"]),
      .only = readCauseConditions(row["only"]),
      .never = readExclusions(row["never"]),
      .host = readCauseHostConditions(row["host"]),
      .wordsInLog = anyOf(replaceAll(fmt::format("|{}|{}|{}", row["when"].view()["log"].str(),
                                                 row["likely"].view()["log"].str(), row["only"].view()["log"].str()),
                                     "|!", "|")),
      .howToTell = row["if"].textOrEmpty(),
      .fix = row["fix"].textOrEmpty(),
      .everywhere = row["everywhere"].textOrEmpty(),
      .restarts = row["restarts"].choice({"", "driver", "toolkit"}),
      .needs = row["needs"].texts(),
      .otherwise = row["otherwise"].textOrEmpty(),
      .values = row["values"].map<Texts>([](const Field& value) { return dump(value.view()); }),
      .variables = row["variables"].map<std::map<std::string, Texts>>(
          [](const Field& section) { return section.map<Texts>(&Field::text); })};
  if (cause.fix.empty() && cause.everywhere.empty() && cause.values.empty() && cause.variables.empty())
    row["fix"].fail("is required");
  return cause;
}

// Format 1 began with one cause and one container for each row, and users' catalogs may hold such rows.
KnownFailure readPlainFailure(const Field& row) {
  KnownFailure failure{.causes = {readCause(row)}};
  if (row["container"].present()) failure.containers = {row["container"].text()};
  if (row["hostDriver"].present())
    failure.causes.front().when.push_back(containing("driver", "", row["hostDriver"].flag() ? "host" : "operator"));
  return failure;
}

KnownFailure readFailureWithCauses(const Field& row) {
  if (row["causes"].view().empty() && row["families"].view().empty()) row["causes"].fail("must not be empty");
  return {.unless = anyOf(row["unless"].textOrEmpty()),
          .containers = row["containers"].texts(),
          .wrapper = row["wrapper"].flag(),
          .transient = row["transient"].flag(),
          .whileReady = row["whileReady"].flag(),
          .clearedBy = anyOf(row["clearedBy"].textOrEmpty()),
          .causes = row["causes"].list<Cause>(readCause)};
}

void addFamilies(const Field& names, const FailureModel& model, KnownFailure& failure) {
  std::vector<Cause> causes;
  for (const auto& name : names.texts()) {
    const auto family = model.families.find(name);
    if (family == model.families.end())
      names.fail(fmt::format("names \"{}\", which is no family of causes", clip(name)));
    for (const auto& cause : family->second.causes) causes.emplace_back(cause).family = name;
    for (const auto& rule : family->second.foreseenBy) addOnce(failure.foreseenBy, rule);
  }
  failure.causes.insert(failure.causes.begin(), causes.begin(), causes.end());
}

KnownFailure readFailure(const Field& row, const FailureModel& model) {
  KnownFailure failure =
      row["causes"].present() || row["families"].present() ? readFailureWithCauses(row) : readPlainFailure(row);
  failure.id = row["id"].text();
  failure.text = row["text"].list<AnyOf>(readAnyOf);
  failure.afterToolkit = row["afterToolkit"].flag();
  failure.foreseenBy = row["foreseenBy"].texts();
  addFamilies(row["families"], model, failure);
  if (failure.text.empty()) row["text"].fail("is required");
  if (row["source"].text().empty()) row["source"].fail("is required");
  for (const auto& cause : failure.causes) {
    for (const auto& need : cause.needs) {
      if (!model.needs.contains(need))
        row["causes"].fail(fmt::format("needs \"{}\", which is nothing that a fix can need", clip(need)));
    }
  }
  return failure;
}

std::vector<KnownFailure> readFailures(const Field& rows, const FailureModel& model) {
  return rows.list<KnownFailure>([&](const Field& row) { return readFailure(row, model); });
}

void readSharedCauses(const Field& root, FailureModel& model) {
  model.needs = root["needs"].map<decltype(model.needs)>([](const Field& row) {
    return FixNeed{readCauseConditions(row["when"]), row["instead"].text()};
  });
  model.families = root["families"].map<decltype(model.families)>([](const Field& row) {
    return CauseFamily{row["title"].text(), row["causes"].list<Cause>(readCause), row["foreseenBy"].texts()};
  });
}

int minutesOf(const Field& row) {
  return static_cast<int>(row["minutes"].view().integer().value_or(0));
}

OperandRow readOperand(const Field& row) {
  return {row["name"].text(),         row["apps"].texts(),  row["containers"].texts(),   row["section"].textOrEmpty(),
          row["label"].textOrEmpty(), row["after"].texts(), row["partOf"].textOrEmpty(), row["central"].flag()};
}

ContainerRow readContainer(const Field& row) {
  return {row["name"].text(),  row["operands"].texts(), minutesOf(row),           row["waitsFor"].texts(),
          row["loops"].flag(), row["onlyWaits"].flag(), row["failsReady"].flag(), row["refutes"].texts()};
}

ChangeRow readChange(const Field& row) {
  return {row["label"].text(),     row["what"].text(),     row["manager"].text(), row["failed"].texts(),
          row["underWay"].texts(), row["patient"].texts(), minutesOf(row),        row["request"].textOrEmpty(),
          row["pause"].text(),     row["retry"].text()};
}

TextFact readTextFact(const Field& row) {
  return {row["fact"].text(), row["value"].textOrEmpty(), readAnyOf(row["text"])};
}

void readOperands(const Field& root, FailureModel& model) {
  model.operands = root["operands"].list<OperandRow>(readOperand);
  model.containers = root["containers"].list<ContainerRow>(readContainer);
  model.chains = root["chains"].map<decltype(model.chains)>(&Field::texts);
  model.changes = root["changes"].list<ChangeRow>(readChange);
  model.routine = readAnyOf(root["routine"]);
  model.errorWords = root["errorWords"].list<AnyOf>(readAnyOf);
  model.programWords = readAnyOf(root["programWords"]);
  model.proseWords = readAnyOf(root["proseWords"]);
  model.comparedLabels = root["comparedLabels"].texts();
  model.minorLevels = readAnyOf(root["minorLevels"]);
  model.symptoms = readAnyOf(root["symptoms"]);
  model.successes = readAnyOf(root["successes"]);
  model.textSigns = root["textSigns"].list<TextFact>(readTextFact);
}

}  // namespace

const OperandRow* FailureModel::operand(std::string_view name) const {
  const auto found = std::ranges::find(operands, name, &OperandRow::name);
  return found != operands.end() ? &*found : nullptr;
}

const ContainerRow& FailureModel::container(std::string_view operandName, std::string_view name) const {
  static const ContainerRow unlisted;
  const auto found = std::ranges::find_if(containers, [&](const ContainerRow& row) {
    return row.name == name && (row.operands.empty() || has(row.operands, operandName));
  });
  return found != containers.end() ? *found : unlisted;
}

const FailureModel& builtInFailureModel() {
  static const FailureModel builtIn = [] {
    FailureModel model;
    std::map<std::string_view, Json> files;
    for (const auto& [name, text] : embeddedDataFiles()) {
      if (name == kOperandsFile || name.starts_with(kFailuresFolder)) files[name] = Json::parse(text);
    }
    readOperands(Field(files.at(kOperandsFile), std::string(kOperandsFile)), model);
    readSharedCauses(Field(files.at(kSharedCausesFile), std::string(kSharedCausesFile)), model);
    for (const auto& [name, file] : files) {
      const Field root(file, std::string(name));
      if (!root["failures"].present()) continue;
      const std::string topic(name.substr(kFailuresFolder.size(), name.rfind('.') - kFailuresFolder.size()));
      model.topics[topic] = root["topic"].text();
      for (auto& failure : readFailures(root["failures"], model))
        model.failures.emplace_back(std::move(failure)).topic = topic;
    }
    return model;
  }();
  return builtIn;
}

FailureModel failureModelWith(const Field& rows) {
  FailureModel model = builtInFailureModel();
  const auto own = readFailures(rows, model);
  std::erase_if(model.failures,
                [&](const KnownFailure& row) { return std::ranges::count(own, row.id, &KnownFailure::id) > 0; });
  model.failures.insert(model.failures.begin(), own.begin(), own.end());
  return model;
}

}  // namespace preflight::rules
