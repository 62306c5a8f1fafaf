//===- Interpreter.cpp - Run a part of the program at compile time --------===//
//
// LLVM's `Evaluator` takes no loops, and its `Interpreter` runs on the host's own
// memory. This one knows integers and addresses, and has LLVM fold all else.
//
//===----------------------------------------------------------------------===//

#include "hardware/startup/Interpreter.h"

#include "analysis/objects/Library.h"
#include "hardware/startup/ModelMemory.h"
#include "kernel/LibraryCalls.h"
#include "support/LLVMCompat.h"

#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/IR/GetElementPtrTypeIterator.h"

#include <cmath>

using namespace llvm;

namespace rmstruct {
namespace {

/// A few seconds.
constexpr uint64_t MaxInterpretedSteps = 1 << 26;
constexpr unsigned MaxInterpretedDepth = 200;

/// The host's libm is the one that a simulation calls. LLVM would fold `sinf` by way of `sin`.
template <typename Real> std::optional<Real> callMath(StringRef Name, Real X, Real Y) {
  using Function = Real (*)(Real, Real);
  // clang-format off
#define UNARY(F) {#F, [](Real A, Real) { return std::F(A); }}
#define BINARY(F) {#F, [](Real A, Real B) { return std::F(A, B); }}
  static const StringMap<Function> Functions = {
      UNARY(acos), UNARY(acosh), UNARY(asin), UNARY(asinh), UNARY(atan), UNARY(atanh), UNARY(cbrt),
      UNARY(ceil), UNARY(cos), UNARY(cosh), UNARY(erf), UNARY(erfc), UNARY(exp), UNARY(exp2),
      UNARY(expm1), UNARY(fabs), UNARY(floor), UNARY(log), UNARY(log10), UNARY(log1p), UNARY(log2),
      UNARY(round), UNARY(sin), UNARY(sinh), UNARY(sqrt), UNARY(tan), UNARY(tanh), UNARY(trunc),
      UNARY(tgamma), UNARY(rint), BINARY(atan2), BINARY(fmod), BINARY(hypot), BINARY(pow),
      {"ldexp", [](Real A, Real B) { return std::ldexp(A, static_cast<int>(B)); }}};
  // clang-format on
#undef UNARY
#undef BINARY
  const Function Found = Functions.lookup(Name);
  return Found ? std::optional(Found(X, Y)) : std::nullopt;
}

Constant *foldMath(StringRef Name, Type *Result, ArrayRef<Constant *> Operands) {
  SmallVector<double, 2> Numbers;
  for (Constant *C : Operands)
    if (auto *Whole = dyn_cast<ConstantInt>(C); Whole && Whole->getValue().isSignedIntN(24))
      Numbers.push_back(static_cast<double>(Whole->getSExtValue()));
    else if (isa<ConstantFP>(C) && (C->getType()->isFloatTy() || C->getType()->isDoubleTy()))
      Numbers.push_back(cast<ConstantFP>(C)->getValueAPF().convertToDouble());
  if (Numbers.empty() || Numbers.size() != Operands.size())
    return nullptr;
  std::optional<double> Value;
  if (Result->isDoubleTy())
    Value = callMath<double>(Name, Numbers.front(), Numbers.back());
  else if (Result->isFloatTy() && Name.consume_back("f"))
    Value = callMath(Name, static_cast<float>(Numbers.front()), static_cast<float>(Numbers.back()));
  return Value ? ConstantFP::get(Result, *Value) : nullptr;
}

class Machine {
public:
  using Outcome = std::optional<ModelValue>;
  using Frame = SmallDenseMap<const Value *, ModelValue, 16>;

  Machine(const DataLayout &DL, EvaluationRules Rules) : DL(DL), Rules(Rules), Store(DL) {}

  /// Gives any value for a function that returns none.
  Outcome run(Frame &Values, Instruction *Next, const BasicBlock *End, unsigned Depth) {
    SmallVector<ModelObject *, 4> Slots;
    SmallVector<ModelValue, 4> Operands;
    while (++Steps < MaxInterpretedSteps && Depth < MaxInterpretedDepth) {
      Instruction &I = *std::exchange(Next, Next->getNextNode());
      Operands.clear();
      for (Value *Operand : I.operand_values())
        if (!isa<BasicBlock, MetadataAsValue>(Operand) && !add(Operands, Values, *Operand))
          return std::nullopt;
      if (isa<ReturnInst>(I)) {
        for (ModelObject *Slot : Slots)
          Store.release(*Slot);
        return Operands.empty() ? ModelValue() : Operands.front();
      }
      if (!isa<BranchInst, SwitchInst>(I)) {
        Outcome Made =
            isa<CallBase>(I) ? call(cast<CallBase>(I), Operands, Depth) : compute(I, Operands);
        if (!Made)
          return std::nullopt;
        if (isa<AllocaInst>(I))
          Slots.push_back(Made->Base);
        if (!I.use_empty())
          Values[&I] = std::move(*Made);
      }
      if (!I.isTerminator())
        continue;
      BasicBlock *Target = successorOf(I, Operands);
      if (Target && Target == End)
        return ModelValue();
      Next = Target ? enter(*Target, *I.getParent(), Values) : nullptr;
      if (!Next)
        return std::nullopt;
    }
    return std::nullopt;
  }

