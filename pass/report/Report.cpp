//===- Report.cpp - Read the report off the plan --------------------------===//

#include "report/Report.h"

#include "lower/Pools.h"
#include "plan/Plan.h"
#include "report/Arenas.h"
#include "report/Unplanned.h"
#include "support/Reach.h"
#include "support/SourceNames.h"
#include "support/Types.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace rmstruct {

ScalarReport describeScalar(const FlatField &Field) {
  ScalarReport Made = {Field.Name, StringRef(Field.Path).ltrim('.').str(), "", Field.Dimensions};
  raw_string_ostream(Made.Type) << *Field.Scalar;
  Made.Width = Field.width();
  Made.IsFifo = Field.IsFifo;
  Made.Depth = Field.Depth;
  Made.Beats = Field.Beats;
  Made.Fields = Field.Fields;
  return Made;
}

ScalarReport describeScalar(const std::string &Name, StringRef Path, Type *Whole) {
  FlatField Field = {Name, "", Path.str()};
  Field.setType(Whole);
  return describeScalar(Field);
}

FunctionReport describeFunction(const FunctionInterface &Interface) {
  static constexpr StringRef Directions[] = {"in", "out", "inout"};
  FunctionReport Made = {Interface.Symbol, {}};
  for (const FlatPort &Port : Interface.Ports)
    Made.Ports.push_back({describeScalar(Port), Port.Owner, Port.IsPointer,
                          Directions[static_cast<size_t>(Port.Flow)], Port.IsUsed});
  return Made;
}

