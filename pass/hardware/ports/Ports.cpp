//===- Ports.cpp - Make a memory of each port -----------------------------===//

#include "hardware/ports/Ports.h"

#include "analysis/interface/Directions.h"
#include "hardware/memories/Indexing.h"
#include "hardware/ports/WholePorts.h"
#include "plan/PortReach.h"
#include "support/Loops.h"
#include "support/SourceNames.h"
#include "support/Types.h"

#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace rmstruct {
namespace {

/// Leaves room in a position for the bit-fields of one unit.
constexpr uint64_t PositionsInField = 1 << 12;

/// What all fields of a variable of type \p Declared and shape \p Whole have in common.
Memory variableOf(Kernel &K, std::string Name, const DIType *Declared, const Shape *Whole) {
  Memory Made;
  Made.Owner = std::move(Name);
  Made.Instance = K.Known.newInstance();
  Made.Declared = Declared;
  if (Declared)
    Made.OuterRank = consumeDimensions(Declared).size();
  else if (Whole && Whole->Suffix.empty())
    Made.OuterRank = Whole->isLeaf() ? dimensionsOf(Whole->Type).size() : Whole->Dimensions.size();
  return Made;
}

Memory fieldOf(Kernel &K, Memory Variable, const Leaf &Part) {
  Variable.Code = K.Codes.of(Variable.Declared, Part);
  Variable.Position = Part.Start * PositionsInField;
  Variable.Start = 8 * Part.Start;
  return Variable;
}

class Detacher {
public:
  Detacher(Kernel &K, const Plan &P)
      : K(K), P(P), Call(K.Outer.call()), Old(*K.Top), Inside(K.M.getContext()), Outside(&Call) {}

  void run(ArrayRef<FlatPort> Entries) {
    for (const FlatPort &Entry : Entries)
      if (Entry.Part && !Entry.IsPointer)
        Covered[{Entry.Owner, Entry.Part}] += divideCeil(Entry.width(), 8);
    describeWholePorts();
    for (auto [Param, Entry] : zip(Old.args(), Entries)) {
      moveToEntry(Inside, &Old);
      Param.replaceAllUsesWith(detach(Param, Entry));
    }
    if (!Call.getType()->isVoidTy())
      detachResult(Entries.back());
    K.Top = moveBody(Old, FunctionType::get(Inside.getVoidTy(), false));
    Outside.SetInsertPoint(&Call);
    Outside.CreateCall(K.Top)->setCallingConv(K.Top->getCallingConv());
    Call.eraseFromParent();
    Old.eraseFromParent();
    for (const PortPiece &Piece : K.Outer.Pieces)
      K.Outer.copy(Piece);
  }

private:
  /// Each port is judged while the others are still parameters.
  void describeWholePorts() {
    ReachFinder Reaches;
    for (Argument &Param : Old.args())
      if (const TopPort *Port = K.Outer.portPassedAs(Call.getArgOperand(Param.getArgNo())))
        Wholes[&Param] = describeWholePort(Param, *Port, P, Reaches);
  }

  Value *detach(Argument &Param, const FlatPort &Entry) {
    Value *Passed = Call.getArgOperand(Param.getArgNo());
    auto *Load = dyn_cast<LoadInst>(Passed);
    const BytePlace At = bytePlaceOf(Load ? Load->getPointerOperand() : Passed, K.DL);
    for (PortPiece &Piece : K.Outer.Pieces)
      if (Piece.Storage == At.Root) {
        if (isa<AllocaInst>(Piece.Storage))
          addPieces(*Piece.Port);
        Value *Address =
            Inside.CreateConstGEP1_64(Inside.getInt8Ty(), Piece.Storage, At.Bytes.Constant);
        return Load ? Inside.CreateAlignedLoad(Load->getType(), Address, Align(1)) : Address;
      }
    if (const TopPort *Port = K.Outer.portPassedAs(Passed); Port && Wholes[&Param].Row)
      return addWhole(Param, *Port, Wholes[&Param], Entry.Flow != Direction::In);
    if (Entry.isResult()) {
      auto *Home = cast<AllocaInst>(Passed);
      Value *Address = placeOf(Entry, Home->getAllocatedType());
      Home->replaceAllUsesWith(Address);
      Home->eraseFromParent();
      return Address;
    }
    Value *Address = placeOf(Entry, Param.getType());
    Outside.CreateAlignedStore(Passed, Address, Align(1));
    return Inside.CreateAlignedLoad(Param.getType(), Address, Align(1));
  }

