//===- Signatures.cpp - What each function takes and returns afterwards ---===//
//
// Cutting an integer port is right at any boundaries, so the evidence for them
// need not be proof.
//
//===----------------------------------------------------------------------===//

#include "analysis/interface/Signatures.h"

#include "analysis/representation/Projection.h"
#include "layout/SourceParts.h"
#include "prepare/Aggregates.h"
#include "support/LLVMCompat.h"
#include "support/SourceNames.h"
#include "support/Types.h"

#include "llvm/BinaryFormat/Dwarf.h"

using namespace llvm;

namespace rmstruct {
namespace {

/// No ABI puts more than this into one register or array of registers.
constexpr uint64_t MaxCoercedBytes = 64;

bool canCarryFields(Type *T, const DataLayout &DL) {
  return (T->isIntOrIntVectorTy() || T->isFPOrFPVectorTy()) && !T->isScalableTy() &&
         T->getScalarSizeInBits() % 8 == 0 && DL.getTypeStoreSize(T) <= MaxCoercedBytes;
}

/// Adds the fields in \p Width bytes at \p At, which are the low bits of \p C.
void addFields(const Location &At, int64_t Width, Type *Carrier, Channel &C, const DataLayout &DL) {
  ArrayRef<Leaf> Leaves = At.Trail.front().Node->leaves();
  C.IsCut = true;
  Cutter().cut(At, Width, false, [&](const Location &Part, const Offset &Within, int64_t Size) {
    const Leaf &Whole = Leaves[Part.firstLeaf()];
    if (Whole.Node->IsPadding)
      return;
    Type *Scalar = stripArrays(Whole.Node->Type);
    const int64_t Unit = DL.getTypeStoreSize(Scalar);
    const bool IsWhole =
        Size % Unit == 0 && Part.Inner.Constant % Unit == 0 && canCarryFields(Scalar, DL);
    const bool IsArray = Whole.Node->Type->isArrayTy() || Within.Constant != Whole.Start;
    for (int64_t Done = 0, Step = IsWhole ? Unit : Size; Done < Size; Done += Step) {
      const Offset InPiece = Part.inPiece() + Done;
      const bool IsNumbered = IsArray && InPiece.isConstant() &&
                              (Whole.Node->Type->isArrayTy() || !Whole.Dimensions.empty());
      C.Fields.push_back(
          {bitPosition(DL, Carrier, Within.Constant + Done, Step),
           IsWhole ? Scalar : IntegerType::get(Scalar->getContext(), Size * 8),
           Whole.Path + (IsNumbered ? "." + std::to_string(InPiece.Constant / Unit) : "")});
    }
  });
}

/// Cuts \p C as the bytes at \p At of a struct that debug info describes.
void describe(Channel &C, const Shape *Struct, int64_t At, const DataLayout &DL) {
  if (!canCarryFields(C.Type, DL) || At >= Struct->Size || Struct->NumLeaves > Shape::MaxLeaves)
    return;
  const int64_t Width = std::min<int64_t>(DL.getTypeStoreSize(C.Type), Struct->Size - At);
  addFields(Location(Struct).part(At, Width), Width, C.Type, C, DL);
  C.IsDeclared = true;
}

StringRef declaredName(const DISubprogram &Source, unsigned Number) {
  for (const DINode *Node : Source.getRetainedNodes())
    if (const auto *Variable = dyn_cast<DILocalVariable>(Node);
        Variable && Variable->getArg() == Number)
      return Variable->getName();
  return "";
}

/// Walks the parameters of the source beside those of the IR. Returns whether they came out even.
bool describeParameters(const Function &F, MutableArrayRef<Channel> Channels, TypeShapes &Types) {
  const DataLayout &DL = F.getDataLayout();
  auto IsCoerced = [&](const Channel &C) {
    const Argument &Param = *F.getArg(C.Parameter);
    return !Param.hasAttribute(Attribute::NoUndef) && !Param.hasPointeeInMemoryValueAttr();
  };
  if (F.hasStructRetAttr())
    Channels = Channels.drop_front();
  const auto Declared = F.getSubprogram()->getType()->getTypeArray();
  for (unsigned Number = 1; Number < Declared.size(); ++Number) {
    const Shape *Struct = isa_and_nonnull<DICompositeType>(stripQualifiers(Declared[Number]))
                              ? Types.of(Declared[Number])
                              : nullptr;
    if (Struct && Struct->IsPadding && (Channels.empty() || !IsCoerced(Channels.front())))
      continue;
    if (Channels.empty())
      return false;
    int64_t At = 0;
    do {
      Channel &C = consumeFront(Channels);
      if (!Struct || !IsCoerced(C) || !C.Type->isSized() || C.Type->isScalableTy())
        break;
      At = static_cast<int64_t>(alignTo(At, DL.getABITypeAlign(C.Type)));
      if (describesStruct(Declared[Number]))
        describe(C, Struct, At, DL);
      C.Name = declaredName(*F.getSubprogram(), Number);
      At += static_cast<int64_t>(DL.getTypeAllocSize(C.Type));
    } while (At < Struct->Size && !Channels.empty() && IsCoerced(Channels.front()) &&
             !Location(Struct).part(At, Struct->Size - At).node()->IsPadding);
  }
  return Channels.empty();
}

bool hasFieldIn(const Shape *Struct, int64_t From, int64_t To) {
  const int64_t Width = std::min(To, Struct->Size) - From;
  bool Found = false;
  if (Width > 0)
    Cutter().cut(Location(Struct).part(From, Width), Width, false,
                 [&](const Location &Part, const Offset &, int64_t) {
                   Found |= !Struct->leaves()[Part.firstLeaf()].Node->IsPadding;
                 });
  return Found;
}

/// What is not described as a field is dropped, so the registers must hold every field. x86-64
/// spends none on eight bytes of padding at the start.
void describeResults(MutableArrayRef<Channel> Results, const Shape *Struct, const DataLayout &DL) {
  if (Results.empty() || Struct->Size > static_cast<int64_t>(MaxCoercedBytes))
    return;
  const auto Bytes = static_cast<int64_t>(
      Results.back().Offset + DL.getTypeStoreSize(Results.back().Type).getKnownMinValue());
  for (const int64_t Start : {0, 8})
    if (!hasFieldIn(Struct, 0, Start) && !hasFieldIn(Struct, Start + Bytes, Struct->Size)) {
      for (Channel &C : Results)
        describe(C, Struct, Start + static_cast<int64_t>(C.Offset), DL);
      return;
    }
}

/// Returns whether debug info says what the result is.
bool describeSignature(const Function &F, Signature &S, TypeShapes &Types) {
  const DISubprogram *Source = F.getSubprogram();
  if (!Source || !Source->getType() || Source->getType()->getTypeArray().size() == 0)
    return false;
  // A signature that has been changed is marked so, and no longer follows its description.
  if (Source->getType()->getCC() == dwarf::DW_CC_nocall)
    return true;
  SmallVector<Channel, 0> Described = S.Parameters;
  if (describeParameters(F, Described, Types))
    S.Parameters = std::move(Described);
  const DIType *Result = Source->getType()->getTypeArray()[0];
  if (const Shape *Struct = describesStruct(Result) ? Types.of(Result) : nullptr)
    describeResults(S.Results, Struct, F.getDataLayout());
  return !describesStruct(Result);
}

Signature emptySignature(FunctionType *Type, const DataLayout &DL) {
  Signature S;
  S.Type = Type;
  for (auto [Index, Param] : enumerate(Type->params()))
    for (const Element &E : elementsOf(Param, DL))
      S.Parameters.push_back({E.Type, static_cast<unsigned>(Index), E.Offset, NoNode});
  for (const Element &E : elementsOf(Type->getReturnType(), DL))
    S.Results.push_back({E.Type, 0, E.Offset, NoNode});
  return S;
}

void connect(Signature &S) {
  auto Receive = [](MutableArrayRef<Channel> &Channels, Value *Whole) {
    for (Value *Scalar : elementsDefinedBy(Whole))
      consumeFront(Channels).Receivers.push_back(Scalar);
  };
  auto Send = [](MutableArrayRef<Channel> Channels, iterator_range<Use *> Operands) {
    for (Use &Operand : Operands)
      for (Use *Scalar : elementsUsedBy(Operand))
        consumeFront(Channels).Senders.push_back(Scalar);
  };
  for (Function *F : S.Members) {
    MutableArrayRef<Channel> Rest = S.Parameters;
    for (Argument &Param : F->args()) {
      if (Param.hasByValAttr())
        Rest.front().IsByValue = true;
      Receive(Rest, &Param);
    }
    for (BasicBlock &Block : *F)
      if (isa<ReturnInst>(Block.getTerminator()))
        Send(S.Results, Block.getTerminator()->operands());
  }
  for (CallBase *Call : S.Calls) {
    MutableArrayRef<Channel> Rest = S.Results;
    Send(S.Parameters, Call->args());
    Receive(Rest, Call);
  }
}

/// Finds the fields of a port in the memory that it comes from or goes to.
class MemoryEvidence {
public:
  explicit MemoryEvidence(const Round &R) : R(R), DL(R.Table.dataLayout()) {
    for (const Access &A : R.Graph.Accesses)
      if (!R.viewOf(A.Where.Node).isPlain() && A.Content == NoNode &&
          (A.Does == Access::Kind::Load || A.Does == Access::Kind::Store))
        Accesses[A.At] = &A;
  }

