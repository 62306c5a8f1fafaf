//===- Unit.h - The functions and memories of one emitted file ------------===//

#ifndef RMSTRUCT_EMIT_UNIT_H
#define RMSTRUCT_EMIT_UNIT_H

#include "emit/Dialect.h"
#include "emit/Identifiers.h"
#include "plan/KernelInterface.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/IR/Instructions.h"

#include <map>
#include <set>

namespace rmstruct {

/// What a pointer parameter, a slot or a global is in source: an array of any rank, 0 too.
struct SourceArray {
  std::string Name = {};
  CType Element = {};
  /// The first is 0 if it is not known.
  std::vector<uint64_t> Dimensions = {};
  bool IsFifo = false;
  uint64_t Depth = 0;
  /// What the source calls it, as in "line.red".
  std::string Field = {};
  /// These include what the functions do that it is passed to.
  bool IsWritten = false;
  bool IsVolatile = false;
  std::set<std::string> FifoOperations = {};
};

/// An element or a row of an array.
struct Place {
  /// Null if the address is nothing of that kind.
  llvm::Value *Root = nullptr;
  llvm::SmallVector<llvm::Value *, 4> Subscripts = {};
};

struct SourceFunction {
  std::string Name;
  /// Without a type for a pointer, and for `void`.
  std::vector<CType> Parameters = {};
  CType Result = {};
};

/// As in "read" for `rm_struct.fifo.read.i12`; empty if \p I calls none of those functions.
llvm::StringRef fifoOperationOf(const llvm::Instruction &I);

class Unit {
public:
  /// The functions that \p Top reaches are in plain form.
  Unit(llvm::Function &Top, const KernelInterface &Kernel, bool IsVitis);

  /// With \p IsElement, it has a subscript for each dimension.
  Place placeOf(llvm::Value *Address, bool IsElement) const;
  SourceArray &arrayOf(llvm::Value *Root) { return Arrays.find(Root)->second; }
  /// The function that declares an array, or has it as a parameter; null for the file.
  llvm::Function *homeOf(llvm::Value &Root) const;
  /// The type and the name, as in "const int table[4]".
  std::string declaration(const SourceArray &Array, llvm::StringRef Name, bool IsParameter);
  /// The function by which C does \p Operation on \p Fifo.
  std::string fifoFunction(llvm::StringRef Operation, const SourceArray &Fifo);
  /// The function that gives the bits of a number as another type.
  std::string bitCastFunction(CType From, CType To);

  /// Notes that source cannot say what \p At does.
  void refuse(const llvm::Value &At, const llvm::Twine &Subject, Reason Why = Reason::NoSourceForm);

  llvm::Function &Top;
  const KernelInterface &Kernel;
  Dialect Spelling;
  /// The source's name of the top function. It begins the name of each other symbol.
  std::string Prefix;
  /// Those of the file's scope.
  Identifiers Names;
  /// Callees come before their callers, but for recursion.
  llvm::MapVector<llvm::Function *, SourceFunction> Functions;
  llvm::MapVector<llvm::Value *, SourceArray> Arrays;
  /// The function that declares each global; null for the file.
  llvm::MapVector<llvm::GlobalVariable *, llvm::Function *> Homes;
  /// What the two members above have named: by name, each with its operation or its first type.
  std::map<std::string, std::pair<std::string, CType>> FifoFunctions;
  std::map<std::string, std::pair<CType, CType>> BitCasts;
  /// The names that the functions so far read, other than to update what they name.
  llvm::StringSet<> NamesRead;
  std::vector<Obstacle> Obstacles;

private:
  std::optional<bool> isFieldSigned(const llvm::Value &Namesake) const;
  void addFunctions();
  void addArray(llvm::Value &Root, llvm::Type *Whole, const FlatField *Described);
  void addArrays();
  void passArrays(llvm::CallInst &Call);
  void noteUses(llvm::Function &F);

  /// Only its name is left to tie a memory that helpers share to its slot and their parameters.
  llvm::StringMap<const FlatField *> FieldsByName;
  /// Each array with a parameter that it is passed as.
  std::vector<std::pair<llvm::Value *, llvm::Value *>> Passed;
};

} // namespace rmstruct

#endif // RMSTRUCT_EMIT_UNIT_H
