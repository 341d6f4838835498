#include "rules/install/unknowns.hpp"

namespace preflight::rules {
namespace {

// Each variation costs a judgement, so beyond this many keys, several are varied at once.
constexpr std::size_t kMostVariations = 32;

std::vector<Strings> inGroups(const Strings& keys) {
  std::vector<Strings> groups(std::min(keys.size(), kMostVariations));
  for (std::size_t index = 0; index < keys.size(); ++index) groups[index % groups.size()].push_back(keys[index]);
  return groups;
}

std::string nameOfGroup(const Strings& keys) {
  return keys.size() == 1 ? keys.front()
                          : fmt::format("{} and {}", keys.front(), counted(keys.size() - 1, "other value"));
}

bool overlaps(std::string_view path, std::string_view unknown) {
  return unknown.empty() || isWithinPath(path, unknown) ||
         (!path.empty() && isWithinPath(unknown, path) && !contains(unknown.substr(path.size()), "["));
}

using FindingsByObject = std::multimap<ObjectName, Finding>;

void addAll(const Findings& findings, FindingsByObject& all) {
  for (const auto& finding : findings) all.emplace(finding.object, finding);
}

bool hasLike(const FindingsByObject& findings, const Finding& finding, bool sameWords = false) {
  const auto [first, last] = findings.equal_range(finding.object);
  return std::any_of(first, last, [&](const auto& entry) {
    const Finding& other = entry.second;
    return other.rule == finding.rule && other.path == finding.path && other.severity >= finding.severity &&
           (!sameWords || other.message == finding.message);
  });
}

// Gives each placeholder another text. A finding that quotes one is then no longer the same.
Json withOtherPlaceholders(Json values, const UnknownValues& unknown) {
  for (const auto& value : unknown) {
    const Json::json_pointer pointer(value.pointer);
    if (!pointer.empty() && values.contains(pointer) && values[pointer].is_string())
      values[pointer] = "other-" + View(values[pointer]).text();
  }
  return values;
}

// A finding that may rest on something unknown.
struct Suspect {
  std::size_t document = 0;
  Finding finding;
  // What it rests on; empty while it stands.
  std::string unknown;
  bool onlyDemoted = false;
  // Only the real chart has it, so the model cannot tell what it rests on.
  bool unmodelled = false;
};

class Investigation {
 public:
  Investigation(const std::optional<Install>& install, const Manifests& manifests, const Environment& environment,
                const Budget* budget)
      : manifests_(manifests), environment_(environment), asGiven_(environment, {}, manifests.documents, install) {
    // The verdict rests on these, so they have an allowance of their own.
    constexpr std::ptrdiff_t allowance = 3;
    if (budget != nullptr && install)
      variationsLeft_ =
          allowance * budget->left / (std::ssize(asGiven_) * Budget::kJudgement + 3 * countValues(install->values));
  }

  // `install` is null unless something about it is unknown.
  std::vector<Suspect> run(const Install* install) {
    for (std::size_t index = 0; index < asGiven_.size(); ++index) {
      const auto fields = manifests_.unknown.find(index);
      if (install == nullptr && fields == manifests_.unknown.end()) continue;
      const std::size_t first = suspects_.size();
      for (const auto& finding : asGiven_.findingsOf(index))
        suspects_.push_back({index, finding, install != nullptr ? unknownBehind(*install, index, finding) : ""});
      if (fields != manifests_.unknown.end()) varyManifest(index, fields->second, std::span(suspects_).subspan(first));
    }
    if (install != nullptr && install->release.known() && !install->failure) varyInstall(*install);
    for (auto& suspect : suspects_) {
      if (variationsLeft_ >= 0 || !suspect.unknown.empty() || !suspect.finding.isError()) continue;
      suspect.unknown = "most of this large release";
      suspect.onlyDemoted = true;
    }
    std::erase_if(suspects_, [](const Suspect& suspect) { return suspect.unknown.empty(); });
    return std::move(suspects_);
  }

 private:
  enum class Test { StillFound, SameWords, StillFoundElseWarning };

  std::string unknownBehind(const Install& install, std::size_t index, const Finding& finding) const {
    const Subject subject = asGiven_[index].subject;
    if (index < manifests_.documents.size())
      return subject == Subject::Workload && isUnknown(install.unknown, "") ? "the operator's settings" : "";
    if (finding.blames != Finding::Blames::Value) return {};
    for (const auto& patched : install.patched) {
      if (subject != Subject::HelmValues && isOneOf(patched.kind, {"", finding.object.kind}) &&
          overlaps(finding.path, patched.field))
        return patched.field;
    }
    const std::string key = asGiven_.keyOf(index, finding.path);
    return !key.empty() && isUnknown(install.unknown, key) ? key : "";
  }

