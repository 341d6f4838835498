#include "cli/report/finding_lines.hpp"
#include "cli/report/fleet.hpp"

namespace preflight::report {
namespace {

constexpr std::string_view kPageStart = R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>GPU nodes</title>
<style>
:root { color-scheme: light dark; --ink: #1c2128; --dim: #57606a; --page: #fff; --line: #d0d7de; --soft: #f3f5f7;
        --good: #1a7f37; --bad: #c21f2b; --wait: #8a5a00; }
@media (prefers-color-scheme: dark) {
  :root { --ink: #e6edf3; --dim: #9da7b1; --page: #0d1117; --line: #3d444d; --soft: #191f27;
          --good: #4ac26b; --bad: #ff7b72; --wait: #e3b341; }
}
body { font: 15px/1.45 system-ui, sans-serif; color: var(--ink); background: var(--page); max-width: 68rem;
       margin: 0 auto; padding: 1rem; overflow-wrap: anywhere; }
h1 { font-size: 1.4rem; margin: 0; } h2 { font-size: 1.1rem; margin: 1.6rem 0 .5rem; }
h3 { font-size: .95rem; margin: .7rem 0 .3rem; } p { margin: .3rem 0; } small, th, dt { color: var(--dim); }
code { font: .88em ui-monospace, monospace; background: var(--soft); padding: .1em .3em; }
.map { display: flex; flex-wrap: wrap; gap: 3px; }
.node { min-width: 18px; line-height: 18px; font-size: 12px; text-align: center; border: 1px solid var(--good);
        color: var(--good); border-radius: 3px; }
.node.other, .node.broken { padding: 0 .4em; font-weight: 600; }
.node.other { border: 1px dashed var(--wait); color: var(--wait); }
.node.broken { border-color: var(--bad); background: var(--bad); color: var(--page); }
.wide { overflow-x: auto; } table { border-collapse: collapse; width: 100%; overflow-wrap: normal; }
th, td { text-align: left; padding: .3rem .8rem .3rem 0; border-bottom: 1px solid var(--line); }
td:first-child { overflow-wrap: anywhere; min-width: 8rem; }
th { font-size: .75rem; } tr.broken { font-weight: 700; color: var(--bad); }
.bar { width: 6rem; height: .7rem; border: 1px solid var(--dim); } .bar div { height: 100%; background: var(--dim); }
article { border: 1px solid var(--line); border-left: 5px solid var(--wait); padding: 0 .8rem; margin: .6rem 0; }
article.error { border-left-color: var(--bad); }
dl { display: grid; grid-template-columns: max-content minmax(0, 1fr); gap: .2rem .7rem; margin: .4rem 0 .7rem; }
dd { margin: 0; }
@media (max-width: 48rem) {
  tr { display: flex; flex-wrap: wrap; align-items: center; padding: .3rem 0; border-bottom: 1px solid var(--line); }
  tr:first-child { display: none; } td { padding: 0 .8rem 0 0; border: 0; overflow-wrap: anywhere; }
  td:first-child { width: 100%; font-weight: 700; }
  td + td[data-name]::before { content: attr(data-name) " "; font-size: .7rem; color: var(--dim); }
}
</style></head><body>
)";

std::string asHtmlText(std::string_view text) {
  return withEntities(printable(text));
}

std::string_view styleOf(const rules::NodeStatus& node) {
  if (node.state == rules::NodeState::Ready) return "ready";
  return node.broken() ? "broken" : "other";
}

// A node that is not ready has a mark and its name, so that it stands out without colour too.
std::string mapAsHtml(const Report& report) {
  std::map<std::string, std::vector<const rules::NodeStatus*>> pools;
  for (const auto& node : report.nodes) pools[groupNameOf(node)].push_back(&node);
  std::string html = "<h2>Nodes by pool</h2>\n";
  for (const auto& [name, nodes] : pools) {
    html += fmt::format("<h3>{} <small>{}</small></h3><div class=\"map\">\n", asHtmlText(name),
                        counted(nodes.size(), "node"));
    for (const auto* node : nodes) {
      const auto content =
          styleOf(*node) == "ready" ? "&#10003;" : (node->broken() ? "&#10005; " : "? ") + asHtmlText(node->name);
      html += fmt::format("<span class=\"node {}\" title=\"{}: {}\">{}</span>\n", styleOf(*node),
                          asHtmlText(node->name), node->describeState(), content);
    }
    html += "</div>\n";
  }
  return html;
}

std::string tableAsHtml(const Report& report) {
  std::string html = fmt::format("<h2>GPUs and their use</h2>\n<div class=\"wide\"><table>\n<tr><th>{}<th>USAGE\n",
                                 join(kFleetColumns, "<th>"));
  for (const auto& row : fleetRowsOf(report, false)) {
    html += fmt::format("<tr class=\"{}\">", styleOf(row.total));
    const Strings cells = cellsOf(row);
    for (std::size_t column = 0; column < cells.size(); ++column)
      html += fmt::format("<td data-name=\"{}\">{}", kFleetColumns.at(column), asHtmlText(cells[column]));
    const auto used = row.total.used.value_or(0);
    const auto units = row.total.used ? std::max(used, row.total.units) : 0;
    html += units == 0 ? "<td>\n"
                       : fmt::format(
                             "<td><div class=\"bar\" role=\"img\" aria-label=\"{0}% used\"><div "
                             "style=\"width:{0}%\"></div></div>\n",
                             used * 100 / units);
  }
  html += "</table></div>\n";
  for (const auto& note : usageNotesOf(report))
    html += fmt::format("<p><small>{}.</small></p>\n", asHtmlText(capitalised(note)));
  return html;
}

std::string chainsAsHtml(const Report& report) {
  std::string html = "<h2>How far the stack gets</h2>\n";
  for (const auto& chain : report.chains) {
    Strings links;
    for (const auto& [name, state] : chain.links)
      links.push_back(
          fmt::format("<{0}>{1} ({2})</{0}>", name == chain.stopsAt ? "strong" : "span", asHtmlText(name), state));
    html +=
        fmt::format("<p><small>On {}:</small> {}</p>\n", asHtmlText(chain.nodes.describe()), join(links, " &rarr; "));
  }
  return html;
}

std::string findingsAsHtml(const Report& report) {
  std::string html = "<h2>Findings</h2>\n";
  for (const auto& [entry, prediction] : shownFindingsOf(report)) {
    const rules::Finding& finding = entry->finding;
    html += fmt::format("<article class=\"{0}\"><h3>{0}[{1}] {2}</h3><dl>\n", toString(finding.severity),
                        asHtmlText(finding.rule), asHtmlText(finding.object.describe()));
    for (const auto& [label, text, verbatim] : linesOf(finding, true))
      html += fmt::format("<dt>{0}</dt><dd><{2}>{1}</{2}></dd>\n", label, asHtmlText(text), verbatim ? "code" : "span");
    html += "</dl></article>\n";
  }
  html += fmt::format("<p>{}.</p>\n", asHtmlText(tallyOf(report)));
  Strings gaps;
  for (const auto& note : notesOf(report)) gaps.push_back(asHtmlText(note.describe()));
  for (const auto& [reason, ids] : skippedByReason(report))
    gaps.push_back(asHtmlText(fmt::format("{}, because {}", join(ids), reason)));
  return gaps.empty() ? html
                      : fmt::format("{}<details><summary>What was not judged</summary><ul><li>{}</ul></details>\n",
                                    html, join(gaps, "<li>"));
}

}  // namespace

std::string asHtml(const Report& report) {
  std::string html = fmt::format("{}<h1>{}</h1>\n<p><small>Read from {} at {}</small></p>\n", kPageStart,
                                 asHtmlText(readyCountOf(report)), asHtmlText(report.origin), formatTime(report.time));
  if (report.health) html += fmt::format("<p>{}.</p>\n", asHtmlText(report.health->summary));
  if (!report.nodes.empty()) html += mapAsHtml(report) + tableAsHtml(report);
  if (!report.chains.empty()) html += chainsAsHtml(report);
  return html + findingsAsHtml(report) + "</body></html>\n";
}

}  // namespace preflight::report
