//===- Sample.h - Values for all variables --------------------------------===//

#ifndef RMSTRUCT_ORACLE_PROVE_SAMPLE_H
#define RMSTRUCT_ORACLE_PROVE_SAMPLE_H

#include "oracle/prove/Term.h"

#include <map>
#include <optional>

namespace rmstruct::prove {

class Sample {
public:
  /// Sample 0 is all zeros. The others take turns at small, boundary and random values.
  explicit Sample(unsigned Number = 0) : Number(Number) {}

  /// Decides a variable or an `Apply`, before anything that uses it is evaluated.
  void set(Term Unknown, const llvm::APInt &Value);
  llvm::APInt operator()(Term Formula);
  bool meets(Term Condition) { return (*this)(Condition).isOne(); }

private:
  llvm::APInt draw(uint64_t Key, unsigned Width, unsigned UsualBits) const;
  uint64_t keyOfCall(Term Call);

  unsigned Number;
  /// By the `Id` of a node.
  std::vector<std::optional<llvm::APInt>> Values;
  std::map<uint64_t, llvm::APInt> Calls;
};

} // namespace rmstruct::prove

#endif // RMSTRUCT_ORACLE_PROVE_SAMPLE_H