  // Blames `unknown` for each of the suspects that a variation no longer has.
  static void compare(std::span<Suspect> suspects, const std::string& unknown, Test test,
                      const std::function<std::optional<FindingsByObject>()>& findingsOfVariation,
                      bool ofRelease = false) {
    const auto stands = [&](const Suspect& suspect) {
      return suspect.unknown.empty() && !suspect.unmodelled &&
             (ofRelease || suspect.finding.blames == Finding::Blames::Value);
    };
    const auto findings = std::ranges::any_of(suspects, stands) ? findingsOfVariation() : std::nullopt;
    if (!findings) return;
    for (auto& suspect : suspects) {
      if (!stands(suspect) || hasLike(*findings, suspect.finding, test == Test::SameWords)) continue;
      suspect.unknown = unknown;
      suspect.onlyDemoted = test == Test::StillFoundElseWarning && suspect.finding.isError();
    }
  }

  void varyManifest(std::size_t index, const UnknownValues& fields, std::span<Suspect> suspects) const {
    const Document& document = asGiven_[index];
    const auto vary = [&](const Json& object, const std::string& unknown, Test test) {
      compare(suspects, unknown, test, [&] {
        FindingsByObject findings;
        addAll(evaluate(object, document.subject, asGiven_.environment(), {}), findings);
        return findings;
      });
    };
    Strings switches;
    for (const auto& field : fields) {
      for (auto& suspect : suspects) {
        if (suspect.unknown.empty() && overlaps(suspect.finding.path, field.key)) suspect.unknown = field.key;
      }
      if (isWithinPath(field.key, "spec") && !contains(field.key, "[")) switches.push_back(field.key);
    }
    // Where a placeholder stands for a switch, the rules have read it as off.
    for (const auto& keys : inGroups(switches)) {
      Json object = copyOf(document.object);
      for (const auto& key : keys) slotAt(object, key) = true;
      vary(object, nameOfGroup(keys), Test::StillFound);
    }
    // Another name would make it another object.
    UnknownValues inSpec = fields;
    std::erase_if(inSpec, [](const UnknownValue& field) { return !isWithinPath(field.key, "spec"); });
    if (!inSpec.empty())
      vary(withOtherPlaceholders(copyOf(document.object), inSpec), inSpec.front().key, Test::SameWords);
  }

  // By the model, whatever made the objects. Nothing if it is only these values that do not render.
  std::optional<FindingsByObject> findingsWith(Json values, const Version& release) {
    if (--variationsLeft_ < 0) return std::nullopt;
    Install other = *asGiven_.install();
    other.values = std::move(values);
    other.release = release;
    other.source = Install::Source::Model;
    other.hasObjects = false;
    const WhatIf variation(environment_, {}, manifests_.documents, std::move(other));
    if (!variation.install()->refusals.empty() && asGiven_.install()->refusals.empty()) return std::nullopt;
    FindingsByObject findings;
    for (std::size_t index = 0; index < variation.size(); ++index) addAll(variation.findingsOf(index), findings);
    return findings;
  }

  void varyKeys(const Install& install) {
    const Chart chart(*install.chart, install.release);
    const Json defaults = chart.defaults();
    const auto valueOf = [&](const std::string& key) {
      const View given = View(install.values).at(key);
      return given.present() ? given : View(defaults).at(key);
    };
    std::set<std::string> keys;
    for (const auto& unknown : install.unknown) keys.insert(unknown.key);
    for (const auto& patched : install.patched) keys.insert(chart.keyOf(patched.kind, patched.field));
    std::erase_if(keys, [](const std::string& key) { return key.empty() || contains(key, "["); });
    for (const auto& key : std::set(keys)) {
      if (isUnknown(install.unknown, key + ".enabled") || !install.patched.empty()) keys.insert(key + ".enabled");
    }

    // The chart's own switches are few, and may cancel each other out, so each is varied alone.
    std::vector<Strings> groups;
    Strings others;
    for (const auto& key : keys) {
      if (View(defaults).at(key).isBoolean()) {
        groups.push_back({key});
      } else if (valueOf(key).isString() || valueOf(key).isBoolean()) {
        others.push_back(key);
      }
    }
    std::ranges::move(inGroups(others), std::back_inserter(groups));
    for (const auto& group : groups) {
      compare(suspects_, nameOfGroup(group), Test::StillFound, [&] {
        Json values = install.values;
        for (const auto& key : group) {
          const View now = valueOf(key);
          slotAt(values, key) = now.isBoolean() ? Json(!now.flag()) : Json(now.str() == kStandIn ? "" : kStandIn);
        }
        return findingsWith(std::move(values), install.release);
      });
    }
  }