namespace {

constexpr const char *PassName = "rm-struct";

std::string describeUse(const Value *Use) {
  const auto *I = dyn_cast_or_null<Instruction>(Use);
  if (!I)
    return Use && Use->hasName() ? "the definition of '" + readableNameOf(Use->getName()) + "'"
                                 : "";
  std::string What = std::string("the '") + I->getOpcodeName() + "'";
  if (const auto *Call = dyn_cast<CallBase>(I)) {
    const Function *Callee = Call->getCalledFunction();
    StringRef Name = Callee ? Callee->getName() : "";
    What = !Callee ? "the call"
                   : "the call of '" +
                         readableNameOf(Name.consume_front("llvm.") ? Name.split(".p").first
                                                                    : Name.split(".flat").first) +
                         "'";
  }
  return What + " in '" + sourceNameOf(*I->getFunction()) + "'";
}

std::vector<ScalarReport> describePieces(const Plan &P, const Variable &Var) {
  const DataLayout &DL = P.M.getDataLayout();
  std::vector<ScalarReport> Pieces;
  if (const View *Split = P.piecesOf(Var))
    for (const Lane &Part : Split->Lanes)
      Pieces.push_back(describeScalar(Var.Name + Part.Path, Part.Path, Part.Pointee));
  else if (!Var.isPacked())
    for (const Leaf &Part : Var.Declared->leaves())
      Pieces.push_back(describeScalar(Var.Name + Part.Path, Part.Path, Part.pieceType()));
  else if (const auto *Global = dyn_cast<GlobalVariable>(Var.Storage))
    Pieces.push_back(
        describeScalar(Global->getName().str(), "", packedType(Global->getValueType(), DL)));
  else if (Var.Home == Variable::Kind::Stack)
    Pieces.push_back(describeScalar(
        Var.Name, "", packedType(cast<AllocaInst>(Var.Storage)->getAllocatedType(), DL)));
  else
    Pieces.push_back(describeScalar(Var.Name, "", Type::getInt8Ty(P.M.getContext())));
  const auto Port = find_if(P.Top.Ports, [&](auto &Own) { return Own.StandIn == Var.Storage; });
  const bool HasExtent = Port != P.Top.Ports.end() && P.piecesOf(Var) && !Port->IsUnbounded;
  if (HasExtent ? Port->IsArray : Var.IsOpen)
    for (ScalarReport &Piece : Pieces)
      Piece.Dimensions.insert(Piece.Dimensions.begin(), HasExtent ? Port->Extent : 0);
  if (Var.Home != Variable::Kind::Heap || Var.IsOpen)
    return Pieces;
  // The length of a trailing array is known only at run time.
  const View *Split = P.piecesOf(Var);
  for (auto [Index, Piece] : enumerate(Pieces))
    if (!Split || Split->Lanes[Index].Leaf >= Var.Current->Fields.back().FirstLeaf)
      (Piece.Dimensions.empty() ? Piece.Dimensions.emplace_back() : Piece.Dimensions.front()) = 0;
  return Pieces;
}

VariableReport describeVariable(const Plan &P, const Variable &Var) {
  static constexpr StringRef Storages[] = {"global", "stack", "heap", "port"};
  VariableReport Made;
  Made.Planned = P.Vars.find(Var.Storage) == &Var ? &Var : nullptr;
  Made.Name = Var.sourceName();
  Made.Function = Var.function() ? Var.function()->getName() : "";
  Made.Storage = Storages[static_cast<size_t>(Var.Home)];
  const bool IsTopPort = Var.Home == Variable::Kind::Port && isa<AllocaInst>(Var.Storage);
  Made.Declared = Var.Source ? lineOf(*Var.Source) : lineOf(IsTopPort ? P.Top.Flat : Var.Storage);
  if (!Var.isPacked() && !Var.Merged)
    return Made;
  const Blame Cause = Var.isPacked() ? Var.Packed : Var.Merged;
  Made.Result = Var.isPacked() ? Outcome::Packed : Outcome::Merged;
  Made.Why = Cause.Why;
  Made.Use = Cause.Use == Var.Storage && !isa<CallBase>(Var.Storage) ? "" : describeUse(Cause.Use);
  Made.Used = Cause.Use && Cause.Use != Var.Storage ? lineOf(Cause.Use) : Made.Declared;
  return Made;
}

/// The pieces of a pool that is not packed are counted once they exist.
void describePool(VariableReport &Made, const Pool &Own) {
  Made.Declared = lineOf(Own.Allocation);
  Made.PoolNodes = Own.Capacity;
  Made.PoolBytes = Own.BookkeepingBytes;
  if (Made.Result == Outcome::Packed)
    Made.PoolBytes += Own.Nodes->getDataLayout().getTypeAllocSize(Own.Nodes->getValueType());
}

/// Makes the entry of \p Var that of one of its fields. The only field keeps the variable's name.
void narrowToArena(VariableReport &Made, const Variable &Var, const Arena &Part) {
  const auto [Field, Use] = Part;
  if (!Var.Declared->isLeaf()) {
    Made.Name += Field->Path;
    Made.Planned = nullptr;
    const StringRef Path = StringRef(Field->Path).ltrim('.');
    erase_if(Made.Pieces, [&](const ScalarReport &Piece) { return Piece.Field != Path; });
  }
  Made.Result = Outcome::Packed;
  const bool IsBlock = Var.Home == Variable::Kind::Heap && Var.Declared->isLeaf();
  Made.Why = IsBlock ? Reason::IrregularAllocation : Reason::UntypedStorage;
  Made.Use = Use == Var.Storage ? "" : describeUse(Use);
  Made.Used = Made.Use.empty() ? Made.Declared : lineOf(Use);
}

bool wantsRemarks(LLVMContext &Context) {
  return Context.getLLVMRemarkStreamer() ||
         Context.getDiagHandlerPtr()->isAnyRemarkEnabled(PassName);
}

void emitRemark(const Instruction *At, const VariableReport &Made) {
  auto Emit = [&](auto Remark) {
    using Argument = DiagnosticInfoOptimizationBase::Argument;
    Remark << "'" << Argument("Variable", Made.Name) << "' is "
           << Argument("Outcome", nameOf(Made.Result));
    if (Made.Why != Reason::None)
      Remark << ": " << describe(Made.Why).Cause << " ["
             << Argument("Reason", describe(Made.Why).Code) << "]; declared at "
             << Argument("File", Made.Declared.File) << ":" << Argument("Line", Made.Declared.Line)
             << "; " << describe(Made.Why).Advice;
    At->getContext().diagnose(Remark);
  };
  if (Made.Result == Outcome::Split)
    Emit(OptimizationRemark(PassName, "split", At));
  else
    Emit(OptimizationRemarkMissed(PassName, describe(Made.Why).Code, At));
}

/// A remark belongs to a function, so that of a global goes to one that uses it.
void emitRemark(const Plan &P, const Variable &Var, const VariableReport &Made) {
  const Blame Cause = Var.isPacked() ? Var.Packed : Var.Merged;
  const auto *At = dyn_cast_or_null<Instruction>(Cause.Use);
  At = At ? At : dyn_cast<Instruction>(Var.Storage);
  for (const User *U : Var.Storage->users())
    At = At ? At : dyn_cast<Instruction>(U);
  for (auto F = P.M.begin(); !At && F != P.M.end(); ++F)
    At = F->empty() ? nullptr : &F->front().front();
  if (At)
    emitRemark(At, Made);
}

} // namespace