  void detachResult(const FlatPort &Entry) {
    Value *Address = placeOf(Entry, Call.getType());
    for (BasicBlock &Block : Old)
      if (auto *Return = dyn_cast<ReturnInst>(Block.getTerminator())) {
        Inside.SetInsertPoint(Return);
        Inside.CreateAlignedStore(Return->getReturnValue(), Address, Align(1));
        Inside.CreateRetVoid();
        Return->eraseFromParent();
      }
    Outside.SetInsertPoint(Call.getNextNode());
    Call.replaceAllUsesWith(Outside.CreateAlignedLoad(Call.getType(), Address, Align(1)));
  }

  Memory &parameterOf(StringRef Name, const DIType *Type, const Shape *Whole, Memory::Role Is) {
    auto [Known, IsNew] = Parameters.try_emplace({Name.str(), Is});
    if (IsNew) {
      Known->second = variableOf(K, Name.str(), Type, Whole);
      Known->second.Is = Is;
      Known->second.Line = lineOf(&Old);
      for (Pragma &P : Known->second.Directives = pragmasOfPort(Old, Name))
        P.Subject.erase(0, Name.size());
    }
    return Known->second;
  }

  /// Where a value travels. The words that an ABI makes of one narrow field share a memory.
  Value *placeOf(const FlatPort &Entry, Type *Scalar) {
    Memory Made = parameterOf(Entry.Owner, Entry.Declared, nullptr,
                              Entry.isResult() ? Memory::Role::Result : Memory::Role::Value);
    const Leaf *Part = Entry.IsPointer ? nullptr : Entry.Part;
    Made.Code = Part ? K.Codes.of(Made.Declared, *Part) : Encoding();
    Made.Position = ++NumValues * PositionsInField;
    Made.Start = Part ? 8 * Part->Start : 0;
    Made.OuterRank = 0;
    const std::pair Key(Entry.Owner, Part);
    if (!Made.Code.Wires.empty() && Covered[Key] == K.DL.getTypeAllocSize(Part->pieceType()) &&
        (Scalar->getPrimitiveSizeInBits() % 8 == 0 ||
         Covered[Key] > K.DL.getTypeStoreSize(Scalar))) {
      auto &[Storage, Filled] = Shared[Key];
      Made.Type = Part->pieceType();
      if (!Storage)
        Storage = K.Known.add(std::move(Made)).Storage;
      return Inside.CreateConstGEP1_64(
          Inside.getInt8Ty(), Storage,
          std::exchange(Filled, Filled + K.DL.getTypeStoreSize(Scalar)));
    }
    const StringRef Path = StringRef(Entry.Name).drop_front(Entry.Owner.size());
    Made.Code.Path = Part ? Made.Code.Path + Path.drop_front(Part->Path.size()).str() : Path.str();
    if (Part && (!Scalar->isIntegerTy() || Covered[Key] > K.DL.getTypeStoreSize(Scalar) ||
                 Made.Code.WordRank > 0 || any_of(Made.Code.Wires, [&](const Wire &W) {
                   return W.Low + W.Width > Entry.width();
                 }))) {
      if (!Made.Code.Wires.empty())
        K.addObstacle(Reason::InexactWidth, "'" + Made.name() + "'", Made.Line);
      Made.Code = {Encoding::Kind::Exact, Made.Code.Path, {}};
    }
    Made.Type = Scalar;
    return K.Known.add(std::move(Made)).Storage;
  }

  /// What the kernel writes to a parameter is lost, unless a destructor of the caller's sees it.
  bool travelsAsValue(const TopPort &Port, bool IsWritten) const {
    const Shape *Whole = P.Vars.find(Port.StandIn)->Declared;
    const bool IsNumber =
        Whole && Whole->NumLeaves == 1 && K.Codes.of(Port.Target, Whole->leaves().front()).IsClass;
    if (Port.IsShared)
      return !IsWritten && !P.useOf(Port).Volatile && !P.useOf(Port).IsTested;
    return Port.IsByValue && !K.Outer.function().getArg(Port.Parameter)->hasStructRetAttr() &&
           (!IsWritten || IsNumber ||
            (Port.Target && !(Port.Target->getFlags() & DINode::FlagNonTrivial)));
  }

