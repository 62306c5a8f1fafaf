//===- Ports.cpp - Make a memory of each port -----------------------------===//

#include "hardware/Ports.h"

#include "hardware/Subscripts.h"
#include "interface/Directions.h"
#include "plan/PortReach.h"
#include "support/LLVMCompat.h"
#include "support/Loops.h"
#include "support/PointerUses.h"
#include "support/SourceNames.h"
#include "support/Types.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"

#include <numeric>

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
  return Variable;
}

/// Whether \p Param meets another pointer parameter as the ends of one range do.
bool boundsRange(Argument &Param) {
  auto RootsOf = [](Value *Side) {
    SmallVector<const Value *, 2> Roots;
    Side = isAddressCast(Side) ? cast<User>(Side)->getOperand(0) : Side;
    if (Side->getType()->isPointerTy())
      getUnderlyingObjects(Side, Roots, nullptr, 0);
    return Roots;
  };
  return any_of(instructions(Param.getParent()), [&](Instruction &I) {
    if (!isa<ICmpInst>(I) && I.getOpcode() != Instruction::Sub)
      return false;
    auto Left = RootsOf(I.getOperand(0));
    auto Right = RootsOf(I.getOperand(1));
    if (!is_contained(Left, &Param))
      std::swap(Left, Right);
    return is_contained(Left, &Param) && !is_contained(Right, &Param) &&
           any_of(Right, IsaPred<Argument>) &&
           (!isa<ICmpInst>(I) || endsLoop(I) ||
            any_of(concat<const Value *>(Left, Right), [](const Value *Root) {
              return !(useOfMemory(*const_cast<Value *>(Root)) & (UseRead | UseWrite));
            }));
  });
}

class Detacher {
public:
  Detacher(Kernel &K, const Plan &P)
      : K(K), P(P), Call(K.Outer.call()), Old(*K.Top), Inside(K.M.getContext()), Outside(&Call) {
    for (Instruction &I : instructions(Old))
      for (DbgVariableRecord &Record : filterDbgVars(I.getDbgRecordRange()))
        if (Record.getVariable()->isParameter() &&
            Record.getVariable()->getScope() == Old.getSubprogram())
          Declared[Record.getVariable()->getName()] = Record.getVariable()->getType();
    if (Old.getSubprogram())
      for (const DINode *Node : Old.getSubprogram()->getRetainedNodes())
        if (const auto *Param = dyn_cast<DILocalVariable>(Node); Param && Param->isParameter())
          Declared[Param->getName()] = Param->getType();
  }

