//===- Addresses.h - Read pointer arithmetic as a base and a path ---------===//

#ifndef RMSTRUCT_ANALYSIS_GRAPH_ADDRESSES_H
#define RMSTRUCT_ANALYSIS_GRAPH_ADDRESSES_H

#include "analysis/graph/IndexRanges.h"
#include "layout/Location.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Operator.h"
#include "llvm/Support/Allocator.h"

namespace rmstruct {

class Addresses;
class Variables;

/// A path whose ranges are worked out when it is first read. That takes LLVM's loop analyses, and
/// most pointers of a large program never reach a struct.
class LazyPath {
public:
  LazyPath() = default;

  bool isPending() const { return Own->Pending; }
  const AccessPath &operator*() const;
  const AccessPath *operator->() const { return &**this; }

private:
  friend class Addresses;

  struct Entry {
    AccessPath Steps;
    /// Null once `Steps` is known. Until then, it is `Before` followed by the GEP `Last`, or else
    /// the extent of the block `Last`.
    Addresses *Pending = nullptr;
    Entry *Before = nullptr;
    llvm::Instruction *Last = nullptr;
  };

  LazyPath(Entry *Own) : Own(Own) {}

  Entry *Own = nullptr;
};

using NodeId = unsigned;
inline constexpr NodeId NoNode = ~0U;

struct Address {
  /// The first value on the way back that is not plain arithmetic, and its node in the graph.
  llvm::Value *Base = nullptr;
  NodeId Node = NoNode;
  LazyPath Steps = {};
};

class Addresses {
public:
  Addresses(const llvm::DataLayout &DL, const Variables &Vars);

  /// Leaves the node to the caller.
  Address addressOf(llvm::Value *Pointer);
  Offset lengthOf(llvm::Value *Length, llvm::Instruction &At) {
    return Ranges.lengthOf(Length, At);
  }
  /// One move over the bytes that \p Block fills or copies.
  LazyPath extentOf(llvm::MemIntrinsic &Block);
  /// \p Steps with all that is known of their subscripts at \p At, which planning does not ask.
  AccessPath tightened(AccessPath Steps, llvm::Instruction &At);
  /// Whether `addressOf` looks through \p V to its first operand.
  bool isArithmetic(const llvm::Value *V) const;

  LazyPath pathOf(Offset Move);
  LazyPath stepOf(Offset Move, int64_t Unit) { return add({{{std::move(Move), Unit}}}); }
  LazyPath emptyPath() { return Empty; }

  /// Must come before a function is copied.
  void forgetRanges() { Ranges.forget(); }
  /// Must come before the module's instructions change. A path that is first read afterwards has
  /// no ranges, which is right for the pointers that the plan had no need to follow.
  void stopAnalysing();
  /// Addresses are rarely asked for outside their function, and a small table is a fast one.
  void forgetAddresses() { Read.clear(); }

private:
  friend class LazyPath;
  using Entry = LazyPath::Entry;

  Entry *add(Entry Made) { return new (Paths.Allocate()) Entry(std::move(Made)); }
  Entry *pathAfter(Entry *Before, llvm::GEPOperator &GEP);
  Entry *postpone(Entry *Before, llvm::Instruction &Last);
  void settle(Entry &Wanted);
  Step decayOf(llvm::ArrayType *Array, llvm::GEPOperator &GEP) const;
  void extend(AccessPath &Steps, llvm::GEPOperator &GEP);

  const llvm::DataLayout &DL;
  const Variables &Vars;
  IndexRanges Ranges;
  llvm::SpecificBumpPtrAllocator<Entry> Paths;
  Entry *Empty = add({});
  /// For a pointer whose offset nobody needs, such as one into a global or a slot that is raw.
  Entry *Anywhere = add({{{Offset::anyOf(Interval::all())}}});
  /// In the order of their making, so that each comes after the one that it extends.
  llvm::DenseMap<const llvm::Function *, llvm::SmallVector<Entry *, 0>> Unsettled;
  llvm::DenseMap<llvm::Value *, Address> Read;
  /// A path, a struct type and a member's number lead to the same path wherever they are used.
  llvm::DenseMap<std::tuple<Entry *, llvm::Type *, llvm::Value *>, Entry *> Parts;
  llvm::DenseMap<int64_t, Entry *> ConstantMoves;
};

inline const AccessPath &LazyPath::operator*() const {
  if (Own->Pending)
    Own->Pending->settle(*Own);
  return Own->Steps;
}

} // namespace rmstruct

#endif // RMSTRUCT_ANALYSIS_GRAPH_ADDRESSES_H