  Memory portOf(const TopPort &Port, bool IsWritten) {
    const Variable &Var = *P.Vars.find(Port.StandIn);
    Memory Made = parameterOf(Port.Name, Port.Target, Var.Declared,
                              travelsAsValue(Port, IsWritten) ? Memory::Role::Value
                                                              : Memory::Role::Reference);
    Made.Planned = &Var;
    Made.Port = &Port;
    Made.IsNeverWritten = !IsWritten;
    return Made;
  }

  void addPieces(const TopPort &Port) {
    auto Own = make_filter_range(K.Outer.Pieces,
                                 [&](const PortPiece &Piece) { return Piece.Port == &Port; });
    Memory All =
        portOf(Port, any_of(Own, [](const PortPiece &Piece) { return Piece.Use & UseWrite; }));
    All.OuterRank += Port.IsArray;
    for (PortPiece &Piece : Own) {
      auto *Slot = dyn_cast<AllocaInst>(Piece.Storage);
      if (!Slot)
        continue;
      Memory Made = fieldOf(K, All, *Piece.Part);
      Made.Type = Piece.Type;
      Made.IsNeverWritten = !(Piece.Use & UseWrite);
      if (Made.Is == Memory::Role::Value && Piece.Use)
        Piece.Use = UseRead;
      Piece.Storage = K.Known.add(std::move(Made)).Storage;
      Slot->replaceAllUsesWith(Piece.Storage);
      Slot->eraseFromParent();
    }
  }

  /// A pointer that the kernel may do anything with, and that the wrapper passes on as it is.
  Value *addPlain(Argument &Param, const TopPort &Port, const WholePort &Whole, bool IsWritten) {
    Memory Made = parameterOf(Port.Name, Port.Target, nullptr, Memory::Role::Value);
    Made.Type = Param.getType();
    Made.Pointee = Whole.type();
    Made.IsNeverWritten = !IsWritten;
    if (const Blame Cause = P.useOf(Port).Exposed; Whole.IsAccessed)
      K.addObstacle(Cause ? Reason::ExposedPort : Reason::UnknownExtent, "'" + Port.Name + "'",
                    Made.Line,
                    Port.IsShared && Cause.Why != Reason::WatchedPort
                        ? "make it static, and so the pointers to it and the helpers that use them"
                        : "");
    Value *Address = K.Known.add(std::move(Made)).Storage;
    Outside.CreateAlignedStore(Call.getArgOperand(Param.getArgNo()), Address, Align(1));
    return Inside.CreateAlignedLoad(Param.getType(), Address, Align(1));
  }

  Value *addWhole(Argument &Param, const TopPort &Port, const WholePort &Whole, bool IsWritten) {
    const PortUsage &Uses = P.useOf(Port);
    if (!Whole.IsFifo && (Uses.Exposed || Whole.Extent == 0))
      return addPlain(Param, Port, Whole, IsWritten);
    const Variable &Var = *P.Vars.find(Port.StandIn);
    Memory Made = portOf(Port, IsWritten);
    if (Var.Current && Var.Current == Var.Declared && Var.Current->Type == Whole.Row)
      Made = fieldOf(K, std::move(Made), Var.Current->leaves().front());
    Made.Type = Whole.type();
    Made.OuterRank += Whole.IsArray;
    const bool IsCopy = !Whole.IsFifo && !Uses.Volatile;
    Made.Passed = IsCopy ? nullptr : &Port;
    Made.Is = IsCopy ? Made.Is : Memory::Role::Reference;
    const uint8_t Use =
        useOfMemory(Param) & (IsWritten && Made.Is == Memory::Role::Reference ? ~0 : ~UseWrite);
    const Memory &Added = K.Known.add(std::move(Made));
    auto *StandIn = cast<GlobalVariable>(Added.Storage);
    StandIn->setAlignment(IsCopy ? std::max(*StandIn->getAlign(), Whole.Most)
                                 : std::min({*StandIn->getAlign(), Whole.Least, Whole.Most}));

    // The members of a FIFO work on the caller's object, so it only must not be another port too.
    CallerMemory &Caller = K.Outer.caller();
    Caller.claim(Port, K.DL.getTypeAllocSize(Whole.Row) * std::max<uint64_t>(Whole.Extent, 1),
                 Whole.IsFifo ? UseAddress : Use & ~UseAddress);
    if (IsCopy) {
      PortPiece Piece = {&Port, nullptr, "", StandIn, Added.Type, 0, {}, Use};
      Piece.Use |= Added.Is == Memory::Role::Value && Use ? UseRead : 0;
      for (Type *T = Added.Type; T->isArrayTy(); T = T->getArrayElementType())
        Piece.Strides.push_back(
            static_cast<int64_t>(K.DL.getTypeAllocSize(T->getArrayElementType())));
      K.Outer.Pieces.push_back(std::move(Piece));
    }
    return StandIn;
  }

