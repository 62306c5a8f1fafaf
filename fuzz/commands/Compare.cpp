//===- Compare.cpp - compare: the findings that earlier campaigns lack ----===//

#include "fuzz/commands/Commands.h"

#include "fuzz/campaign/Replays.h"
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
  if (!Old || expectedToOptional(refreshCause(Old->Tools, Old->Case)) != Found.cause().Outcome)
    return std::nullopt;
  return std::move(Old->Case.Info);
}

static Identity identityOf(const Failure &Info) { return groupFailures(Info).front().Who; }

/// Whether a finding of \p Earlier has the cause of \p Fresh, still fails with \p Plugins, and was
/// never seen to be fixed.
static bool isExplained(const Identity &Fresh, const std::vector<std::string> &Plugins,
                        const Campaign &Earlier) {
  Replays Last = expectedToOptional(Replays::read(Earlier.folder())).value_or(Replays());
  return any_of(Earlier.findings(), [&](const Finding &Old) {
    if (const auto Seen = Last.ById.find(Old.id());
        Seen != Last.ById.end() &&
        (Seen->second.State == ReplayState::Fixed || Seen->second.CameBack))
      return false;
    // Without a culprit, only a replay can tell the cause.
    const bool IsOld = Old.cause().Culprit.empty();
    if (IsOld ? Old.cause().Outcome != Fresh.cause().Outcome : !Old.Who.isSameAs(Fresh))
      return false;
    const std::optional<Failure> Now = asItFailsNow(Earlier, Old, Plugins);
    return Now && (!IsOld || identityOf(*Now).isSameAs(Fresh));
  });
}

Expected<ExitCode> compareMain(StringRef Folder, ArrayRef<std::string> Earlier,
                               const Presentation &Show) {
  Expected<Campaign> Store = Campaign::read(Folder);
  if (!Store)
    return Store.takeError();
  std::vector<std::pair<Finding, Identity>> Fresh;
  for (const Finding &Found : Store->findings()) {
    std::optional<Failure> Now;
    if (Found.cause().Culprit.empty())
      Now = asItFailsNow(*Store, Found, Found.best().Tested.Plugins);
    if (Show.Known.linkOf(Found).empty())
      Fresh.emplace_back(Found, Now ? identityOf(*Now) : Found.Who);
  }
  for (const std::string &Path : Earlier) {
    if (Fresh.empty() || sys::fs::equivalent(Path, Folder))
      continue;
    Expected<Campaign> Other = Campaign::read(Path);
    if (!Other)
      return Other.takeError();
    erase_if(Fresh, [&](const auto &Each) {
      return isExplained(Each.second, Each.first.best().Tested.Plugins, *Other);
    });
  }

  std::string Text = "new findings: " + std::to_string(Fresh.size()) + "\n";
  std::string Open;
  json::Array New;
  json::Array Old;
  for (const Finding &Found : Store->findings()) {
    const bool IsNew =
        any_of(Fresh, [&](const auto &Each) { return Each.first.id() == Found.id(); });
    const bool IsAccepted = !Show.Known.linkOf(Found).empty();
    json::Object Fields = findingJSON(*Store, Found, Show.Known);
    Fields["state"] = IsNew ? "new" : IsAccepted ? "accepted" : "open";
    (IsNew ? New : Old).push_back(std::move(Fields));
    if (!IsAccepted)
      (IsNew ? Text : Open) += describeFinding(*Store, Found);
  }
  if (!Open.empty())
    Text += "open, since an earlier campaign has them and nobody has accepted them:\n" + Open;
  const json::Value Result =
      json::Object{{"format", CampaignFormat}, {"new", std::move(New)}, {"known", std::move(Old)}};
  outs() << (Show.AsJSON ? toIndented(Result) : Text);
  return Fresh.empty() ? ExitSuccess : ExitFinding;
}

} // namespace rmstruct
