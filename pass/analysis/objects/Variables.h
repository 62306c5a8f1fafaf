//===- Variables.h - The memory that the pass follows ---------------------===//

#ifndef RMSTRUCT_ANALYSIS_OBJECTS_VARIABLES_H
#define RMSTRUCT_ANALYSIS_OBJECTS_VARIABLES_H

#include "RmStruct/RmStruct.h"
#include "analysis/objects/Reason.h"
#include "analysis/objects/Survey.h"
#include "kernel/TopFunction.h"
#include "layout/Location.h"
#include "layout/TypeShapes.h"

#include <deque>

namespace rmstruct {

/// Null for a global.
llvm::Function *functionOf(llvm::Value &V);

/// Memory that holds structs, or pointers that may lead to them. The decisions recorded here only
/// ever get coarser, which is why planning ends.
struct Variable {
  enum class Kind : uint8_t {
    Global,
    Stack,
    Heap,
    /// What a parameter points to, in the top function or in one that nothing calls.
    Port,
  };

  Kind Home = Kind::Global;
  /// The global, the `alloca`, the allocating call, or the port's stand-in or parameter.
  llvm::Value *Storage = nullptr;
  /// The type of `Storage`, which the rewrite still needs when that is gone.
  llvm::Type *AddressType = nullptr;
  /// What the pieces are named after.
  std::string Name;
  const llvm::DIVariable *Source = nullptr;
  /// Null if no type gives one.
  const Shape *Declared = nullptr;
  /// `Declared` after the merges so far.
  const Shape *Current = nullptr;
  /// There are any number of `Declared` in a row.
  bool IsOpen = false;
  /// How far into the first of them its address is. `new[]` may put a count in front of the
  /// elements, which then lies in the last bytes of one or more that are added for it.
  int64_t Skew = 0;
  /// The types that its uses name may give a better shape.
  bool WantsHint = false;
  /// It is reported. Unions, pointer variables and tables of the compiler's are not.
  bool IsStruct = false;
  /// For a kernel's port: the source declares it as bytes or numbers.
  bool IsOfNumbers = false;
  /// For a port: its extent is room for a trailing array that is longer than its type says.
  bool HasLongTail = false;
  /// For a port: the offsets of the pointers in it that the wrapper sets.
  llvm::SmallVector<int64_t, 0> Linked;
  Blame Packed;
  Blame Merged;

  /// Whether pointers to it are followed. All other memory is "raw": it keeps its layout.
  bool isTracked() const {
    return !Packed && (WantsHint || (Current && (!Current->isLeaf() || Current->HasPointers)));
  }
  /// A struct of one field is split by giving it that field's name and type.
  bool isPacked() const;
  /// The constant that clang copies into a local, and no variable of the user's.
  bool isInitialiser() const { return Home == Kind::Global && Name.starts_with("__const."); }
  Beyond after() const;
  llvm::Function *function() const { return functionOf(*Storage); }
  std::string sourceName() const {
    return Source && !Source->getName().empty() ? Source->getName().str() : Name;
  }

  void setShape(const Shape *Proposed);
  void pack(Blame Cause) { Packed = Packed ? Packed : Cause; }
};

class Variables {
public:
  Variables(llvm::Module &M, TypeShapes &Types, const Options &Opts, const TopFunction &Top,
            Survey Begun = {});

  /// Adds those of a function that was made later.
  void addLocals(llvm::Function &F);
  /// Fails if a `--pack` names nothing.
  llvm::Error checkRequests() const;

  /// Whether the analysis reads the body or the initialiser of \p Symbol.
  bool covers(const llvm::GlobalObject &Symbol) const {
    return !Symbol.isDeclaration() && !Walk.Omitted.contains(&Symbol);
  }
  /// Whether no other module can refer to \p Symbol.
  bool ownsSymbol(const llvm::GlobalValue &Symbol) const;
  /// Whether the pass may change the signature of \p F, provided that it sees every call.
  bool mayChange(const llvm::Function &F) const;

  /// Whether the calls of \p F in this module are all that there will ever be.
  bool seesAllCalls(const llvm::Function &F) const;
  bool assumesSubscripts() const { return Opts.AssumeSubscripts; }

  size_t numInstructions() const { return Walk.numInstructions(); }

  Variable *find(const llvm::Value *Storage) const { return ByStorage.lookup(Storage); }
  size_t size() const { return All.size(); }
  auto begin() { return All.begin(); }
  auto end() { return All.end(); }
  auto begin() const { return All.begin(); }
  auto end() const { return All.end(); }

private:
  Variable &add(Variable::Kind Home, llvm::Value &Storage, llvm::StringRef Name);
  Variable *addTyped(Variable::Kind Home, llvm::Value &Storage, llvm::Type *Type);
  void addGlobal(llvm::GlobalVariable &Global);
  void addPort(llvm::Value &Storage, const PointerParameter &Source, llvm::Type *Declared);
  void applyRequests(Variable &V);

  TypeShapes &Types;
  const Options &Opts;
  const llvm::Function *Flat;
  bool WholeProgram;
  bool HasAnnotatedSlots;
  std::deque<Variable> All;
  llvm::DenseMap<const llvm::Value *, Variable *> ByStorage;
  llvm::SmallPtrSet<const llvm::Value *, 8> Annotated;
  llvm::SmallPtrSet<const llvm::Function *, 8> StandardFunctions;
  Survey Walk;
};

} // namespace rmstruct

#endif // RMSTRUCT_ANALYSIS_OBJECTS_VARIABLES_H