  Outcome compute(Instruction &I, ArrayRef<ModelValue> Operands) {
    if (I.isTerminator() || isa<PHINode>(I))
      return std::nullopt;
    const ModelValue &First = Operands.empty() ? None : Operands.front();
    switch (I.getOpcode()) {
    case Instruction::Alloca:
      if (const auto Size = cast<AllocaInst>(I).getAllocationSize(DL))
        return Store.allocate(Size->getKnownMinValue());
      return std::nullopt;
    case Instruction::Load:
      return isWatched(I, First) ? std::nullopt : Store.load(First, I.getType());
    case Instruction::Store:
      return done(!isWatched(I, Operands[1]) &&
                  Store.store(Operands[1], First, I.getOperand(0)->getType()));
    case Instruction::Select:
      return First.isNumber() ? Operands[First.Bits.isZero() ? 2 : 1] : fold(I, Operands);
    case Instruction::Freeze:
      return isa_and_nonnull<PoisonValue>(First.Other)
                 ? Store.valueOf(*Constant::getNullValue(I.getType()))
                 : First;
    default:
      const bool IsPlain = I.getType()->isIntOrPtrTy() &&
                           none_of(Operands, [](const ModelValue &V) { return V.Other; });
      Outcome Made = IsPlain ? computePlain(I, Operands) : std::nullopt;
      return Made ? Made : fold(I, Operands);
    }
  }

  std::optional<Evaluated> finish(const ModelValue &Result, Type *T) {
    Found.Result = T ? Store.constantOf(Result, T) : nullptr;
    if (T && !Found.Result)
      return std::nullopt;
    for (ModelObject *Object : to_vector(Store.symbols())) {
      auto *Global = dyn_cast<GlobalVariable>(Object->Symbol);
      if (Object->IsOpen && !Global->isConstant())
        Found.Touched.insert(Global);
      if (!Object->IsWritten)
        continue;
      Constant *Contents = Store.contentsOf(*Object);
      if (!Contents)
        return std::nullopt;
      Found.Written[Global] = Contents;
    }
    return std::move(Found);
  }

private:
  static Outcome done(bool HasWorked) { return HasWorked ? Outcome(ModelValue()) : std::nullopt; }

  bool isWatched(const Instruction &I, const ModelValue &Address) const {
    return I.isVolatile() && Address.Base && Address.Base->Symbol &&
           !(Rules.IgnoresVolatile && Rules.IgnoresVolatile(*I.getFunction()));
  }

  bool add(SmallVectorImpl<ModelValue> &Operands, const Frame &Values, Value &Operand) {
    if (auto *C = dyn_cast<Constant>(&Operand)) {
      Outcome Known = Store.valueOf(*C);
      return Known && (Operands.push_back(std::move(*Known)), true);
    }
    const auto Entry = Values.find(&Operand);
    return Entry != Values.end() && (Operands.push_back(Entry->second), true);
  }

  static BasicBlock *successorOf(Instruction &I, ArrayRef<ModelValue> Operands) {
    if (isa<InvokeInst>(I) || I.getNumSuccessors() == 1)
      return I.getSuccessor(0);
    if (!isa<BranchInst, SwitchInst>(I) || !Operands.front().isNumber())
      return nullptr;
    if (auto *Switch = dyn_cast<SwitchInst>(&I))
      return Switch->findCaseValue(ConstantInt::get(I.getContext(), Operands.front().Bits))
          ->getCaseSuccessor();
    return I.getSuccessor(Operands.front().Bits.isZero());
  }

  Instruction *enter(BasicBlock &Block, BasicBlock &From, Frame &Values) {
    SmallVector<ModelValue, 4> Incoming;
    for (PHINode &Phi : Block.phis())
      if (!add(Incoming, Values, *Phi.getIncomingValueForBlock(&From)))
        return nullptr;
    for (auto [Phi, Given] : zip(Block.phis(), Incoming))
      Values[&Phi] = std::move(Given);
    return &*Block.getFirstNonPHIIt();
  }

