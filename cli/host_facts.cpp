#include "cli/host_facts.hpp"

#include "cli/progress.hpp"

namespace preflight::cli {

void addHostFacts(kube::Api& api, const Arguments& arguments, const rules::Catalog& catalog, kube::Survey& survey) {
  if (!arguments.probeRun.wanted) return;
  std::optional<Progress> progress(std::in_place);
  const auto onNote = [&](std::string_view text) {
    // Wipes its line.
    progress.emplace();
    printNote(text);
  };
  const auto onProgress = [&](std::size_t done, std::size_t all) {
    progress->show([&] { return fmt::format("probing; {} of {} done", done, counted(all, "node")); });
  };
  survey.objects[rules::Kind::HostFacts] = kube::probeNodes(api, catalog, arguments.probeRun, {onNote, onProgress});
}

void reportDoubtsOfHosts(const rules::StateBuilder& state, const Arguments& arguments, Time now,
                         report::Report& report) {
  for (auto& doubt : state.doubtsOfHosts(now)) {
    // Only the text report is sure to be read by a person.
    if (arguments.output != "text") printNote(doubt);
    report.skipped.insert({.reason = std::move(doubt), .gap = rules::Skipped::Gap::HostFacts});
  }
}

}  // namespace preflight::cli
