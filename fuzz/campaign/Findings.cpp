//===- Findings.cpp - Group failures by cause -----------------------------===//

#include "fuzz/campaign/Findings.h"

#include <set>

using namespace llvm;

namespace rmstruct {

/// Orders failures from the most to the least readable.
static auto readability(const Failure &Info) {
  return std::tuple(!Info.showsCause(), Info.Lines, Info.Program.name());
}

/// Those that need the least come first, so each founds a finding before one that it explains.
static auto foundingOrder(const Failure &Info) {
  const Cause Why = Info.cause();
  return std::tuple(Why.Size, !Why.Signature.empty(), Why.Changes.size(), Why.Constructs.size(),
                    readability(Info));
}

/// An ID that has been given goes before one that is worked out, and no two findings share one.
static void giveIds(std::vector<Finding> &Findings) {
  std::set<std::string> Taken;
  for (Finding &F : Findings) {
    // They are elements of one array, so this is the order of the journal.
    sort(F.Members);
    for (const Failure *Member : F.Members)
      if (F.id().empty() && !Member->Id.empty() && Taken.insert(Member->Id).second)
        F.Who.Id = Member->Id;
  }
  for (Finding &F : Findings)
    for (std::string Id = F.cause().id(); F.id().empty();
         Id = hashedName(nameOf(F.cause().Outcome), Id))
      if (Taken.insert(Id).second)
        F.Who.Id = Id;
  for (Finding &F : Findings) {
    std::set<std::string> Former;
    for (const Failure *Member : F.Members) {
      Former.insert(Member->Id);
      Former.insert(Member->Reduced ? Member->cause().id() : "");
    }
    copy_if(Former, std::back_inserter(F.Who.FormerIds),
            [&](const std::string &Id) { return !Id.empty() && !Taken.contains(Id); });
  }
}

std::vector<Finding> groupFailures(ArrayRef<Failure> Failures) {
  std::multimap<decltype(foundingOrder(Failures.front())), const Failure *> Order;
  for (const Failure &Info : Failures)
    Order.emplace(foundingOrder(Info), &Info);

  std::vector<Finding> Findings;
  for (const Failure *Info : make_second_range(Order)) {
    const Cause Why = Info->cause();
    const bool IsMinimal = Why.Size == Extent::Minimal;
    // Of several that would do, the last is the most specific, and one that its family has met is
    // the likeliest.
    auto IsKin = [&](const Failure *Other) { return Other->Family == Info->Family; };
    auto Home = find_if(reverse(Findings), [&](const Finding &F) {
      return F.cause().explains(Why) && (IsMinimal || any_of(F.Members, IsKin));
    });
    if (Home == Findings.rend())
      Home = find_if(reverse(Findings), [&](const Finding &F) { return F.cause().explains(Why); });
    if (Home == Findings.rend()) {
      Findings.push_back({{"", {}, {Why}}, {Info}});
      continue;
    }
    Home->Members.push_back(Info);
    if (IsMinimal && none_of(Home->Who.Causes, [&](const Cause &Own) { return Own == Why; }))
      Home->Who.Causes.push_back(Why);
  }
  giveIds(Findings);
  for (Finding &F : Findings)
    sort(F.Members, [](auto *A, auto *B) { return readability(*A) < readability(*B); });
  sort(Findings, [](const Finding &A, const Finding &B) {
    return std::pair(B.Members.size(), A.id()) < std::pair(A.Members.size(), B.id());
  });
  return Findings;
}

Worth worthOfReducing(ArrayRef<Finding> Known, const Failure &Fresh,
                      function_ref<bool(const Finding &)> IsAccepted) {
  const Cause Why = Fresh.cause();
  uint64_t Number = 1;
  bool Covered = false;
  bool MayHide = false;
  for (const Finding &F : Known) {
    if (F.cause().hasCulpritOf(Why) && F.cause().Signature == Why.Signature)
      Number += count_if(F.Members, [&](auto *Other) { return Other->Family == Fresh.Family; });
    if (!F.cause().explains(Why))
      continue;
    // If the culprit does nothing here but that fault's edits, no other fault can hide.
    if (!Why.Changes.empty() && Why.Changes == F.cause().Changes &&
        F.cause().Size == Extent::Minimal)
      return Worth::No;
    Covered = true;
    MayHide |= Why.Signature.empty() && Why.Outcome == Verdict::Mismatch && IsAccepted(F);
  }
  // A signature tells the cause, whatever the family.
  if (!Covered || (Number == 1 && Why.Signature.empty()))
    return Worth::Always;
  return MayHide || Number <= 4 || isPowerOf2_64(Number) ? Worth::IfThereIsTime : Worth::No;
}

} // namespace rmstruct