  /// The common instructions, without the cost of a constant for each value.
  Outcome computePlain(Instruction &I, ArrayRef<ModelValue> Operands) {
    const ModelValue &Left = Operands.front();
    const ModelValue &Right = Operands.back();
    if (auto *GEP = dyn_cast<GetElementPtrInst>(&I))
      return step(*GEP, Operands);
    if (auto *Compare = dyn_cast<ICmpInst>(&I))
      return compare(*Compare, Left, Right);
    const unsigned Width = DL.getTypeSizeInBits(I.getType());
    if (isa<PtrToIntInst, IntToPtrInst>(I) && Width == Left.Bits.getBitWidth())
      return Left;
    if (I.getOpcode() == Instruction::Sub && Left.Base == Right.Base)
      return ModelValue{Left.Bits - Right.Bits};
    if (Left.Base || Right.Base || (I.isShift() && Right.Bits.uge(Width)))
      return std::nullopt;
    switch (I.getOpcode()) {
    case Instruction::Add:
      return ModelValue{Left.Bits + Right.Bits};
    case Instruction::Mul:
      return ModelValue{Left.Bits * Right.Bits};
    case Instruction::And:
      return ModelValue{Left.Bits & Right.Bits};
    case Instruction::Or:
      return ModelValue{Left.Bits | Right.Bits};
    case Instruction::Shl:
      return ModelValue{Left.Bits.shl(Right.Bits)};
    case Instruction::LShr:
      return ModelValue{Left.Bits.lshr(Right.Bits)};
    case Instruction::AShr:
      return ModelValue{Left.Bits.ashr(Right.Bits)};
    case Instruction::SExt:
      return ModelValue{Left.Bits.sext(Width)};
    case Instruction::ZExt:
    case Instruction::Trunc:
      return ModelValue{Left.Bits.zextOrTrunc(Width)};
    default:
      return std::nullopt;
    }
  }

  Outcome step(GetElementPtrInst &GEP, ArrayRef<ModelValue> Operands) const {
    ModelValue Made = consumeFront(Operands);
    for (auto Step = gep_type_begin(GEP); Step != gep_type_end(GEP); ++Step) {
      const ModelValue &Index = consumeFront(Operands);
      if (Index.Base || Step.getIndexedType()->isScalableTy())
        return std::nullopt;
      if (StructType *Record = Step.getStructTypeOrNull())
        Made.Bits += DL.getStructLayout(Record)->getElementOffset(Index.Bits.getZExtValue());
      else
        Made.Bits +=
            Index.Bits.sextOrTrunc(Made.Bits.getBitWidth()) * Step.getSequentialElementStride(DL);
    }
    return Made;
  }

  static Outcome compare(ICmpInst &I, const ModelValue &Left, const ModelValue &Right) {
    // The end of one object may be the start of another.
    auto IsInside = [](const ModelValue &V) {
      return V.Bits.isZero() || (V.Base && V.Bits.ult(V.Base->Bytes.size()));
    };
    if (Left.Base != Right.Base)
      return I.isEquality() && IsInside(Left) && IsInside(Right)
                 ? Outcome(ModelValue{APInt(1, I.getPredicate() == CmpInst::ICMP_NE)})
                 : std::nullopt;
    const CmpInst::Predicate Test = Left.Base ? I.getSignedPredicate() : I.getPredicate();
    return ModelValue{APInt(1, ICmpInst::compare(Left.Bits, Right.Bits, Test))};
  }

  std::optional<std::vector<Constant *>> constantsOf(Instruction &I, ArrayRef<ModelValue> Values) {
    std::vector<Constant *> Constants;
    for (auto [Operand, Known] : zip(I.operand_values(), Values))
      if (!Constants.emplace_back(Store.constantOf(Known, Operand->getType())))
        return std::nullopt;
    return Constants;
  }

  Outcome fold(Instruction &I, ArrayRef<ModelValue> Operands) {
    const std::optional<std::vector<Constant *>> Known = constantsOf(I, Operands);
    if (!Known || (I.mayReadOrWriteMemory() && !isa<CallBase>(I)))
      return std::nullopt;
    Constant *Made = nullptr;
    auto *Call = dyn_cast<CallBase>(&I);
    // The hosts that simulate round twice.
    if (Call && Call->getIntrinsicID() == Intrinsic::fmuladd)
      if (Constant *Product =
              ConstantFoldBinaryOpOperands(Instruction::FMul, (*Known)[0], (*Known)[1], DL))
        Made = ConstantFoldBinaryOpOperands(Instruction::FAdd, Product, (*Known)[2], DL);
    if (Call && !Made)
      Made = foldMath(operatorNameOf(*cast<Function>(Known->back())), I.getType(),
                      ArrayRef(*Known).drop_back());
    Made = Made ? Made : ConstantFoldInstOperands(&I, *Known, DL);
    return Made ? Store.valueOf(*Made) : std::nullopt;
  }

