//===- Phases.cpp - The result of each phase as text ----------------------===//

#include "plan/Phases.h"

#include "analysis/graph/Collect.h"
#include "analysis/pointsto/Hints.h"

#include "llvm/IR/Module.h"

using namespace llvm;

namespace rmstruct {
namespace {

raw_ostream &operator<<(raw_ostream &OS, const Offset &Bytes) {
  const Interval Range = Bytes.range();
  if (Range.isExact())
    return OS << Range.Min;
  OS << (Range.Min > -Interval::Infinity ? std::to_string(Range.Min) : "") << ".."
     << (Range.Max < Interval::Infinity ? std::to_string(Range.Max) : "");
  return Bytes.stride() > 1 ? OS << '/' << Bytes.stride() : OS;
}

/// A pointer that has no value of its own is named after the instruction that needs it.
std::string nameOfNode(const FlowGraph &Graph, NodeId Node) {
  if (Node <= NullNode)
    return Node == RawNode ? "raw" : "null";
  Value *Origin = Graph.Nodes[Node].Origin;
  const Function *Owner = functionOf(*Origin);
  const std::string Scope = Owner ? Owner->getName().str() + ":" : "";
  if (Graph.NodeOf.lookup(Origin) == Node && Origin->hasName())
    return Scope + Origin->getName().str();
  const auto *I = dyn_cast<Instruction>(Origin);
  return Scope + "(" + (I ? I->getOpcodeName() : Origin->getName().str()) + ")";
}

void printAddress(raw_ostream &OS, const FlowGraph &Graph, const Address &At) {
  OS << nameOfNode(Graph, At.Node);
  for (const Step &S : *At.Steps)
    if (S.Whole > 0 && S.Element != 0)
      OS << " [" << S.Move << ']';
    else if (!S.Move.isZero())
      OS << " + " << S.Move;
}

void printVariables(raw_ostream &OS, const Variables &Vars) {
  for (const Variable &Var : Vars) {
    OS << Var.Name << ':';
    if (Var.Packed)
      OS << " packed, " << describe(Var.Packed.Why).Code;
    else if (Var.Current)
      for (const Leaf &Part : Var.Current->leaves())
        OS << ' ' << Part.Path << '@' << Part.Start << ' ' << *Part.pieceType() << ';';
    OS << '\n';
  }
}

void printGraph(raw_ostream &OS, const FlowGraph &Graph) {
  static constexpr StringRef Kinds[] = {"load",         "store",         "fill",   "copy",
                                        "foreign read", "foreign write", "release"};
  for (const Flow &F : Graph.Flows) {
    printAddress(OS << "flow ", Graph, F.From);
    OS << " to " << nameOfNode(Graph, F.To) << '\n';
  }
  for (const Access &A : Graph.Accesses) {
    printAddress(OS << Kinds[static_cast<size_t>(A.Does)] << ' ' << A.length() << " at ", Graph,
                 A.Where);
    if (A.Does == Access::Kind::Copy)
      printAddress(OS << " from ", Graph, A.Source);
    OS << '\n';
  }
  for (auto [Node, Cause] : Graph.Escapes)
    OS << "escape " << nameOfNode(Graph, Node) << ", " << describe(Cause.Why).Code << '\n';
}

void printTargets(raw_ostream &OS, const Round &R, NodeId Node) {
  for (const Target &T : R.Points[Node].Targets) {
    Location Whole = T.Where;
    Whole.widenTo(0);
    OS << ' ' << T.In->Var->Name << (T.In->isSummary() ? " and its like" : "") << " + "
       << Whole.Inner << (T.Where.Fence ? " fenced;" : ";");
  }
  OS << (R.Points[Node].MayBeRaw ? " raw;" : "");
}

void printView(raw_ostream &OS, const Round &R, NodeId Node) {
  const View &V = R.viewOf(Node);
  OS << (V.isPlain() ? " plain" : V.isHandle() ? " handle" : " tuple of");
  if (V.isTuple())
    for (const Leaf &Part : V.Record->leaves())
      OS << ' ' << Part.Path;
  OS << (V.isTuple() && V.HasCursor ? " with a cursor" : "");
}

void printUses(raw_ostream &OS, const Round &R, NodeId Node) {
  const View &V = R.viewOf(Node);
  for (auto [Own, Part] : zip(V.Cells, V.Record->leaves()))
    if (Own.Use & (UseRead | UseWrite))
      OS << ' ' << (Own.Use & UseRead ? "r" : "") << (Own.Use & UseWrite ? "w" : "") << Part.Path;
}

void printPointers(raw_ostream &OS, const Round &R,
                   void (*Print)(raw_ostream &, const Round &, NodeId)) {
  for (NodeId Node : seq<NodeId>(R.Graph.Nodes.size()))
    if (!R.isRaw(Node)) {
      Print(OS << nameOfNode(R.Graph, Node) << ':', R, Node);
      OS << '\n';
    }
  for (const Conflict &C : R.Conflicts)
    OS << "conflict, " << describe(C.Cause.Why).Code << '\n';
}

} // namespace

void printPhase(raw_ostream &OS, StringRef Phase, Module &M, const Options &Opts) {
  ShapeTable Table(M.getContext(), M.getDataLayout());
  TypeShapes Types(Table);
  const TopFunction None;
  if (Phase == "plan") {
    Plan Settled(M, Types, Opts, None);
    Settled.settle();
    return printVariables(OS, Settled.Vars);
  }
  Variables Vars(M, Types, Opts, None);
  if (Phase == "objects")
    return printVariables(OS, Vars);
  Addresses Routes(M.getDataLayout(), Vars);
  const FlowGraph Graph = collect(M, Vars, Types, Routes);
  if (Phase == "graph")
    return printGraph(OS, Graph);
  Round First(Graph, Table);
  applyHints(Graph, Vars, Table, First.Points);
  First.open(Region(Graph));
  if (Phase == "pointsto")
    return printPointers(OS, First, printTargets);
  chooseRecords(First);
  chooseForms(First);
  if (Phase == "representation")
    return printPointers(OS, First, printView);
  if (First.Conflicts.empty())
    checkUsage(First, nullptr, BitVector(Graph.Nodes.size()));
  printPointers(OS, First, printUses);
}

} // namespace rmstruct