void reconcile(Report &Made, const Module &M, const MadePieces &Pieces) {
  auto IsGone = [&](StringRef Name) { return !Name.empty() && !M.getFunction(Name); };
  erase_if(Made.Functions, [&](const FunctionReport &F) { return IsGone(F.Name); });
  // A copy of a function that has come out like another is gone, but what it allocates is not.
  erase_if(Made.Variables, [&](const VariableReport &Var) {
    return Var.Result == Outcome::Split && IsGone(Var.Function);
  });
  for (VariableReport &Var : Made.Variables) {
    if (IsGone(Var.Function))
      Var.Function = StringRef(Var.Function).split(".clone").first.str();
    const auto Found = Pieces.find(Var.Planned);
    if (Found == Pieces.end())
      continue;
    for (auto [Piece, Actual] : zip_equal(Var.Pieces, Found->second))
      if (!Actual || Actual->hasName())
        Piece.Name = Actual ? Actual->getName() : "";
    erase_if(Var.Pieces, [](const ScalarReport &Piece) { return Piece.Name.empty(); });
    for (const Value *Piece : Found->second)
      if (Piece && Var.PoolNodes > 0)
        Var.PoolBytes +=
            M.getDataLayout().getTypeAllocSize(cast<GlobalVariable>(Piece)->getValueType());
  }
}

void emitRemarks(const Report &Done, const Function &Anchor) {
  if (wantsRemarks(Anchor.getContext()))
    for (const VariableReport &Var : Done.Variables)
      emitRemark(&Anchor.front().front(), Var);
}

Report describePlan(Plan &P, ArrayRef<Pool> Pools, Detail Wanted, bool IsFinal) {
  const SymbolSet Reached = P.Top.Flat ? symbolsReachedFrom(*P.Top.Flat) : SymbolSet();
  auto IsCovered = [&](Value *Owner) {
    return !P.Top.Flat || Reached.contains(dyn_cast<GlobalValue>(Owner));
  };

  const bool WantsRemarks = IsFinal && wantsRemarks(P.M.getContext());
  Report Made;
  if (Wanted == Detail::Remarks && !WantsRemarks)
    return Made;
  std::vector<TypedUse> Uses;
  for (Function &F : P.M)
    if (IsCovered(&F))
      addTypedUses(F, P.Types, Uses);
  auto CoversStorage = [&](Value &Storage) {
    const Variable *Var = P.Vars.find(&Storage);
    return (Var && Var->Home == Variable::Kind::Port && isa<AllocaInst>(Storage)) ||
           IsCovered(functionOf(Storage) ? functionOf(Storage) : &Storage);
  };
  const RawStructs Raw = findRawStructs(P, Uses, CoversStorage);
  const DenseMap<const Variable *, Arenas> ArenasOf = findArenas(P, Uses, Raw);
  const auto Assuming = Wanted == Detail::Full ? findAssuming(P) : DenseSet<const Variable *>();
  DenseMap<const Value *, const Pool *> PoolOf;
  for (const Pool &Own : Pools)
    PoolOf[Own.Nodes] = &Own;
  auto List = [&](const Variable &Var, const std::optional<Arena> &Part) {
    const bool IsListed = Wanted == Detail::Full || Var.isPacked() || Var.Merged || Part;
    if (!IsListed && !WantsRemarks)
      return;
    VariableReport Described = describeVariable(P, Var);
    Described.Assumes = Assuming.contains(&Var);
    if (Wanted == Detail::Full)
      Described.Pieces = describePieces(P, Var);
    if (const Pool *Own = PoolOf.lookup(Var.Storage))
      describePool(Described, *Own);
    if (Part)
      narrowToArena(Described, Var, *Part);
    if (WantsRemarks)
      emitRemark(P, Var, Described);
    if (IsListed)
      Made.Variables.push_back(std::move(Described));
  };
  for (const Variable &Var : P.Vars) {
    if (!CoversStorage(*Var.Storage) && !Raw.Used.contains(&Var))
      continue;
    const Arenas Parts = ArenasOf.lookup(&Var);
    // The split parameter of a function that nothing calls shows among that function's ports.
    const bool HasEntry =
        Var.isPacked() || (!Var.isInitialiser() && (!isa<Argument>(Var.Storage) || Var.Merged) &&
                           (Parts.empty() || !Var.Declared->isLeaf()));
    if (Var.IsStruct && HasEntry)
      List(Var, std::nullopt);
    for (const Arena &Part : Parts)
      List(Var, Part);
  }
  for (const Variable &Var : Raw.Entries)
    List(Var, std::nullopt);
  if (Wanted != Detail::Full)
    return Made;
  for (const TopPort &Port : P.Top.Ports) {
    const Variable *Var = P.Vars.find(Port.StandIn);
    if (Assuming.contains(Var))
      Made.AssumingPorts.push_back(Port.Name);
  }
  for (const Signature &S : P.Signatures)
    for (Function *F : S.Members) {
      if (!IsCovered(F) || (F != P.Top.Flat && !changes(P.round(), S)))
        continue;
      Made.Functions.push_back(describeFunction(plannedInterfaceOf(P, S, *F)));
    }
  return Made;
}

} // namespace rmstruct