  void run(ArrayRef<PortReport> Entries) {
    for (const PortReport &Entry : Entries)
      if (const Leaf *Part = leafOf(Entry))
        Covered[{Entry.Parameter, Part}] += divideCeil(Entry.Width, 8);
    // Each parameter is judged while the others are still parameters.
    const SmallVector<bool, 16> IsRange(map_range(Old.args(), boundsRange));
    for (auto [Param, Entry] : zip(Old.args(), Entries)) {
      moveToEntry(Inside, &Old);
      Param.replaceAllUsesWith(detach(Param, Entry, IsRange[Param.getArgNo()]));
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
  static bool isResult(const PortReport &Entry) {
    return !Entry.IsPointer && Entry.Direction == "out";
  }

  const DIType *declaredTypeOf(const PortReport &Entry) const {
    return isResult(Entry) ? resultTypeOf(Old) : Declared.lookup(Entry.Parameter);
  }

  /// The field that a value is, or is an element or a word of.
  const Leaf *leafOf(const PortReport &Entry) const {
    const Shape *Whole = Entry.IsPointer ? nullptr : P.Types.of(declaredTypeOf(Entry));
    if (!Whole || Whole->NumLeaves > Shape::MaxLeaves)
      return nullptr;
    const std::string Path = Entry.Field.empty() ? "" : "." + Entry.Field;
    SmallVector<const Leaf *, 1> Found;
    for (const Leaf &Part : Whole->leaves())
      if (StringRef Rest = Path; Rest.consume_front(Part.Path) &&
                                 Rest.ltrim(".0123456789").empty() &&
                                 (Rest.empty() || Rest.front() == '.'))
        Found.push_back(&Part);
    return Found.size() == 1 ? Found.front() : nullptr;
  }

  Value *detach(Argument &Param, const PortReport &Entry, bool IsRange) {
    Value *Passed = Call.getArgOperand(Param.getArgNo());
    auto *Load = dyn_cast<LoadInst>(Passed);
    const BytePlace At = bytePlaceOf(Load ? Load->getPointerOperand() : Passed, K.DL);
    for (PortPiece &Piece : K.Outer.Pieces)
      if (Piece.Storage == At.Root) {
        addPieces(*Piece.Port);
        Value *Address =
            Inside.CreateConstGEP1_64(Inside.getInt8Ty(), Piece.Storage, At.Bytes.Constant);
        return Load ? Inside.CreateAlignedLoad(Load->getType(), Address, Align(1)) : Address;
      }
    if (const TopPort *Port = K.Outer.portPassedAs(Passed); Port && !IsRange)
      if (Value *StandIn = addPassed(Param, *Port, Entry))
        return StandIn;
    if (isResult(Entry)) {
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

  void detachResult(const PortReport &Entry) {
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
    }
    return Known->second;
  }

  /// Where a value travels. The words that an ABI makes of one narrow field share a memory.
  Value *placeOf(const PortReport &Entry, Type *Scalar) {
    Memory Made = parameterOf(Entry.Parameter, declaredTypeOf(Entry), nullptr,
                              isResult(Entry) ? Memory::Role::Result : Memory::Role::Value);
    const Leaf *Part = leafOf(Entry);
    Made.Code = Part ? K.Codes.of(Made.Declared, *Part) : Encoding();
    Made.Position = ++NumValues * PositionsInField;
    Made.OuterRank = 0;
    const std::pair Key(Entry.Parameter, Part);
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
    const StringRef Path = StringRef(Entry.Name).drop_front(Entry.Parameter.size());
    Made.Code.Path = Part ? Made.Code.Path + Path.drop_front(Part->Path.size()).str() : Path.str();
    if (Part && (!Scalar->isIntegerTy() || Covered[Key] > K.DL.getTypeStoreSize(Scalar) ||
                 Made.Code.WordRank > 0 || any_of(Made.Code.Wires, [&](const Wire &W) {
                   return W.Low + W.Width > Entry.Width;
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
    return Made;
  }

  void addPieces(const TopPort &Port) {
    auto Own = make_filter_range(K.Outer.Pieces,
                                 [&](const PortPiece &Piece) { return Piece.Port == &Port; });
    Memory All =
        portOf(Port, any_of(Own, [](const PortPiece &Piece) { return Piece.Use & UseWrite; }));
    All.OuterRank += Port.Extent > 1;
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

  /// An element for a port of no known type and extent. Every access covers whole ones, so that
  /// none reaches past the caller's object.
  Type *commonElementOf(Argument &Param, Type *First) const {
    SmallVector<Type *, 8> Accessed = {First};
    uint64_t Unit = K.DL.getTypeAllocSize(First);
    forEachAccess(Param, [&](Type *Own, Align Claimed, uint64_t Length) {
      const bool IsNatural = Own && Claimed >= K.DL.getABITypeAlign(Own);
      if (Own)
        Accessed.push_back(Own);
      Unit = std::gcd(Unit, IsNatural ? K.DL.getTypeAllocSize(Own).getFixedValue()
                                      : std::gcd(Claimed.value(), Length));
    });
    const auto *Fitting = find_if(Accessed, [&](Type *Own) {
      return Own->isSingleValueType() && K.DL.getTypeAllocSize(Own) == Unit;
    });
    return Fitting != Accessed.end() ? *Fitting : IntegerType::get(K.M.getContext(), 8 * Unit);
  }

  /// A block call has no type, and gives its length if that is constant. Any other length is 0.
  static void forEachAccess(Argument &Param, function_ref<void(Type *, Align, uint64_t)> Visit) {
    forEachPlainUse(Param, [&](Use &U) {
      if (getLoadStorePointerOperand(U.getUser()) == U.get()) {
        Visit(getLoadStoreType(U.getUser()), getLoadStoreAlignment(U.getUser()), 0);
      } else if (auto *Block = dyn_cast<MemIntrinsic>(U.getUser())) {
        const auto *Length = dyn_cast<ConstantInt>(Block->getLength());
        Visit(nullptr, Block->getParamAlign(U.getOperandNo()).valueOrOne(),
              Length ? Length->getLimitedValue() : 0);
      }
    });
  }

  /// Whether the IR subscripts \p Param as an array of \p Element, and as nothing else.
  /// Any offset is spelled in bytes.
  static bool stepsOnlyBy(Argument &Param, Type *Element) {
    SmallSetVector<Type *, 2> Steps;
    forEachPlainUse(Param, [&](Use &U) {
      if (auto *Step = dyn_cast<GetElementPtrInst>(U.getUser()))
        Steps.insert(Step->getSourceElementType());
    });
    return Steps.size() == 1 && Steps.front() == Element && !Element->isIntegerTy(8);
  }

  /// Returns null for a pointer that the kernel only hands on or calls.
  Value *addPassed(Argument &Param, const TopPort &Port, const PortReport &Entry) {
    const Variable &Var = *P.Vars.find(Port.StandIn);
    const bool IsPlain = Var.Current && Var.Current->isLeaf() && Var.Current->Size > 0;
    Type *Row = IsPlain ? Var.Current->Type
                : Var.Current && Var.Current->Size > 0
                    ? ArrayType::get(Inside.getInt8Ty(), Var.Current->Size)
                    : nullptr;
    const bool IsTyped = Row != nullptr;
    // The words of a union may need more alignment than any of its members.
    Align Least = Align(8), Most;
    forEachAccess(Param, [&](Type *Accessed, Align Claimed, uint64_t) {
      Row = Row                                                                      ? Row
            : Accessed && Accessed->isSingleValueType() && !Accessed->isScalableTy() ? Accessed
                                                                                     : nullptr;
      if (!Accessed || K.DL.getABITypeAlign(Accessed) > Claimed)
        Least = std::min(Least, Claimed);
      Most = std::max(Most, Claimed);
    });
    if (Row && !IsTyped && Port.Extent == 0)
      Row = commonElementOf(Param, Row);
    if (!Row && Port.Target && describesStruct(Port.Target) && Port.Target->getSizeInBits() >= 8)
      Row = ArrayType::get(Inside.getInt8Ty(), Port.Target->getSizeInBits() / 8);
    // An extent counts elements, and an access may be to a part of one.
    if (!Row || (Port.Extent > 0 && !Var.Current && !Port.Target && !stepsOnlyBy(Param, Row)))
      return nullptr;
    const bool IsWritten = Entry.Direction != "in";
    Memory Made = portOf(Port, IsWritten);
    if (IsPlain && Var.Current == Var.Declared)
      Made = fieldOf(K, std::move(Made), Var.Current->leaves().front());
    const bool IsOne = Port.IsByValue || Port.Extent == 1;
    Made.Type = IsOne ? Row : ArrayType::get(Row, Port.Extent);
    Made.OuterRank += !IsOne;
    Made.Passed = &Port;
    Made.IsNeverWritten = !IsWritten;
    if (!IsOne && Port.Extent == 0)
      Made.Reached = certainOffset(Param) / K.DL.getTypeAllocSize(Row) + 1;
    Memory &Added = K.Known.add(std::move(Made));
    auto *StandIn = cast<GlobalVariable>(Added.Storage);
    if (Added.Is == Memory::Role::Value && IsPlain)
      K.copyPort(Added);
    else
      StandIn->setAlignment(std::min({*StandIn->getAlign(), Least, Most}));
    if (Added.Passed)
      Added.Is = Memory::Role::Reference;
    return StandIn;
  }

  Kernel &K;
  const Plan &P;
  CallInst &Call;
  Function &Old;
  IRBuilder<> Inside;
  IRBuilder<> Outside;
  StringMap<const DIType *> Declared;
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

bool detachPorts(Kernel &K, const Plan &P, const FunctionReport &Entry) {
  const bool Returns = !K.Top->getReturnType()->isVoidTy();
  Detacher(K, P).run(Entry.Ports);
  return Returns;
}

void settlePassedPorts(Kernel &K) {
  bool Changed = false;
  for (Memory *Own : K.Known.live()) {
    const auto Accesses = Own->Reached ? accessesOf(*Own->Storage) : std::nullopt;
    std::map<Function *, Subscripter> Ranges;
    if (!Accesses || !all_of(*Accesses, [&](const ElementAccess &Access) {
          Value *First = Access.indices().front();
          Function &F = *Access.At->getFunction();
          LinearSum Sum;
          Sum.add(First, 1, First->getType(), false);
          return Ranges.try_emplace(&F, F, K.Walkers, false)
              .first->second.isBelow(Sum, Own->Reached, First->getType(), *Access.At);
        }))
      continue;
    Type *Row = Own->Type->getArrayElementType();
    Memory &New = K.Known.derive(*Own, Own->Reached == 1 ? Row : ArrayType::get(Row, Own->Reached),
                                 Own->Code);
    New.OuterRank -= std::exchange(New.Reached, 0) == 1;
    New.Passed = Own->Passed;
    cast<GlobalVariable>(New.Storage)->setAlignment(cast<GlobalVariable>(Own->Storage)->getAlign());
    Own->Storage->replaceAllUsesWith(New.Storage);
    K.Known.retire(*Own);
    Changed = true;
  }
  if (Changed)
    K.normalise();
}

} // namespace rmstruct