  void varyInstall(const Install& install) {
    if (install.source == Install::Source::Helm) {
      const auto modelled = findingsWith(install.values, install.release).value_or(FindingsByObject());
      for (auto& suspect : suspects_) suspect.unmodelled = !hasLike(modelled, suspect.finding);
    }
    varyKeys(install);
    if (const Json other = withOtherPlaceholders(install.values, install.unknown); other != install.values)
      compare(suspects_, install.unknown.front().key, Test::SameWords,
              [&] { return findingsWith(other, install.release); });
    for (const auto& release :
         install.chart->ofPlugin ? install.chart->releases : environment_.configuration.catalog.distinctReleases) {
      if (!install.releaseKnown && release >= install.chart->releases.front())
        compare(
            suspects_, "the chart's version", Test::StillFound, [&] { return findingsWith(install.values, release); },
            true);
    }
    // Whoever writes an image's version means to run it, but the registry may be among what is hidden.
    for (const std::string key : {"driver.repository", "toolkit.repository"}) {
      if (!isUnknown(install.unknown, key)) continue;
      compare(suspects_, key, Test::StillFoundElseWarning, [&] {
        Json values = install.values;
        slotAt(values, key) = "registry.example/mirror";
        return findingsWith(std::move(values), install.release);
      });
    }
  }

  const Manifests& manifests_;
  const Environment& environment_;
  const WhatIf asGiven_;
  std::ptrdiff_t variationsLeft_ = std::numeric_limits<std::ptrdiff_t>::max();
  std::vector<Suspect> suspects_;
};

// Such a fix would replace a list that is not known.
void dropEditsOfUnknownLists(Finding& finding, const UnknownValues& unknown) {
  std::erase_if(finding.candidates, [&](const Candidate& candidate) {
    const auto blind = std::ranges::find_if(candidate.edits, [&](const Edit& edit) {
      return edit.type != Edit::Type::Set && isUnknown(unknown, edit.key);
    });
    if (blind != candidate.edits.end() && finding.advice.empty())
      finding.advice = fmt::format("change {} where it is set", blind->key);
    return blind != candidate.edits.end();
  });
}

}  // namespace

FindingFilter filterOfUnknowns(const std::optional<Install>& install, const Manifests& manifests,
                               const Environment& environment, const Scope& scope) {
  const bool open = install && install->source != Install::Source::Manifests &&
                    (!install->unknown.empty() || !install->patched.empty() || !install->releaseKnown);
  if (!open && manifests.unknown.empty()) return nullptr;

  std::multimap<ObjectName, Suspect> doubted;
  for (auto& suspect :
       Investigation(install, manifests, environment, scope.budget.get()).run(open ? &*install : nullptr)) {
    if (scope.skipped != nullptr && !suspect.onlyDemoted)
      scope.skipped->insert(
          {suspect.finding.rule, fmt::format("the files do not give the value of {}", clip(suspect.unknown))});
    doubted.emplace(ObjectName(suspect.finding.object), std::move(suspect));
  }
  return [doubted = std::move(doubted), unknown = open ? install->unknown : UnknownValues()](Findings& findings) {
    std::erase_if(findings, [&](Finding& finding) {
      dropEditsOfUnknownLists(finding, unknown);
      const auto [first, last] = doubted.equal_range(finding.object);
      const auto doubt = std::find_if(first, last, [&](const auto& entry) {
        return entry.second.finding.sameFaultAs(finding) && entry.second.finding.path == finding.path;
      });
      if (doubt == last) return false;
      if (doubt->second.onlyDemoted && finding.isError())
        finding.demote(fmt::format("{} is unknown", doubt->second.unknown));
      return !doubt->second.onlyDemoted;
    });
    sortErrorsFirst(findings);
  };
}

}  // namespace preflight::rules
