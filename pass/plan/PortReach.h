//===- PortReach.h - How far a kernel reaches into its ports --------------===//

#ifndef RMSTRUCT_PLAN_PORTREACH_H
#define RMSTRUCT_PLAN_PORTREACH_H

#include "analysis/graph/LoopFacts.h"
#include "layout/Offset.h"

#include "llvm/Analysis/PostDominators.h"

#include <map>

namespace rmstruct {

/// What constants and counted loops show of the bytes behind a parameter, also in callees.
struct ParameterReach {
  /// An offset that every call uses, or passes on; -1 if there is none.
  int64_t Certain = -1;
  /// The furthest that a constant subscript, the count of a loop or the length of a copy gives. The
  /// design states that size, even if not every call gets there. The range of a type states none.
  int64_t Stated = -1;
  /// No access starts before `Min` or ends after `Max`; none if that is not proved.
  std::optional<Interval> Possible = std::nullopt;
};

/// It analyses each function once for all ports, so none may change while it lives.
class ReachFinder {
public:
  ParameterReach of(llvm::Argument &Param);
  /// `Certain`, or else 0.
  int64_t certainOffset(llvm::Argument &Param) { return std::max<int64_t>(of(Param).Certain, 0); }
  LoopFacts &factsOf(llvm::Function &F) { return analysesOf(F).Facts; }

private:
  struct Analyses {
    explicit Analyses(llvm::Function &F) : Facts(F), After(F) {}
    LoopFacts Facts;
    llvm::PostDominatorTree After;
  };

  Analyses &analysesOf(llvm::Function &F) { return OfFunctions.try_emplace(&F, F).first->second; }
  ParameterReach of(llvm::Argument &Param, unsigned Depth);
  ParameterReach of(llvm::Use &U, bool Varies, unsigned Depth);

  std::map<llvm::Function *, Analyses> OfFunctions;
  /// For the port at hand.
  llvm::DenseMap<const llvm::Argument *, ParameterReach> Known;
};

/// Whether the \p Length bytes at \p Address lie, at \p At, within the \p Bytes from \p Root.
bool staysWithin(LoopFacts &Facts, llvm::Value &Address, llvm::Value &Length, llvm::Value &Root,
                 uint64_t Bytes, const llvm::Instruction &At);

} // namespace rmstruct

#endif // RMSTRUCT_PLAN_PORTREACH_H
