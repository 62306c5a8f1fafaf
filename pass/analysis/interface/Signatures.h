//===- Signatures.h - What each function takes and returns afterwards -----===//

#ifndef RMSTRUCT_ANALYSIS_INTERFACE_SIGNATURES_H
#define RMSTRUCT_ANALYSIS_INTERFACE_SIGNATURES_H

#include "analysis/representation/View.h"

namespace rmstruct {

/// One field of a struct that travels in an integer or a vector.
struct BitField {
  /// The position of its lowest bit.
  unsigned Position;
  llvm::Type *Type;
  std::string Path;
};

/// One scalar parameter or result of the old signature; an aggregate has several.
struct Channel {
  llvm::Type *Type;
  /// Which parameter it belongs to; 0 for a result.
  unsigned Parameter;
  /// Its offset in an aggregate.
  uint64_t Offset;
  NodeId Node;
  /// The parameters or call results that receive it, and the operands that send it.
  llvm::SmallVector<llvm::Value *, 1> Receivers = {};
  llvm::SmallVector<llvm::Use *, 1> Senders = {};
  /// The struct that it is part of is known, and these are the fields in it.
  bool IsCut = false;
  llvm::SmallVector<BitField, 0> Fields = {};
  /// The name of the parameter in the source, if the arguments' names do not show it.
  std::string Name = {};
  /// It points to a `byval` struct, which the callee only copies.
  bool IsByValue = false;
  /// The cut is from debug info, so the bits outside its fields are padding for certain.
  bool IsDeclared = false;
};

/// One scalar of the new signature.
struct Port {
  llvm::Type *Type;
  std::string Path;
  /// For a pointer into a piece, or a scalar that is passed in place of one.
  const Lane *Source = nullptr;
  /// The caller reads the piece, and passes its value.
  bool IsLoaded = false;
  uint8_t Use = UseRead;
  /// It points into an array of structs and moves along it.
  bool Steps = false;
  /// It leads to a trailing array, whose length is known only at run time.
  bool IsTrailing = false;
};

/// The functions and calls of one group of interfaces.
struct Signature {
  unsigned Group = 0;
  llvm::FunctionType *Type = nullptr;
  llvm::SmallVector<llvm::Function *, 1> Members;
  llvm::SmallVector<llvm::CallBase *, 2> Calls;
  llvm::SmallVector<Channel, 0> Parameters;
  llvm::SmallVector<Channel, 0> Results;
  llvm::ArrayRef<Object *> Pools;
};

/// One entry for each group whose signature the pass may change, with the cuts that memory
/// accesses and debug info suggest.
std::deque<Signature> findSignatures(const Round &R, TypeShapes &Types);

llvm::SmallVector<Port, 4> portsOf(const Round &R, const Channel &C);
struct NamedPort : Port {
  std::string Name;
  /// The parameter of the old signature; null for a result or a pool.
  llvm::Argument *From;
  bool IsResult;
};

/// The ports of \p F in the order of its new parameters, followed by a result that is returned.
std::vector<NamedPort> namedPortsOf(const Round &R, const Signature &S, llvm::Function &F);

/// Whether \p C is passed just as before.
bool isUnchanged(const Round &R, const Channel &C);
bool changes(const Round &R, const Signature &S);
/// Whether the results go through one output pointer each, instead of being returned.
bool returnsThroughPorts(const Round &R, const Signature &S);

/// Whether debug info shows a struct of several fields in a parameter or result of \p F.
bool hasCoercedPort(llvm::Function &F, TypeShapes &Types);

/// The position in \p Whole, as an integer, of the \p Size bytes that are at \p At in memory.
unsigned bitPosition(const llvm::DataLayout &DL, llvm::Type *Whole, int64_t At, int64_t Size);

} // namespace rmstruct

#endif // RMSTRUCT_ANALYSIS_INTERFACE_SIGNATURES_H
