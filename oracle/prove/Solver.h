//===- Solver.h - Ask Z3 whether conditions can hold ----------------------===//

#ifndef RMSTRUCT_ORACLE_PROVE_SOLVER_H
#define RMSTRUCT_ORACLE_PROVE_SOLVER_H

#include "oracle/prove/Sample.h"

#include "llvm/ADT/DenseSet.h"

struct _Z3_context;

namespace rmstruct::prove {

enum class Answer : uint8_t { Never, Sometimes, Unknown };

/// An effort is in Z3's own steps, so an answer does not depend on the machine or its load.
class Solver {
public:
  Solver();
  Solver(const Solver &) = delete;
  ~Solver();

  /// \p Witness gets values for which \p Condition holds, unless that needs floating point to
  /// behave otherwise than it does.
  Answer solve(Term Condition, unsigned Effort, Sample &Witness);
  /// Whether \p Condition fails whatever values of their ranges the \p Unknowns have. Conditions of
  /// one shape, as the turns of a loop give them, cost one query.
  bool refutes(Term Condition, const llvm::DenseSet<const Node *> &Unknowns, unsigned Effort);

private:
  Answer check(llvm::ArrayRef<Term> Parts, const llvm::DenseSet<const Node *> &Unknowns,
               unsigned Effort, Sample *Witness);

  _Z3_context *Context;
  std::map<llvm::FoldingSetNodeID, bool> Refuted;
};

} // namespace rmstruct::prove

#endif // RMSTRUCT_ORACLE_PROVE_SOLVER_H
