//===- Unit.cpp - The functions and memories of one emitted file ----------===//

#include "emit/Unit.h"

#include "emit/LocalNames.h"
#include "kernel/LibraryCalls.h"
#include "support/Reach.h"
#include "support/SourceNames.h"
#include "support/Stop.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/CallGraph.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Operator.h"

using namespace llvm;

namespace rmstruct {

StringRef fifoOperationOf(const Instruction &I) {
  const auto *Call = dyn_cast<CallInst>(&I);
  StringRef Name = Call && Call->getCalledFunction() ? Call->getCalledFunction()->getName() : "";
  return Name.consume_front(FifoPrefix) ? Name.split('.').first : "";
}

Unit::Unit(Function &Top, const KernelInterface &Kernel, bool IsVitis)
    : Top(Top), Kernel(Kernel), Spelling(IsVitis) {
  for (const KernelMemory &Own : Kernel.Memories)
    if (!Own.IsFifo)
      FieldsByName.try_emplace(Own.Name, &Own);
  addFunctions();
  addArrays();
  for (Function *F : make_first_range(Functions))
    noteUses(*F);
  // An array and the parameter that it is passed as must have one type.
  for (bool Changed = true; std::exchange(Changed, false);)
    for (auto [Outer, Inner] : reverse(Passed)) {
      SourceArray &Given = arrayOf(Outer), &Taken = arrayOf(Inner);
      auto Raise = [&](bool &Flag, bool Other) { Changed |= Other && !std::exchange(Flag, true); };
      Raise(Given.IsWritten, Taken.IsWritten);
      for (auto [A, B] : {std::pair(&Given, &Taken), std::pair(&Taken, &Given)}) {
        Raise(A->IsVolatile, B->IsVolatile);
        Raise(A->Element.IsSigned, B->Element.IsSigned);
      }
      for (const std::string &Operation : Taken.FifoOperations)
        Changed |= Given.FifoOperations.insert(Operation).second;
    }
}

std::optional<bool> Unit::isFieldSigned(const Value &Namesake) const {
  const FlatField *Field = FieldsByName.lookup(Namesake.getName());
  return Field ? std::optional(Field->IsSigned) : std::nullopt;
}

void Unit::addFunctions() {
  const std::string TopName = Names.add(Top.getName());
  Prefix = TopName.substr(0, TopName.rfind("flat"));
  Names.reserve(Prefix + "call");
  CallGraph Calls(*Top.getParent());
  for (CallGraphNode *Node : post_order(Calls[&Top])) {
    Function *F = Node->getFunction();
    if (!F || F->isIntrinsic() || F->getName().starts_with(FifoPrefix))
      continue;
    SourceFunction &Made = Functions[F];
    const bool IsMath = F->isDeclaration() && isInMathHeader(F->getName());
    Spelling.UsesMath |= IsMath;
    if (IsMath || F->getName().starts_with("__builtin_"))
      Names.reserve(Made.Name = F->getName());
    else
      Made.Name = F == &Top
                      ? TopName
                      : Names.add(Prefix + StringRef(sourceNameOf(*F)).split('<').first.str());
    auto TypeOf = [&](Type *T, size_t Index, AttributeSet Marks) {
      if (T->isVoidTy() || (T->isPointerTy() && Index < F->arg_size()))
        return CType();
      if (!CType::exists(T) || (F->isDeclaration() && CType(T, false).isExact()))
        refuse(F->isDeclaration() ? *F->user_back() : *F,
               "the signature of '" + sourceNameOf(*F) + "'");
      const bool IsResult = Index == F->arg_size();
      const std::optional<LocalName> Named =
          IsResult ? std::nullopt : nameInSource(*F->getArg(Index));
      const std::optional<bool> IsSigned = F == &Top
                                               ? std::optional(Kernel.Top.Ports[Index].IsSigned)
                                           : F->isDeclaration() ? std::nullopt
                                           : Named              ? Named->IsSigned
                                           : IsResult           ? isResultSigned(*F)
                                                                : isFieldSigned(*F->getArg(Index));
      return CType(
          T, IsSigned.value_or(!Marks.hasAttribute(Attribute::ZExt) && !CType(T, false).isExact()));
    };
    for (const Argument &Param : F->args())
      Made.Parameters.push_back(TypeOf(Param.getType(), Param.getArgNo(),
                                       F->getAttributes().getParamAttrs(Param.getArgNo())));
    Made.Result = TypeOf(F->getReturnType(), F->arg_size(), F->getAttributes().getRetAttrs());
    if (F->isVarArg() && !F->isDeclaration())
      refuse(*F, "the signature of '" + sourceNameOf(*F) + "'");
  }
}

/// \p Whole is null for a port, which \p Described then gives.
void Unit::addArray(Value &Root, Type *Whole, const FlatField *Described) {
  FlatField Field = Described ? *Described : FlatField{readableNameOf(Root.getName())};
  if (Whole && !Field.IsFifo)
    Field.setType(Whole);
  if (!CType::exists(Field.Scalar) ||
      is_contained(drop_begin(Field.Dimensions, !Whole && !Field.Dimensions.empty()), 0))
    return refuse(Root, "'" + Field.Name +
                            (Field.Scalar->isPointerTy() ? "', which holds a pointer," : "'"));
  // Without debug info, a variable is known by its symbol.
  if (StringRef(Field.Owner).starts_with("_Z"))
    Field.Name = readableNameOf(Field.Owner) + Field.Path;
  Spelling.UsesStreams |= Field.IsFifo;
  Arrays[&Root] = {Field.Name,       {Field.Scalar, Field.IsSigned},
                   Field.Dimensions, Field.IsFifo,
                   Field.Depth,      Field.Name};
}

void Unit::addArrays() {
  DenseMap<const Value *, const FlatField *> Described;
  for (const KernelMemory &Own : Kernel.Memories)
    if (Own.Storage)
      Described[Own.Storage] = &Own;
  for (Argument &Param : Top.args())
    if (Param.getType()->isPointerTy())
      addArray(Param, nullptr, &Kernel.Top.Ports[Param.getArgNo()]);
  // The fields of a variable are described together, and in order.
  std::multimap<const FlatField *, AllocaInst *> Slots;
  for (Function *F : reverse(make_first_range(Functions)))
    for (Instruction &I : instructions(F)) {
      if (auto *Slot = dyn_cast<AllocaInst>(&I); Slot && !Slot->isArrayAllocation())
        Slots.emplace(Described.contains(Slot) ? Described[Slot]
                                               : FieldsByName.lookup(Slot->getName()),
                      Slot);
      for (Value *Operand : I.operands())
        if (auto *Global = dyn_cast<GlobalVariable>(Operand->stripInBoundsOffsets())) {
          const auto [Home, IsNew] = Homes.insert({Global, F});
          if (Home->second != F ||
              (Global->isDeclaration() &&
               !(Spelling.IsVitis && Described.contains(Global) && Described[Global]->IsFifo)))
            Home->second = nullptr;
          if (IsNew)
            addArray(*Global, Global->getValueType(), Described.lookup(Global));
        }
    }
  for (const auto &[Field, Slot] : Slots)
    addArray(*Slot, Slot->getAllocatedType(), Field);
  for (Function *F : reverse(make_first_range(Functions)))
    for (Instruction &I : instructions(F))
      if (auto *Call = dyn_cast<CallInst>(&I))
        passArrays(*Call);
  Homes.remove_if([&](const auto &Entry) { return !Arrays.contains(Entry.first); });
  for (auto &[Global, Home] : Homes)
    if (!Home)
      arrayOf(Global).Name = Names.add(Prefix + arrayOf(Global).Name);
}

/// The parameters of a helper are arrays like those that its callers pass.
void Unit::passArrays(CallInst &Call) {
  Function *Callee = Call.getCalledFunction();
  if (!Callee || Callee->isDeclaration())
    return;
  for (Argument &Param : Callee->args()) {
    const Place Given = placeOf(Call.getArgOperand(Param.getArgNo()), false);
    if (!Given.Root)
      continue;
    SourceArray Row = arrayOf(Given.Root);
    Row.Dimensions.erase(Row.Dimensions.begin(), Row.Dimensions.begin() + Given.Subscripts.size());
    Row.Name = Param.getName();
    Row.Depth = 0;
    SourceArray &Taken = Arrays.insert({&Param, Row}).first->second;
    if (Taken.Element.Of != Row.Element.Of || Taken.Dimensions != Row.Dimensions)
      refuse(Call, "'" + Param.getName() + "' of '" + sourceNameOf(*Callee) + "'");
    Passed.emplace_back(Given.Root, &Param);
  }
}

void Unit::noteUses(Function &F) {
  for (Instruction &I : instructions(F))
    for (Use &Operand : I.operands()) {
      Value *Root = isa<LoadInst, StoreInst, CallInst>(I) ? placeOf(Operand, false).Root : nullptr;
      if (!Root)
        continue;
      SourceArray &Array = arrayOf(Root);
      const auto *Call = dyn_cast<CallInst>(&I);
      const Function *Callee = Call ? Call->getCalledFunction() : nullptr;
      Array.IsVolatile |= I.isVolatile();
      if (Callee && Callee->isDeclaration() && isInMathHeader(Callee->getName()))
        Array.Element = {Array.Element.Of, true};
      if (!fifoOperationOf(I).empty())
        Array.FifoOperations.insert(fifoOperationOf(I).str());
      else
        Array.IsWritten |= isa<StoreInst>(I) || (Callee && Callee->isDeclaration() &&
                                                 !Call->onlyReadsMemory(Operand.getOperandNo()));
    }
}

Place Unit::placeOf(Value *Address, bool IsElement) const {
  auto *Step = dyn_cast<GEPOperator>(Address);
  Place Found = Step ? placeOf(Step->getPointerOperand(), false) : Place{Address};
  const auto *Entry = Arrays.find(Found.Root);
  if (Entry == Arrays.end())
    return {};
  const SourceArray &Array = Entry->second;
  const auto Left = ArrayRef(Array.Dimensions).drop_front(Found.Subscripts.size());
  Type *Index = Type::getInt64Ty(Address->getContext());
  Type *Element = Array.IsFifo ? FixedVectorType::get(Address->getType(), 2) : Array.Element.Of;
  const DataLayout &DL = Top.getDataLayout();
  FlatField Stepped;
  if (Step)
    Stepped.setType(Step->getSourceElementType());
  auto IsZero = [](Value *V) { return isa<Constant>(V) && cast<Constant>(V)->isNullValue(); };
  const bool IsTyped = Step && Stepped.Scalar == Element && !Left.empty() && Step->hasIndices();
  if (IsTyped && Stepped.Dimensions.size() == Left.size() && IsZero(Step->getOperand(1)) &&
      Left.drop_front() == ArrayRef(Stepped.Dimensions).drop_front()) {
    append_range(Found.Subscripts, drop_begin(Step->indices()));
  } else if (IsTyped && Left.drop_front() == ArrayRef(Stepped.Dimensions)) {
    append_range(Found.Subscripts, Step->indices());
  } else if (Step) {
    // LLVM folds constant subscripts to a number of bytes.
    APInt Bytes(DL.getIndexTypeSizeInBits(Step->getType()), 0);
    if (!Step->accumulateConstantOffset(DL, Bytes) || Bytes.isNegative())
      return {};
    uint64_t Rest = Bytes.getZExtValue();
    for (size_t Next = 0; Rest > 0 && Next < Left.size(); ++Next) {
      uint64_t Stride = DL.getTypeAllocSize(Element);
      for (const uint64_t Extent : Left.drop_front(Next + 1))
        Stride *= Extent;
      Found.Subscripts.push_back(ConstantInt::get(Index, Rest / Stride));
      Rest %= Stride;
    }
    if (Rest > 0)
      return {};
  }
  if (IsElement)
    Found.Subscripts.resize(Array.Dimensions.size(), ConstantInt::get(Index, 0));
  return Found;
}

Function *Unit::homeOf(Value &Root) const {
  if (auto *Global = dyn_cast<GlobalVariable>(&Root))
    return Homes.lookup(Global);
  return isa<Argument>(Root) ? cast<Argument>(Root).getParent()
                             : cast<AllocaInst>(Root).getFunction();
}

std::string Unit::declaration(const SourceArray &Array, StringRef Name, bool IsParameter) {
  const bool IsSingle = IsParameter && Array.Dimensions.empty();
  std::string Text;
  if (!Array.IsFifo)
    Text = std::string(IsParameter && !Array.IsWritten ? "const " : "") +
           (Array.IsVolatile ? "volatile " : "") + Spelling.nameOf(Array.Element) +
           (IsSingle ? " *" : " ");
  else if (Spelling.IsVitis)
    Text = "hls::stream<" + Spelling.nameOf(Array.Element) + (IsSingle ? "> &" : "> ");
  else
    Text = "fifo_t ";
  Text += Name;
  for (const uint64_t Extent : Array.Dimensions)
    Text += "[" + (Extent ? utostr(Extent) : "") + "]";
  return Text;
}

std::string Unit::fifoFunction(StringRef Operation, const SourceArray &Fifo) {
  std::string Name = Prefix + "fifo_" + Operation.str();
  if (Operation == "read" || Operation == "write")
    Name += "_" + Dialect::tagOf(Fifo.Element);
  Names.reserve(Name);
  FifoFunctions[Name] = {Operation.str(), Fifo.Element};
  return Name;
}

std::string Unit::bitCastFunction(CType From, CType To) {
  std::string Name = Prefix + Dialect::tagOf(From) + "_as_" + Dialect::tagOf(To);
  Names.reserve(Name);
  BitCasts[Name] = {From, To};
  return Name;
}

void Unit::refuse(const Value &At, const Twine &Subject, Reason Why) {
  const auto *Param = dyn_cast<Argument>(&At);
  SourceLine Line = lineOf(Param ? Param->getParent() : &At);
  if (Line.Line == 0)
    Line = lineOf(isa<Instruction>(At) ? cast<Instruction>(At).getFunction() : &Top);
  constexpr size_t MaxObstacles = 20;
  if (Obstacles.size() < MaxObstacles && none_of(Obstacles, [&](const Obstacle &Earlier) {
        return Earlier.At.Line == Line.Line && Earlier.At.File == Line.File;
      }))
    Obstacles.push_back({Why, Subject.str(), Line});
}

} // namespace rmstruct
