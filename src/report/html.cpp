#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>

#include "base/text.h"
#include "base/units.h"
#include "gate/baseline.h"
#include "report/escape.h"
#include "report/graph.h"
#include "report/page_parts.h"
#include "report/report.h"
#include "report/sizes.h"
#include "report/wording.h"

namespace planlint {
namespace {

constexpr std::pair<std::string_view, std::string_view> kPageAssets[] = {
#include "page_assets.inc"
};
constexpr std::string_view kStyleSheet = kPageAssets[0].second;
constexpr std::string_view kScript = kPageAssets[1].second;

// Every finding is on the page, but a browser needs seconds for each thousand graphs.
constexpr size_t kMaxGraphs = 500;
constexpr size_t kOpenSections = 5;

/// What a section comes to, best first.
enum class Standing : uint8_t { Clean, NothingNew, PartlyUnknown, Unknown, Findings };

/// A plan with its findings, or those findings of a file that belong to no plan.
struct Section {
  const FileOutcome* file;
  const PlanSummary* plan;
  std::vector<const Reported*> findings;  ///< The worst first.
  Standing standing = Standing::Findings;
  std::string title;
  std::string id;  ///< The same in the next run's report, so that a link lasts.
};

/// Among findings of one severity, a known size comes first: it is a danger, and an unknown one only may be.
auto gravity_of(const Reported* finding) {
  return std::tuple(finding->fails, finding->severity, finding->size);
}

/// Having no finding means little unless the plan's inputs and broadcasts could be sized.
Standing standing_of(const PlanSummary& plan) {
  const std::vector<Step>& steps = plan.steps;
  bool has_known = false;
  bool has_unknown = false;
  for (size_t id = 0; id < steps.size(); ++id) {
    const bool is_leaf = id + 1 == steps.size() || steps[id + 1].parent != static_cast<NodeId>(id);
    if (is_leaf || steps[id].op == Op::Broadcast)
      (steps[id].size.rows.judged.at_most() ? has_known : has_unknown) = true;
  }
  if (has_unknown) return has_known ? Standing::PartlyUnknown : Standing::Unknown;
  return plan.clean ? Standing::Clean : Standing::NothingNew;
}

/// A captured plan goes by the line of the job that ran it.
std::string title_of(const Section& section) {
  if (section.plan == nullptr) return section.file->path;
  const std::vector<Step>& steps = section.plan->steps;
  return steps.empty() || steps[0].origin.empty() ? plan_title(*section.file, *section.plan)
                                                  : steps[0].origin;
}

std::vector<Section> sections_of(const Outcome& outcome) {
  std::vector<Section> sections;
  for (const FileOutcome& file : outcome.files) {
    const size_t first = sections.size();
    for (const PlanSummary& plan : file.plans) sections.push_back({&file, &plan});
    sections.push_back({&file, nullptr});
    for (const Reported& finding : file.findings)
      sections[first + finding.plan.value_or(file.plans.size())].findings.push_back(&finding);
    if (sections.back().findings.empty()) sections.pop_back();
  }
  std::unordered_map<std::string, size_t> namesakes;
  for (Section& section : sections) {
    std::ranges::stable_sort(section.findings, std::greater(), gravity_of);
    if (section.findings.empty()) section.standing = standing_of(*section.plan);
    section.title = title_of(section);
    section.id = fmt::format("plan-{}-{}", stable_hash(section.title), ++namesakes[section.title]);
  }
  std::ranges::stable_sort(sections, std::greater(), [](const Section& section) {
    return std::pair(section.standing, section.findings.empty()
                                           ? std::nullopt
                                           : std::optional(gravity_of(section.findings[0])));
  });
  return sections;
}

std::string link_to(std::string_view id, std::string_view what) {
  return fmt::format(R"(<a class="link" href="#{}" aria-label="Link to this {}">#</a>)", id, what);
}

std::string source_html(const Location& place) {
  if (place.source.empty()) return "";
  std::string html = R"(<pre class="source">)";
  for (const SourceLine& line : place.source) {
    html += fmt::format(R"(<{0} data-line="{1}">{2}</{0}>)", line.number == place.line ? "mark" : "span",
                        line.number, html_text(replace_all(line.text, "\t", "    ")));
  }
  return html + "</pre>";
}

std::string finding_card(const Reported& finding) {
  const std::string id = "finding-" + replace_all(finding.fingerprint, ":", "-");
  const std::string_view severity = name_of(finding.severity);
  std::string html =
      fmt::format(R"(<article class="finding {}" id="{}" data-node="{}" tabindex="0"><header>{}<b>{}</b> )"
                  R"(<span class="place">{}:{}</span>{}</header><h3>{}</h3>{}<dl>)",
                  severity, id, finding.node, badge(severity, severity), finding.rule,
                  html_text(finding.location.file), finding.location.line, link_to(id, "finding"),
                  html_text(finding.message), source_html(finding.location));
  for (const Remark& remark : remarks_on(finding))
    html += fmt::format("<dt>{}</dt><dd>{}</dd>", remark.label, html_text(remark.text));
  html += "</dl>";
  for (const Snippet& snippet : finding.fix.snippets) {
    const std::string code = labelled(snippet);
    html += "<pre>";
    for (const std::string_view line : lines_of(code)) html += html_text(line) + "<br>";
    html += "</pre>";
  }
  return html + "</article>\n";
}

std::string badges_of(const Section& section) {
  switch (section.standing) {
    case Standing::Clean: return badge("clean", "clean");
    case Standing::NothingNew: return badge("note", "nothing new");
    case Standing::PartlyUnknown: return badge("unsized", "some sizes unknown");
    case Standing::Unknown: return badge("unsized", "sizes unknown");
    case Standing::Findings: break;
  }
  std::string html;
  for (const Severity severity : {Severity::Error, Severity::Warning, Severity::Note}) {
    if (const size_t count = std::ranges::count(section.findings, severity, &Reported::severity); count != 0)
      html += badge(name_of(severity), format_count(count, name_of(severity)));
  }
  return html;
}

std::string figure_html(const Section& section) {
  return R"(<figure><div class="tools"><button data-zoom="out" aria-label="Zoom out">&minus;</button>)"
         R"(<button data-zoom="in" aria-label="Zoom in">+</button><button data-zoom="fit">Fit</button></div>)"
         R"(<div class="canvas">)" +
         plan_graph(section.plan->steps, section.findings) +
         R"(</div><dl class="facts" tabindex="0" aria-label="The chosen operator"></dl></figure>)";
}

std::string section_html(const Section& section, size_t rank) {
  const bool has_findings = !section.findings.empty();
  const bool is_drawn = section.plan != nullptr && rank < kMaxGraphs;
  std::string html = fmt::format(R"(<details id="{}"{}><summary>{}{}{})", section.id,
                                 rank == 0 || (has_findings && rank < kOpenSections) ? " open" : "",
                                 badges_of(section), html_text(section.title), link_to(section.id, "plan"));
  if (has_findings) html += R"(<span class="worst">)" + html_text(section.findings[0]->message) + "</span>";
  html += R"(</summary><div class="body">)" + (is_drawn ? figure_html(section) : "") + "<aside>";
  for (const Reported* finding : section.findings) html += finding_card(*finding);
  if (is_drawn) html += size_tables(section.plan->steps);
  return html + "</aside></div></details>\n";
}

constexpr std::string_view kFilterForm = R"(<div class="filter" role="search" hidden>
<input type="search" placeholder="Filter by file, table, rule or text" aria-label="Filter">
<select aria-label="Plans to show"><option value="*">All plans</option><option value=".finding">With findings</option>
<option value=".finding.error">With errors</option><option value=".unsized">With unknown sizes</option></select>
<output></output></div>
)";

constexpr std::string_view kLegend = R"(<footer>Rows flow upward, and a wider edge carries more of them.
Sizes are <span class="measured">&#10003; measured</span> or <span class="estimated">&asymp; estimated</span>,
and a dashed edge is unknown. Projections, sorts and shuffles are folded away.
Arrow keys move between operators.</footer>
)";

}  // namespace

std::string html_report(const Outcome& outcome, const ReportStyle&) {
  const std::string summary = summary_line(outcome);
  std::string html = page_start(summary, kStyleSheet, /*has_script=*/true);
  html += fmt::format("<div class=\"top\"><h1>planlint <span>{}</span></h1>{}</div>\n", summary, kFilterForm);
  for (const InputError* error : outcome.errors()) html += error_html(*error);
  const std::vector<Section> sections = sections_of(outcome);
  std::vector<std::string> notes = outcome.notes;
  if (sections.size() > kMaxGraphs)
    notes.push_back(
        fmt::format("only the first {} plans are drawn, and have their sizes listed", kMaxGraphs));
  for (const std::string& note : notes) html += note_html(note);
  for (size_t rank = 0; rank < sections.size(); ++rank) html += section_html(sections[rank], rank);
  html += fmt::format("{}<script>{}</script></body></html>\n", kLegend, kScript);
  return html;
}

}  // namespace planlint
