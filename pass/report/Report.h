//===- Report.h - What the pass did, for people and for programs ----------===//

#ifndef RMSTRUCT_REPORT_REPORT_H
#define RMSTRUCT_REPORT_REPORT_H

#include "plan/KernelInterface.h"
#include "plan/MadePieces.h"

#include "llvm/IR/Module.h"
#include "llvm/Support/JSON.h"

#include <string>
#include <vector>

namespace rmstruct {

struct Pool;

/// A piece or a port.
struct ScalarReport {
  std::string Name;
  /// Such as "corner.x".
  std::string Field;
  std::string Type;
  /// Outermost first; 0 where the extent is only known at run time.
  std::vector<uint64_t> Dimensions;
  /// Of one scalar, in bits; 0 for a pointer.
  uint64_t Width = 0;
  bool IsFifo = false;
  /// The fields of an aggregate.
  std::vector<BitRange> Fields = {};
  /// As in a `FlatField`.
  uint64_t Depth = 0;
  uint64_t Beats = 1;
};

ScalarReport describeScalar(const std::string &Name, llvm::StringRef Path, llvm::Type *Whole);
ScalarReport describeScalar(const FlatField &Field);

enum class Outcome : uint8_t { Split, Merged, Packed };

struct VariableReport {
  /// Good only while the plan is. Null for memory that the plan did not follow.
  const Variable *Planned = nullptr;
  std::string Name;
  /// Empty for a global.
  std::string Function;
  llvm::StringRef Storage;
  Outcome Result = Outcome::Split;
  std::vector<ScalarReport> Pieces;
  SourceLine Declared;
  /// It is right only if subscripts stay in their arrays.
  bool Assumes = false;
  /// The form for hardware has no memory for it.
  bool IsInRegisters = false;
  Reason Why = Reason::None;
  /// The blocking use in words, and its place.
  std::string Use;
  SourceLine Used;
  /// In the place of the advice for `Why`, which has been followed; or empty.
  llvm::StringRef OtherAdvice;
  /// For a pool of heap nodes: how many it has, and the size of its pieces and its free list.
  uint64_t PoolNodes = 0;
  uint64_t PoolBytes = 0;

  bool failsStrict() const { return Result != Outcome::Split && !isAccepted(Why); }
  /// Such as "'s' in 'main' is packed: ...".
  std::string headline() const;
  llvm::StringRef advice() const {
    return OtherAdvice.empty() ? describe(Why).Advice : OtherAdvice;
  }
};

struct PortReport : ScalarReport {
  /// The parameter of the source that the port is a part of.
  std::string Parameter;
  bool IsPointer = false;
  llvm::StringRef Direction;
  /// Known for the top function only.
  bool IsUsed = true;
};

struct FunctionReport {
  std::string Name;
  std::vector<PortReport> Ports;
};

FunctionReport describeFunction(const FunctionInterface &Interface);

/// With a top function, only what that reaches.
struct Report {
  std::vector<VariableReport> Variables;
  /// The top function, and each whose signature changed.
  std::vector<FunctionReport> Functions;
  /// The parameters of the top function that are split on the same condition as `Assumes`.
  std::vector<std::string> AssumingPorts;
  unsigned ExemptTuples = 0;
  /// The symbol of `F.flat`, or empty.
  std::string Top;
  std::vector<Obstacle> Obstacles;
  /// As in a `KernelInterface`.
  std::map<std::string, unsigned> Operators;
  SimulatedStatements Simulated;

  /// Null without a top function.
  FunctionReport *topFunction();
  const FunctionReport *topFunction() const { return const_cast<Report *>(this)->topFunction(); }
  unsigned count(Outcome Result) const;
  bool failsStrict() const;
};

llvm::StringRef nameOf(Outcome Result);

/// `Outcomes` leaves out the pieces, the functions and the variables that are split. With
/// `Remarks`, nobody reads the report.
enum class Detail : uint8_t { Remarks, Outcomes, Full };

/// Reads a plan that has not been carried out yet, and emits a remark for each variable.
/// Unless the outcomes are final, the remarks are left to `emitRemarks`.
Report describePlan(Plan &P, llvm::ArrayRef<Pool> Pools, Detail Wanted, bool IsFinal = true);
void emitRemarks(const Report &Done, const llvm::Function &Anchor);

/// Leaves out the pieces and functions that the rewrite removed, and takes the names it gave.
void reconcile(Report &Made, const llvm::Module &M, const MadePieces &Pieces);

llvm::json::Value toJSON(const Report &Made);
/// Explains, as a compiler would, what fails `--strict`, in the design's own files first. Of that
/// in a library's, which the user cannot change, one example of each reason is enough. Returns how
/// many are not printed.
unsigned printFailures(llvm::raw_ostream &OS, const Report &Made, llvm::StringRef Severity,
                       unsigned Most = UINT_MAX);
/// One line for each variable and each function; that of the top function comes first.
void printListing(llvm::raw_ostream &OS, const Report &Made);
void printSummary(llvm::raw_ostream &OS, const Report &Made);

} // namespace rmstruct

#endif // RMSTRUCT_REPORT_REPORT_H