  void add(Channel &C, bool IsResult) {
    if (!canCarryFields(C.Type, DL))
      return;
    // The callee's own variable has the best names.
    auto FromReceivers = [&] {
      for (Value *Received : C.Receivers)
        for (User *U : Received->users())
          for (User *Store : isa<TruncInst>(U) ? to_vector(U->users()) : SmallVector<User *>{U})
            cut(C, dyn_cast<StoreInst>(Store));
    };
    if (!IsResult)
      FromReceivers();
    for (Use *Sent : C.Senders)
      cut(C, dyn_cast<LoadInst>(isa<ZExtInst>(Sent->get()) ? cast<User>(Sent->get())->getOperand(0)
                                                           : Sent->get()));
    FromReceivers();
    for (Value *Received : C.Receivers)
      Receiving[Received] = &C;
    Candidates.push_back(&C);
  }

  /// A port that is only handed on is cut like the one at the other end.
  void share() {
    DenseMap<Channel *, SmallVector<Channel *, 1>> Neighbours;
    for (Channel *C : Candidates)
      for (Use *Sent : C->Senders)
        if (Channel *From = Receiving.lookup(Sent->get())) {
          Neighbours[C].push_back(From);
          Neighbours[From].push_back(C);
        }
    while (!Candidates.empty()) {
      Channel *Known = Candidates.pop_back_val();
      for (Channel *Next : Neighbours.lookup(Known))
        if (Known->Fields.size() > 1 && !Next->IsCut) {
          Next->IsCut = true;
          Next->Fields = Known->Fields;
          Candidates.push_back(Next);
        }
    }
  }

private:
  void cut(Channel &C, Instruction *I) {
    const Access *A = Accesses.lookup(I);
    if (!A || C.IsCut)
      return;
    Cutter Cut;
    forEachLocation(R, Cut, A->Where, nullptr, [&](const ViewedLocation &P) {
      Cut.resolve(P.At, A->length().Constant, [&](const Location &At) {
        // A number that is one field is that field already, unless it was widened to travel.
        const bool IsCoerced = !At.node()->isLeaf() || any_of(C.Receivers, [](Value *V) {
          return V->getName().contains(".coerce") || isa<ExtractValueInst>(V);
        });
        if (!C.IsCut && IsCoerced && !Cut.branched() && canCarryFields(getLoadStoreType(I), DL))
          addFields(At, A->length().Constant, getLoadStoreType(I), C, DL);
      });
    });
  }