  Outcome call(CallBase &Call, ArrayRef<ModelValue> Operands, unsigned Depth) {
    const ModelValue &Target = Operands.back();
    auto *Callee = Target.Base ? dyn_cast_or_null<Function>(Target.Base->Symbol) : nullptr;
    if (!Callee || Callee->getFunctionType() != Call.getFunctionType() ||
        Callee->isInterposable() || Callee->isVarArg())
      return std::nullopt;
    if (Callee->isDeclaration())
      return callLibrary(Call, *Callee, Operands);
    Frame Values;
    for (auto [Param, Given] : zip(Callee->args(), Operands)) {
      Outcome Own = Given;
      // LLVM gives a size for `sret` too.
      if (const uint64_t Size = Param.getPassPointeeByValueCopySize(DL);
          Param.hasPassPointeeByValueCopyAttr()) {
        Own = Store.allocate(Size);
        if (!Own || !Store.copy(*Own, Given, Size))
          return std::nullopt;
      }
      Values[&Param] = *Own;
    }
    return run(Values, &Callee->front().front(), nullptr, Depth + 1);
  }

  Outcome callLibrary(CallBase &Call, Function &Callee, ArrayRef<ModelValue> Operands) {
    const ModelValue &First = Operands.front();
    if (auto *Builtin = dyn_cast<IntrinsicInst>(&Call);
        Builtin && Builtin->isAssumeLikeIntrinsic() && Call.use_empty())
      return ModelValue();
    if (is_contained({Intrinsic::expect, Intrinsic::ptr_annotation}, Callee.getIntrinsicID()))
      return First;
    if (isa<MemSetInst, MemTransferInst>(Call) && Operands[2].isNumber()) {
      const uint64_t Size = Operands[2].Bits.getLimitedValue();
      Steps += std::min(Size / 64, MaxInterpretedSteps);
      return done(isa<MemTransferInst>(Call)
                      ? Store.copy(First, Operands[1], Size)
                      : Operands[1].isNumber() &&
                            Store.fill(First, Operands[1].Bits.getZExtValue(), Size));
    }
    // Like LLVM, it rounds to nearest, which is mode 0.
    if (Callee.getName() == "fegetround")
      return Store.valueOf(*Constant::getNullValue(Call.getType()));
    // No other thread is there.
    if (Callee.getName() == "__cxa_guard_acquire")
      return ModelValue{APInt(Call.getType()->getIntegerBitWidth(), 1)};
    if (Callee.getName() == "__cxa_guard_release")
      return done(Store.fill(First, 1, 1));
    const HeapCall::Kind Does = heapCallOf(Call).Does;
    if (is_contained({HeapCall::Kind::Malloc, HeapCall::Kind::New}, Does) && First.isNumber())
      return Store.allocate(First.Bits.getLimitedValue());
    if (is_contained({HeapCall::Kind::Free, HeapCall::Kind::Delete}, Does))
      return First.Base ? Store.release(*First.Base) : void(), ModelValue();
    if (!Call.use_empty() || !Rules.Defers || !Rules.Defers(Call))
      return fold(Call, Operands);
    const auto Known = constantsOf(Call, Operands.drop_back());
    if (Known)
      Found.Deferred.emplace_back(&Callee, std::vector<Value *>(Known->begin(), Known->end()));
    return done(Known.has_value());
  }

  const DataLayout &DL;
  const EvaluationRules Rules;
  const ModelValue None;
  ModelMemory Store;
  Evaluated Found;
  uint64_t Steps = 0;
};

} // namespace

std::optional<Evaluated> evaluate(Instruction &First, const BasicBlock *End,
                                  ArrayRef<AllocaInst *> Slots, EvaluationRules Rules) {
  Machine Own(First.getDataLayout(), Rules);
  Machine::Frame Values;
  for (AllocaInst *Slot : Slots)
    if (const Machine::Outcome Address = Own.compute(*Slot, {}))
      Values[Slot] = *Address;
  const Machine::Outcome Result = Own.run(Values, &First, End, 0);
  Type *Returned = First.getFunction()->getReturnType();
  return Result ? Own.finish(*Result, End || Returned->isVoidTy() ? nullptr : Returned)
                : std::nullopt;
}

} // namespace rmstruct
