//===- View.h - The form that each pointer takes after the pass -----------===//
//
// A pointer into one leaf stays plain. One that is used as a record, its record,
// becomes a tuple with a lane for each leaf that it needs:
//
//   %y = getelementptr %Pixel, ptr %p, i64 %i, i32 1
//   %y = getelementptr i8, ptr %p.y, i64 %i
//
// A pointer that must be one word becomes a handle: an index into the pools.
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_ANALYSIS_REPRESENTATION_VIEW_H
#define RMSTRUCT_ANALYSIS_REPRESENTATION_VIEW_H

#include "analysis/pointsto/PointsTo.h"
#include "support/Indices.h"

#include <list>

namespace rmstruct {

/// What is done with a leaf, as a bit set.
/// `UseBytes` goes with a write that is not the assignment of a struct, and so sets padding too.
enum Usage : uint8_t { UseRead = 1, UseWrite = 2, UseAddress = 4, UseBytes = 8 };

/// One leaf of a view.
struct Cell {
  /// The node of the pointers in it, if they are not plain.
  NodeId Holder = NoNode;
  uint8_t Use = 0;
  /// For a variable's own view: something reads the leaf, may point to it, or is volatile.
  bool IsNeeded = false;
  /// Unique in the plan.
  unsigned Id = 0;
  unsigned FirstLane = 0;
  /// None if the leaf is not needed; several if it holds tuples.
  unsigned NumLanes = 0;
};

/// A pointer into one piece.
struct Lane {
  unsigned Leaf;
  /// What one step of the pointer covers.
  llvm::Type *Pointee;
  std::string Path;
};

/// The handles of one set of connected nodes. A handle is `Base + offset / Unit`; 0 is null.
struct Numbering {
  int64_t Unit = 0;
  llvm::MapVector<Object *, int64_t> Bases;
};

struct View {
  enum class Kind : uint8_t { Plain, Tuple, Handle };

  Kind Form = Kind::Plain;
  const Shape *Record = nullptr;
  /// Where in its record the pointer is. The root is open if the pointer steps from one record to
  /// the next. With a cursor, the offset is a run-time value that follows the lanes.
  Location Where;
  bool HasCursor = false;
  /// Every target has this very record. If not, lanes may point into other leaves or raw memory,
  /// and the pointer can neither step nor rely on C's rules to stay in its record.
  bool IsUniform = true;
  /// Where a target has another record, its arrays are these, and so a subscript stays in them.
  bool SharesArrays = true;
  bool HasLanes = false;
  /// No alignment above this may be claimed. It is relative to the pointer if that is plain.
  llvm::MaybeAlign AlignmentLimit;
  /// A node of the graph on the same island.
  NodeId Anchor = NoNode;
  /// The object, if this is the view from its own address.
  Object *Own = nullptr;
  const Numbering *Numbers = nullptr;
  llvm::SmallVector<Cell, 1> Cells;
  llvm::SmallVector<Lane, 0> Lanes;

  const Shape *space() const { return Where.Trail.front().Node; }
  bool isPlain() const { return Form == Kind::Plain; }
  bool isTuple() const { return Form == Kind::Tuple; }
  bool isHandle() const { return Form == Kind::Handle; }
  /// How many scalars stand for the pointer.
  unsigned numValues() const { return isTuple() ? Lanes.size() + HasCursor : 1; }
};

/// Something that cannot be done with the present shapes.
struct Conflict {
  NodeId Node;
  Blame Cause;
  /// The access that fails. Without one, all that the node's users touch is at fault.
  const AccessPath *Steps = nullptr;
  Offset Length = {};
  /// Merging cannot help, and neither can cloning.
  bool NeedsPacking = false;
};

/// How much of one target a node's users need.
struct Scope {
  /// The depth of the node of the shape that they stay in.
  unsigned Depth;
  /// The bytes that they touch, as a range for `ShapeTable::merge`.
  Interval Touched;
  /// One of them leaves the target's fence.
  bool Leaves = false;