  const Round &R;
  const DataLayout &DL;
  DenseMap<const Instruction *, const Access *> Accesses;
  DenseMap<const Value *, Channel *> Receiving;
  SmallVector<Channel *, 0> Candidates;
};

bool isWholeField(const Channel &C) {
  return C.Fields.size() == 1 && C.Fields.front().Type == C.Type;
}

} // namespace

unsigned bitPosition(const DataLayout &DL, Type *Whole, int64_t At, int64_t Size) {
  return 8 * (DL.isBigEndian() ? DL.getTypeStoreSize(Whole) - At - Size : At);
}

std::deque<Signature> findSignatures(const Round &R, TypeShapes &Types) {
  std::deque<Signature> All;
  DenseMap<unsigned, Signature *> ByGroup;
  for (auto [Index, Declared] : enumerate(R.Graph.Interfaces)) {
    if (R.Points.isFixed(Index))
      continue;
    Signature *&S = ByGroup[R.Points.groupOf(Index)];
    if (!S) {
      S = &All.emplace_back(emptySignature(Declared.Type, R.Table.dataLayout()));
      S->Group = R.Points.groupOf(Index);
      for (auto [C, Node] : zip_equal(concat<Channel>(S->Parameters, S->Results), Declared.nodes()))
        C.Node = Node;
      if (auto Found = R.PassedPools.find(R.Points.groupOf(Index)); Found != R.PassedPools.end())
        S->Pools = Found->second;
    }
    if (Declared.Owner)
      S->Members.push_back(Declared.Owner);
  }
  for (const CallSite &Call : R.Graph.Calls)
    if (Signature *S = ByGroup.lookup(R.Points.groupOf(Call.Interface)))
      S->Calls.push_back(Call.At);

  MemoryEvidence Evidence(R);
  for (Signature &S : All) {
    const Function *First = S.Members.empty() ? nullptr : S.Members.front();
    const bool ResultIsKnown = First && describeSignature(*First, S, Types);
    connect(S);
    if (!First)
      continue;
    // Clang marks every real number `noundef`, except the result of a C function.
    for (Channel &C : S.Parameters)
      if (!First->hasParamAttribute(C.Parameter, Attribute::NoUndef))
        Evidence.add(C, false);
    if (!ResultIsKnown && !First->hasRetAttribute(Attribute::NoUndef))
      for (Channel &C : S.Results)
        Evidence.add(C, true);
  }
  Evidence.share();
  return All;
}

bool hasCoercedPort(Function &F, TypeShapes &Types) {
  Signature S = emptySignature(F.getFunctionType(), F.getDataLayout());
  describeSignature(F, S, Types);
  return any_of(concat<Channel>(S.Parameters, S.Results),
                [](const Channel &C) { return C.Fields.size() > 1; });
}

SmallVector<Port, 4> portsOf(const Round &R, const Channel &C) {
  SmallVector<Port, 4> Ports;
  for (const BitField &F : C.Fields)
    Ports.push_back({F.Type, F.Path});
  if (C.IsCut)
    return Ports;
  if (C.Node == NoNode)
    return {{C.Type, ""}};
  const View &V = R.viewOf(C.Node);
  Type *Index = R.Table.dataLayout().getIndexType(R.Table.context(), 0);
  if (!V.isTuple())
    return {{V.isHandle() ? Index : C.Type, "", nullptr, false,
             V.isHandle() ? uint8_t(UseRead) : R.useOfPlain(C.Node)}};
  // The lanes of a struct that is passed by value point to scalars that the callee only reads.
  const bool MayLoad = C.IsByValue && !V.HasCursor && !V.space()->IsOpen && !V.Record->isLeaf();
  for (const Lane &Own : V.Lanes) {
    const bool IsLoaded =
        MayLoad && !Own.Pointee->isAggregateType() && V.Cells[Own.Leaf].Use == UseRead;
    Ports.push_back({IsLoaded ? Own.Pointee : C.Type, Own.Path, &Own, IsLoaded,
                     V.Cells[Own.Leaf].Use, V.space()->IsOpen && !V.Record->IsLengthened,
                     V.Record->IsLengthened && Own.Leaf >= V.Record->Fields.back().FirstLeaf});
  }
  if (V.HasCursor)
    Ports.push_back({Index, ".offset"});
  return Ports;
}

std::vector<NamedPort> namedPortsOf(const Round &R, const Signature &S, Function &F) {
  std::vector<NamedPort> Named;
  for (const Channel &C : S.Parameters) {
    Argument &Param = *F.getArg(C.Parameter);
    const bool KeepsName = !C.IsCut && isUnchanged(R, C) && !Param.getName().contains(".coerce");
    const std::string Name = KeepsName && Param.hasName() ? Param.getName().str()
                             : C.Type->isPointerTy() && C.Type == Param.getType()
                                 ? pointerParameterOf(Param).Name
                             : C.Name.empty() ? sourceParameterOf(Param).Name
                                              : C.Name;
    for (const Port &Own : portsOf(R, C))
      Named.push_back({Own, Name + Own.Path, &Param, false});
  }
  for (const Object *Pool : S.Pools)
    for (const Lane &Own : R.viewOf(*Pool).Lanes)
      Named.push_back(
          {{Pool->Var->AddressType, Own.Path, &Own, false, R.viewOf(*Pool).Cells[Own.Leaf].Use},
           Pool->Var->Name + Own.Path,
           nullptr,
           false});
  for (auto [Index, C] : enumerate(S.Results))
    for (const Port &Own : portsOf(R, C)) {
      const bool IsNumbered = S.Results.size() > 1 && !C.IsCut;
      Named.push_back({Own, "result" + (IsNumbered ? "." + std::to_string(Index) : "") + Own.Path,
                       nullptr, true});
    }
  return Named;
}

bool isUnchanged(const Round &R, const Channel &C) {
  if (C.IsCut)
    return isWholeField(C);
  return C.Node == NoNode || (R.viewOf(C.Node).isPlain() && !C.IsByValue);
}

bool changes(const Round &R, const Signature &S) {
  return !S.Pools.empty() || any_of(S.Type->subtypes(), isSmallAggregate) ||
         !all_of(concat<const Channel>(S.Parameters, S.Results),
                 [&](const Channel &C) { return isUnchanged(R, C); });
}

bool returnsThroughPorts(const Round &R, const Signature &S) {
  return S.Results.size() > 1 || (!S.Results.empty() && portsOf(R, S.Results.front()).size() > 1);
}

} // namespace rmstruct
