//===- Compare.cpp - compare: the findings that earlier campaigns lack ----===//

#include "fuzz/commands/Commands.h"

#include "fuzz/campaign/Status.h"
#include "fuzz/commands/Revisit.h"

#include "llvm/Support/FileSystem.h"

using namespace llvm;

namespace rmstruct {

/// The best failure of \p Found as it shows today with \p Plugins; nothing if it does not.
static std::optional<Failure> asItFailsNow(const Campaign &Store, const Finding &Found,
                                           const std::vector<std::string> &Plugins) {
  SubjectChanges Changes;
  Changes.Plugins = Plugins;
  std::optional<Revisit> Old =
      expectedToOptional(Revisit::load(Store.failureFolder(Found.best().Program), Changes));
  if (!Old || expectedToOptional(refreshCause(Old->Tools, Old->Case)) != Found.Why.Outcome)
    return std::nullopt;
  return std::move(Old->Case.Info);
}

/// Either night may have had the luckier reduction.
static bool isSameFinding(const Failure &A, const Failure &B) {
  return groupFailures({A, B}).size() == 1;
}

/// Whether a finding of \p Earlier has the cause of \p Fresh, and still fails where that does.
static bool isExplained(const Failure &Fresh, const Campaign &Earlier) {
  return any_of(Earlier.findings(), [&](const Finding &Old) {
    // Without a culprit, only a replay can tell the cause.
    if (Old.Why.Culprit.empty() ? Old.Why.Outcome != Fresh.Why.Outcome
                                : !isSameFinding(Old.best(), Fresh))
      return false;
    const std::optional<Failure> Now = asItFailsNow(Earlier, Old, Fresh.Tested.Plugins);
    return Now && isSameFinding(*Now, Fresh);
  });
}

Expected<ExitCode> compareMain(StringRef Folder, ArrayRef<std::string> Earlier,
                               const Presentation &Show) {
  Expected<Campaign> Store = Campaign::read(Folder);
  if (!Store)
    return Store.takeError();
  std::vector<std::pair<Finding, Failure>> Fresh;
  for (const Finding &Found : Store->findings()) {
    std::optional<Failure> Now;
    if (Found.Why.Culprit.empty())
      Now = asItFailsNow(*Store, Found, Found.best().Tested.Plugins);
    if (Show.Known.linkOf(Found).empty())
      Fresh.emplace_back(Found, Now.value_or(Found.best()));
  }
  for (const std::string &Path : Earlier) {
    if (Fresh.empty() || sys::fs::equivalent(Path, Folder))
      continue;
    Expected<Campaign> Other = Campaign::read(Path);
    if (!Other)
      return Other.takeError();
    erase_if(Fresh, [&](const auto &Each) { return isExplained(Each.second, *Other); });
  }

  std::string Text = "new findings: " + std::to_string(Fresh.size()) + "\n";
  json::Array New;
  for (const Finding &Found : make_first_range(Fresh)) {
    Text += describeFinding(*Store, Found);
    New.push_back(findingJSON(*Store, Found));
  }
  json::Array Old;
  for (const Finding &Found : Store->findings())
    if (none_of(Fresh, [&](const auto &Each) { return Each.first.Members == Found.Members; }))
      Old.push_back(findingJSON(*Store, Found, Show.Known));
  const json::Value Result =
      json::Object{{"format", CampaignFormat}, {"new", std::move(New)}, {"known", std::move(Old)}};
  outs() << (Show.AsJSON ? toIndented(Result) : Text);
  return Fresh.empty() ? ExitSuccess : ExitFinding;
}

} // namespace rmstruct