  void cover(const Scope &Other) {
    *this = {std::min(Depth, Other.Depth), Touched.hull(Other.Touched), Leaves || Other.Leaves};
  }
};

/// Bytes of a loaded or stored value that belong to a padding cell.
struct PaddingPart {
  llvm::Instruction *Access;
  unsigned Cell;
  int64_t Offset;
  int64_t Size;
  bool MayBeMember;
};

/// All that decides whether a padding cell matters.
struct PaddingFacts {
  /// Cells that stand for the same memory.
  std::vector<std::pair<unsigned, unsigned>> Same;
  /// The first cell is copied to the second.
  std::vector<std::pair<unsigned, unsigned>> Copies;
  std::vector<PaddingPart> Parts;
  std::vector<unsigned> Observed;
};

/// What follows from the variables' present shapes. Each phase works on the part that was opened
/// last; the other islands keep what they were given before.
class Round {
public:
  Round(const FlowGraph &Graph, ShapeTable &Table);

  /// Forgets the conflicts and all that was decided for \p Next, and finds its targets anew.
  void open(Region Next);

  const FlowGraph &Graph;
  ShapeTable &Table;
  PointsTo Points;
  std::vector<Conflict> Conflicts;
  std::list<Numbering> Numberings;
  /// The pointers that would be handles if all their targets were pools.
  std::vector<NodeId> Unnumbered;
  PaddingFacts Padding;
  /// The pools on the stack that each group of interfaces gets as extra parameters.
  llvm::DenseMap<unsigned, llvm::SmallVector<Object *, 1>> PassedPools;
  /// For each leader, one entry for each of its targets.
  std::vector<llvm::MutableArrayRef<Scope>> Scopes;
  unsigned NumCells = 0;

  /// These are of the open part.
  llvm::ArrayRef<NodeId> leaders() const { return Points.latestLeaders(); }
  auto flows() const { return elementsAt(Graph.Flows, Part.Flows); }
  auto accesses() const { return elementsAt(Graph.Accesses, Part.Accesses); }
  auto comparisons() const { return elementsAt(Graph.Comparisons, Part.Comparisons); }
  auto hints() const { return elementsAt(Graph.Hints, Part.Hints); }
  auto openViews() { return llvm::make_pointee_range(llvm::drop_begin(Views, NumKeptViews)); }
  /// The indices of the flows into and out of one of its leaders.
  llvm::ArrayRef<unsigned> flowsInto(NodeId Leader) const { return Incoming[Leader]; }
  llvm::ArrayRef<unsigned> flowsFrom(NodeId Leader) const { return Outgoing[Leader]; }

  View &viewOf(NodeId Node) { return *NodeViews[Points.leader(Node)]; }
  const View &viewOf(NodeId Node) const { return *NodeViews[Points.leader(Node)]; }
  View &viewOf(const Object &Own) { return *ObjectViews[Own.Node]; }
  const View &viewOf(const Object &Own) const { return *ObjectViews[Own.Node]; }
  auto views() { return llvm::make_pointee_range(Views); }

  /// Pointers without targets share one view, so what is done through each is kept apart from it.
  bool isRaw(NodeId Node) const { return &viewOf(Node) == Views.front(); }
  uint8_t &useOfPlain(NodeId Node) {
    return isRaw(Node) ? RawUses[Points.leader(Node)] : viewOf(Node).Cells.front().Use;
  }
  uint8_t useOfPlain(NodeId Node) const { return const_cast<Round *>(this)->useOfPlain(Node); }

private:
  void forget();
  View &addView(const Shape *Space, NodeId Anchor);
  void addViews();

  Region Part;
  llvm::SpecificBumpPtrAllocator<View> ViewMemory;
  llvm::BumpPtrAllocator ScopeMemory;
  std::vector<View *> Views;
  size_t NumKeptViews = 0;
  std::vector<View *> NodeViews;
  std::vector<View *> ObjectViews;
  std::vector<uint8_t> RawUses;
  Buckets Incoming;
  Buckets Outgoing;
};

/// The depth of the record of \p T: its scope, or the element if that is an array.
unsigned recordDepth(const Target &T, const Scope &S);

/// What an access of \p Length bytes at the end of \p Steps needs of \p T.
Scope scopeOfAccess(const Target &T, const AccessPath &Steps, const Offset &Length);

/// Works out the scopes, and gives each node the record that serves all its users.
void chooseRecords(Round &R);
/// Decides which holders hold tuples and which hold handles, and numbers the pools.
void chooseForms(Round &R);

} // namespace rmstruct

#endif // RMSTRUCT_ANALYSIS_REPRESENTATION_VIEW_H
