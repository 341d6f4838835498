#include "webhook/admission/verdict.hpp"

#include "rules/engine/waivers.hpp"
#include "rules/stack/default_runtime.hpp"
#include "webhook/admission/helm_job.hpp"
#include "webhook/admission/messages.hpp"
#include "webhook/admission/release.hpp"

namespace preflight::admission {
namespace {

using rules::Finding;
using rules::Findings;
using rules::Subject;

constexpr std::string_view kClassRule = "runtime-class-unset";

class Judgement {
 public:
  Judgement(const Review& review, const rules::Environment& environment, const Policy& policy)
      : review_(review),
        environment_(environment),
        policy_(policy),
        subject_(rules::subjectOf(review.object())),
        release_(isRelease(review.object())),
        // Helm and kubectl apply may drop an annotation in the very update that it was set for.
        waived_(rules::waiversIn(rules::annotationsOf(review.oldSummary()))) {}

  Verdict mutate() const {
    Verdict verdict;
    const bool newPod = subject_ == Subject::OperatorPod && !review_.isUpdate();
    if (policy_.repair && policy_.mode != Mode::Warn && (newPod || subject_ == Subject::ClusterPolicy)) {
      verdict.repairs = repairs();
      verdict.patch = rules::combinedPatch(verdict.repairs);
    }
    if (newPod && madeByController()) annotateWithFindings(verdict);
    if (lacksClassToInject()) verdict = injectClass();
    return verdict;
  }

  Verdict validate() const {
    // Controllers write a release's status and finalizers all the time.
    if (release_ && review_.isUpdate() && review_.oldObject()["spec"] == review_.object()["spec"]) return {};
    Verdict verdict{.findings = judge(review_.object())};
    std::ranges::copy_if(verdict.findings, std::back_inserter(verdict.blocking),
                         [&](const Finding& finding) { return blocks(finding); });
    keepOnlyNew(verdict.blocking);
    if (!verdict.allowed() && policy_.mode != Mode::Strict && denialWouldUninstall(review_, environment_)) {
      verdict.excused = std::exchange(verdict.blocking, {});
      verdict.excuse = Excuse::HelmJob;
    }
    return verdict;
  }

 private:
  Findings judge(View object) const {
    return release_ ? judgeRelease(object, review_.chartConfig ? View(*review_.chartConfig) : View(), environment_,
                                   waived_, policy_.repair && policy_.mode != Mode::Warn)
                    : rules::judge({object, subject_}, environment_,
                                   {.alsoWaived = waived_, .budget = std::make_shared<rules::Budget>()});
  }

  bool lacksClassToInject() const {
    const auto& name = environment_.configuration.injectedClass;
    const View pod = review_.object();
    return !name.empty() && subject_ == Subject::Workload && !review_.isUpdate() &&
           rules::kindOf(pod) == rules::Kind::Pod &&
           rules::getsInjectedClass(rules::Context(environment_, pod, subject_), pod["spec"]) &&
           !rules::waiversOf(pod).contains(kClassRule);
  }

  Verdict injectClass() const {
    const auto& name = environment_.configuration.injectedClass;
    Finding repair{.path = "spec.runtimeClassName",
                   .message = fmt::format("set runtimeClassName: {}, as this GPU pod named none", name),
                   .rule = std::string(kClassRule),
                   .object = rules::ObjectName::of(review_.object())};
    return {.patch = Json::array({{{"op", "add"}, {"path", "/spec/runtimeClassName"}, {"value", name}}}),
            .repairs = {std::move(repair)}};
  }

  bool madeByController() const { return rules::controllerOf(review_.object()).present(); }

  // A controller's denial shows only as an event, where nobody looks.
  bool blocks(const Finding& finding) const {
    const bool strict = policy_.mode == Mode::Strict;
    const bool spared =
        madeByController() && (subject_ == Subject::Workload || (subject_ == Subject::OperatorPod && !strict));
    if (!strict && (subject_ == Subject::DevicePlugin ||
                    (release_ && (!startsHelmJob(review_.object()) || installsPlugin(review_.object())))))
      return false;
    return policy_.mode != Mode::Warn && !spared && (finding.isError() || (strict && finding.strict));
  }

  void keepOnlyNew(Findings& findings) const {
    if (findings.empty() || !review_.isUpdate()) return;
    if (!release_) {
      std::erase_if(findings, rules::oldFaults(findings, review_.object(), review_.oldObject(), environment_));
      return;
    }
    std::set<std::tuple<std::string, std::string, rules::Severity>> old;
    for (const auto& finding : judge(review_.oldObject()))
      old.insert({{finding.rule, finding.subject, finding.severity},
                  {finding.rule, finding.subject, rules::Severity::Warning}});
    std::erase_if(findings, [&](const Finding& finding) {
      return old.contains({finding.rule, finding.subject, finding.severity});
    });
  }

  // What an update drops comes back first, and what the result still lacks is added in a second round.
  Findings repairs() const {
    Findings all;
    Json repaired;
    for (int round = 0; round < 2; ++round) {
      const rules::Document document{all.empty() ? review_.object() : View(repaired), subject_};
      const rules::Scope scope{.old = review_.oldSummary(), .repairsOnly = true, .alsoWaived = waived_};
      Findings found = rules::evaluate(document.object, subject_, environment_, scope);
      std::erase_if(found, [](const Finding& finding) {
        return std::ranges::none_of(finding.candidates, &rules::Candidate::unasked);
      });
      rules::giveRemedies(found, document, environment_, scope);
      std::erase_if(found, [](const Finding& finding) { return finding.patch.empty(); });
      keepOnlyNew(found);
      if (found.empty()) break;
      std::ranges::move(found, std::back_inserter(all));
      repaired = copyOf(review_.object()).patch(rules::combinedPatch(all));
    }
    return all;
  }

  // Warnings on a controller's pod reach nobody, so the pod carries them.
  void annotateWithFindings(Verdict& verdict) const {
    const Json repaired = verdict.patch.empty() ? Json() : copyOf(review_.object()).patch(verdict.patch);
    const std::string text = findingsAnnotation(judge(repaired.is_null() ? review_.object() : View(repaired)));
    const View annotations = rules::annotationsOf(review_.object());
    if (text.empty() || annotations["gpu-preflight/findings"].str() == text) return;
    if (annotations.isObject()) {
      verdict.patch.push_back(
          {{"op", "add"}, {"path", "/metadata/annotations/gpu-preflight~1findings"}, {"value", text}});
    } else {
      verdict.patch.push_back(
          {{"op", "add"}, {"path", "/metadata/annotations"}, {"value", {{"gpu-preflight/findings", text}}}});
    }
  }

  const Review& review_;
  const rules::Environment& environment_;
  const Policy& policy_;
  Subject subject_;
  bool release_;
  rules::RuleIds waived_;
};

}  // namespace

Verdict decide(Phase phase, const Review& review, const rules::Environment& environment, const Policy& policy) {
  if (!review.needsJudging()) return {};
  const Judgement judgement(review, environment, policy);
  return phase == Phase::Mutate ? judgement.mutate() : judgement.validate();
}

}  // namespace preflight::admission
