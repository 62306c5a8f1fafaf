//===- Findings.cpp - Group failures by cause -----------------------------===//

#include "fuzz/campaign/Findings.h"

using namespace llvm;

namespace rmstruct {

bool Finding::covers(const Failure &Other) const {
  return Why.explains(Other.Why, Other.isMinimal());
}

/// Orders failures from the most to the least readable.
static auto readability(const Failure &Info) {
  return std::tuple(!Info.showsCause(), Info.Lines, Info.Program.name());
}

std::vector<Finding> groupFailures(ArrayRef<Failure> Failures) {
  // Those that need the least come first, so each founds a finding before one that it explains.
  SmallVector<const Failure *> Order(make_pointer_range(Failures));
  sort(Order, [](const Failure *A, const Failure *B) {
    return std::tuple(!A->isMinimal(), !A->showsCause(), A->Why.Constructs.size(),
                      readability(*A)) <
           std::tuple(!B->isMinimal(), !B->showsCause(), B->Why.Constructs.size(), readability(*B));
  });

  std::vector<Finding> Findings;
  for (const Failure *Info : Order) {
    // Without a reduction the constructs say what the program has, not what the fault needs.
    Cause Why = Info->Why;
    if (!Info->showsCause())
      Why.Constructs.clear();
    // Of several that would do, the last is the most specific, and one that its family has met is
    // the likeliest.
    auto IsKin = [&](const Failure *Other) { return Other->Family == Info->Family; };
    auto Home = find_if(reverse(Findings), [&](const Finding &F) {
      return F.covers(*Info) && (Info->isMinimal() || any_of(F.Members, IsKin));
    });
    if (Home == Findings.rend())
      Home = find_if(reverse(Findings), [&](const Finding &F) { return F.covers(*Info); });
    if (Home == Findings.rend())
      Findings.push_back({Why, {Info}});
    else
      Home->Members.push_back(Info);
  }
  for (Finding &F : Findings)
    sort(F.Members, [](auto *A, auto *B) { return readability(*A) < readability(*B); });
  sort(Findings, [](const Finding &A, const Finding &B) {
    return std::pair(B.Members.size(), A.Why.id()) < std::pair(A.Members.size(), B.Why.id());
  });
  return Findings;
}

Worth worthOfReducing(ArrayRef<Finding> Known, const Failure &Fresh) {
  uint64_t Number = 1;
  bool Covered = false;
  for (const Finding &F : Known) {
    if (F.Why.isLike(Fresh.Why))
      Number += count_if(F.Members, [&](auto *Other) { return Other->Family == Fresh.Family; });
    Covered |= F.covers(Fresh);
  }
  // A signature tells the cause, whatever the family.
  if (!Covered || (Number == 1 && Fresh.Why.Signature.empty()))
    return Worth::Always;
  return Number <= 4 || isPowerOf2_64(Number) ? Worth::IfThereIsTime : Worth::No;
}

} // namespace rmstruct
