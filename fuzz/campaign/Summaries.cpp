//===- Summaries.cpp - A campaign for a CI system: JUnit and Markdown -----===//

#include "fuzz/campaign/Summaries.h"

#include "fuzz/campaign/Examples.h"
#include "fuzz/campaign/Status.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace rmstruct {

static std::string validUTF8(StringRef Bytes) {
  return json::isUTF8(Bytes) ? Bytes.str() : json::fixUTF8(Bytes);
}

/// XML has no way to write most control characters, nor U+FFFE and U+FFFF.
static std::string xmlText(StringRef Bytes) {
  std::string Text = validUTF8(Bytes);
  for (size_t At = 0; At < Text.size(); ++At) {
    if (const StringRef Rest = StringRef(Text).substr(At);
        Rest.starts_with("\uFFFE") || Rest.starts_with("\uFFFF"))
      Text.replace(At, 3, "\uFFFD");
    else if (static_cast<unsigned char>(Text[At]) < ' ' && Text[At] != '\n' && Text[At] != '\t')
      Text[At] = '?';
  }
  std::string Escaped;
  raw_string_ostream OS(Escaped);
  printHTMLEscaped(Text, OS);
  return Escaped;
}

std::string statusJUnit(const Campaign &Store, const KnownFindings &Known) {
  const std::vector<Finding> Findings = Store.findings();
  std::string Cases;
  size_t Tests = 0;
  auto Add = [&](StringRef Class, StringRef Name, const std::string &Body) {
    Cases += formatv("    <testcase classname=\"{0}\" name=\"{1}\">{2}</testcase>\n", Class,
                     xmlText(Name), Body);
    ++Tests;
  };
  for (const auto &[Mode, Count] : Store.totals().Modes)
    Add("modes", Mode, formatv("<system-out>{0} modules</system-out>", Count));
  size_t Skipped = 0;
  for (const Finding &Found : Findings) {
    const StringRef Link = Known.linkOf(Found);
    Skipped += !Link.empty();
    Add("findings", Found.id(),
        Link.empty()
            ? formatv("<failure type=\"{0}\" message=\"{1}\">{2}</failure>",
                      nameOf(Found.cause().Outcome), xmlText(Found.cause().title()),
                      xmlText(describeFinding(Store, Found) + "\n" + Found.best().Description))
                  .str()
            : formatv("<skipped message=\"known: {0}\"/>", xmlText(Link)).str());
  }
  for (const auto &[Id, Link] : Known.absentFrom(Findings))
    Add("findings", Id, "<system-out>no longer occurs: " + xmlText(Link) + "</system-out>");
  const bool Blind = !Store.whyInconclusive().empty();
  if (Blind)
    Add("campaign", "judged", "<error message=\"" + xmlText(Store.whyInconclusive()) + "\"/>");
  return formatv("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
                 "  <testsuite name=\"{0}\" tests=\"{1}\" failures=\"{2}\" errors=\"{3}\" "
                 "skipped=\"{4}\" time=\"{5:F1}\">\n{6}  </testsuite>\n</testsuites>\n",
                 xmlText(Store.folder()), Tests, Findings.size() - Skipped, Blind ? 1 : 0, Skipped,
                 Store.totals().Seconds, Cases);
}

/// On one line, with nothing that Markdown would read as markup or as the end of a cell.
static std::string markdownText(StringRef Bytes) {
  std::string Text;
  for (char C : validUTF8(Bytes)) {
    if (C == '<' || C == '>' || C == '&')
      Text += C == '<' ? "&lt;" : C == '>' ? "&gt;" : "&amp;";
    else if (StringRef("\\`*_[]|~$!#").contains(C))
      Text += {'\\', C};
    else
      Text += static_cast<unsigned char>(C) < ' ' ? ' ' : C;
  }
  return Text;
}

static std::string markdownLink(StringRef Link) {
  const bool IsAddress = (Link.starts_with("https://") || Link.starts_with("http://")) &&
                         all_of(Link, isPrint) && Link.find_first_of("<>|`\\\"") == StringRef::npos;
  return IsAddress ? "<" + Link.str() + ">" : markdownText(Link);
}

std::string statusMarkdown(const Campaign &Store, const KnownFindings &Known) {
  const std::vector<Finding> Findings = Store.findings();
  std::string Text = "# Campaign " + markdownText(Store.folder()) + "\n\n";
  for (const auto &[Label, Value] : statusLines(Store))
    Text += "- " + Label + ": " + markdownText(Value) + "\n";
  if (const std::string Why = Store.whyInconclusive(); !Why.empty())
    Text += "\n**Inconclusive:** " + markdownText(Why) + "\n";
  if (!Store.totals().Causes.empty())
    Text += "\n## Not judged\n\n| Kind | Cause | Count | Example |\n|---|---|---|---|\n";
  for (const auto &[Why, Count] : Store.totals().Causes)
    Text += formatv("| {0} | {1} | {2} | {3} |\n", Why.Kind, markdownText(Why.Cause), Count,
                    markdownText(readExample(Store.folder(), Why).value_or(Example()).Folder));
  Text += formatv("\n## Findings: {0}\n", Findings.size());
  if (!Findings.empty())
    Text += "\n| ID | State | Fault | Culprit | Shortest pipeline | Programs | Lines | Commit |\n"
            "|---|---|---|---|---|---|---|---|\n";
  for (const Finding &Found : Findings) {
    const Failure &Best = Found.best();
    const StringRef Link = Known.linkOf(Found);
    Text += formatv("| {0} | {1} | {2} | {3} | {4} | {5} | {6}{7} | {8} |\n", Found.id(),
                    Link.empty() ? "new" : "known: " + markdownLink(Link),
                    markdownText(Found.cause().title()), markdownText(Best.culpritText()),
                    markdownText(Best.shortestPipeline()), Found.Members.size(), Best.Lines,
                    Best.reductionText(), markdownText(Best.Commit));
  }
  const std::map<std::string, std::string> Absent = Known.absentFrom(Findings);
  if (!Absent.empty())
    Text += "\n## Known findings that no longer occur\n\n";
  for (const auto &[Id, Link] : Absent)
    Text += "- " + Id + ": " + markdownLink(Link) + "\n";
  return Text;
}

} // namespace rmstruct