  Kernel &K;
  const Plan &P;
  CallInst &Call;
  Function &Old;
  IRBuilder<> Inside;
  IRBuilder<> Outside;
  DenseMap<const Argument *, WholePort> Wholes;
  std::map<std::pair<std::string, Memory::Role>, Memory> Parameters;
  /// For each field of a parameter, the bytes that travel as values.
  std::map<std::pair<std::string, const Leaf *>, uint64_t> Covered;
  std::map<std::pair<std::string, const Leaf *>, std::pair<Value *, uint64_t>> Shared;
  uint64_t NumValues = 0;
};

} // namespace

void describeVariables(Kernel &K, const Plan &P, const MadePieces &Pieces) {
  SetVector<Value *> Reached;
  for (GlobalValue *Symbol : symbolsReachedFrom(*K.Top))
    Reached.insert(Symbol);
  for (Function *F : K.functions())
    for (Instruction &I : instructions(F))
      if (isa<AllocaInst>(I))
        Reached.insert(&I);
  auto Place = [](Memory &Made, const DIVariable *Source) {
    if (Source)
      Made.Line = {Source->getFilename().str(), Source->getLine()};
  };

  for (const Variable &Var : P.Vars) {
    const auto Made = Pieces.find(&Var);
    if (Made == Pieces.end() || Var.Home == Variable::Kind::Port)
      continue;
    const Shape *Described = Var.Source ? P.Types.of(Var.Source->getType()) : nullptr;
    Memory All = variableOf(
        K, Var.Name, Described == Var.Declared ? Var.Source->getType() : nullptr, Var.Declared);
    All.Planned = &Var;
    Place(All, Var.Source);
    for (auto [Part, Piece] : zip_equal(P.piecesOf(Var)->Lanes, Made->second)) {
      if (!Piece || !Reached.contains(Piece) || !memoryTypeOf(Piece))
        continue;
      const Leaf &Whole = Var.Current->leaves()[Part.Leaf];
      K.Known.add(fieldOf(K, All, Whole), Piece).Code.Path += Part.Path.substr(Whole.Path.size());
    }
  }
  for (Value *Storage : Reached) {
    const DIVariable *Source =
        memoryTypeOf(Storage) && !K.Known.find(Storage) ? sourceVariableOf(*Storage) : nullptr;
    if (!Source || Source->getName().empty())
      continue;
    const Shape *Whole = P.Types.of(Source->getType());
    const Variable *Var = P.Vars.find(Storage);
    Memory Made = variableOf(K, Source->getName().str(), Source->getType(), Whole);
    Made.Planned = Var && Var->Source == Source ? Var : nullptr;
    Place(Made, Source);
    if (Whole && Whole->isLeaf() && Whole->Type == memoryTypeOf(Storage))
      Made = fieldOf(K, std::move(Made), Whole->leaves().front());
    K.Known.add(std::move(Made), Storage);
  }
}

bool detachPorts(Kernel &K, const Plan &P) {
  const bool Returns = !K.Top->getReturnType()->isVoidTy();
  Detacher(K, P).run(K.Outer.Interface.Top.Ports);
  return Returns;
}

} // namespace rmstruct
