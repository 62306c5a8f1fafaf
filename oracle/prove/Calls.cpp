//===- Calls.cpp - Attributes, intrinsics and code outside the module -----===//

#include "oracle/prove/Machine.h"

#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/Support/SaveAndRestore.h"
#include "llvm/TargetParser/Triple.h"

using namespace llvm;

namespace rmstruct::prove {

static constexpr StringLiteral UnknownCallee = "a call of a function that is not known";

void Machine::keepPromises(Lanes &Value, AttributeSet Promises) {
  if (!Promises.hasAttributes())
    return;
  const uint64_t Bytes = Promises.getDereferenceableBytes();
  const MaybeAlign Alignment = Promises.getAlignment();
  for (Scalar &Lane : Value) {
    if (Promises.hasAttribute(Attribute::Range)) {
      const ConstantRange Range = Promises.getAttribute(Attribute::Range).getRange();
      Lane.Poison |= anyBit(Lane.Undef) | ~below(Lane.Bits - constant(Range.getLower()),
                                                 constant(Range.getUpper() - Range.getLower()));
    }
    if (Promises.hasAttribute(Attribute::NonNull) || Bytes)
      Lane.Poison |= ~anyBit(Lane.Object) & ~anyBit(Lane.Bits);
    if (Promises.hasAttribute(Attribute::NoFPClass))
      unmodelled("the attribute nofpclass");
    if (Bytes || Alignment)
      for (const unsigned Number : blocksOf(Lane.Object)) {
        const Term IsIt =
            equal(identityOf(Lane.Object), constant(ObjectBits, Blocks[Number].Identity));
        if (Number == 0) {
          unmodelledIf(IsIt & anyBit(Lane.Bits) & ~Lane.Poison,
                       "a pointer from an integer or from the caller's memory");
          continue;
        }
        Lane.Poison |= IsIt & isMisaligned(Number, IsIt, Lane.Bits, Alignment.valueOrOne());
        if (Bytes)
          undefinedIf(IsIt & isOutside(Number, IsIt, Lane.Bits, constant(PointerBits, Bytes)),
                      "a pointer that is not dereferenceable as it claims");
      }
    if (Promises.hasAttribute(Attribute::NoUndef) || Bytes) {
      defined(Lane, "poison or undef where noundef rules it out");
      Lane = {Lane.Bits, zero(Lane.width()), zero(1), Lane.Object};
    }
  }
}

/// A parameter that promises something gets objects of its own, by which its accesses are known.
void Machine::enter(ArrayRef<Lanes> Arguments, const CallBase *Site) {
  Function &F = frame().F;
  for (auto [Parameter, Given] : zip(F.args(), Arguments)) {
    const unsigned Index = Parameter.getArgNo();
    Lanes Value = Given;
    Type *Copied = Site ? Site->getParamByValType(Index) : Parameter.getParamByValType();
    if (Copied) {
      const uint64_t Size = DL.getTypeAllocSize(Copied);
      const Term Length = constant(PointerBits, Size);
      // It is the caller that makes the copy.
      Frame *Callee = Stack.back();
      Stack.pop_back();
      const std::vector<Byte> Bytes = read(reach(Value[0], Length, Align(), false), Size);
      Stack.push_back(Callee);
      const Align Alignment = Parameter.getParamAlign().value_or(DL.getABITypeAlign(Copied));
      Value = {allocate(Parameter.getName(), Length, Alignment, Block::Slot)};
      write(reach(Value[0], Length, Align(), true), Bytes, Length);
    }
    keepPromises(Value, F.getAttributes().getParamAttrs(Index));
    const bool Promises =
        Parameter.getType()->isPointerTy() && !Copied &&
        (F.hasFnAttribute(Attribute::Memory) || Parameter.hasNoAliasAttr() ||
         Parameter.onlyReadsMemory() || Parameter.hasAttribute(Attribute::WriteOnly));
    std::map<unsigned, Term> Lent;
    std::function<Term(Term)> Lend = [&](Term Choice) {
      if (Choice.isZero() || Lent.contains(Choice->Id))
        return Choice.isZero() ? Choice : Lent[Choice->Id];
      if (!Choice.value())
        return Lent[Choice->Id] = choose(Choice[0], Lend(Choice[1]), Lend(Choice[2]));
      const unsigned Outer = Choice.value()->getZExtValue();
      if (Parameter.hasNoAliasAttr())
        Watches.push_back({unsigned(Objects.size())});
      frame().Lent.push_back(Objects.size());
      Objects.push_back({Objects[Outer].Block, Outer, &Parameter});
      return Lent[Choice->Id] = constant(ObjectBits, Objects.size() - 1);
    };
    if (Promises)
      Value[0].Object = Lend(Value[0].Object);
    frame().Values[&Parameter] = std::move(Value);
  }
}

static Term countBits(Intrinsic::ID Kind, Term Value) {
  const unsigned Width = Value.width();
  Term Count = constant(Width, Kind == Intrinsic::ctpop ? 0 : Width);
  for (unsigned Left = Width; Left-- > 0;) {
    const Term Bit = extract(Value, Kind == Intrinsic::ctlz ? Width - 1 - Left : Left, 1);
    Count = Kind == Intrinsic::ctpop ? Count + resize(Bit, Width)
                                     : ite(Bit, constant(Width, Left), Count);
  }
  return Count;
}

/// No bits if \p Kind is not among those that are modelled.
static Scalar computeIntrinsic(Intrinsic::ID Kind, unsigned ResultBits, ArrayRef<Term> Args) {
  const Term Left = Args.front();
  const Term Right = Args[Args.size() > 1];
  const unsigned Width = Left.width();
  const Term Sign = constant(APInt::getSignMask(Width));
  switch (Kind) {
  case Intrinsic::smin:
  case Intrinsic::umin:
    return Scalar::of(
        ite(binary(Kind == Intrinsic::smin ? Op::Slt : Op::Ult, Left, Right), Left, Right));
  case Intrinsic::smax:
  case Intrinsic::umax:
    return Scalar::of(
        ite(binary(Kind == Intrinsic::smax ? Op::Slt : Op::Ult, Left, Right), Right, Left));
  case Intrinsic::abs:
    return Scalar::of(ite(less(Left, zero(Width)), zero(Width) - Left, Left))
        .poisonedIf(Right & equal(Left, Sign));
  case Intrinsic::scmp:
  case Intrinsic::ucmp: {
    const Op Test = Kind == Intrinsic::scmp ? Op::Slt : Op::Ult;
    return Scalar::of(ite(binary(Test, Left, Right), ones(ResultBits),
                          resize(binary(Test, Right, Left), ResultBits)));
  }
  case Intrinsic::uadd_sat:
    return Scalar::of(ite(overflows(Op::Add, Left, Right, false), ones(Width), Left + Right));
  case Intrinsic::usub_sat:
    return Scalar::of(ite(below(Left, Right), zero(Width), Left - Right));
  case Intrinsic::sadd_sat:
  case Intrinsic::ssub_sat: {
    const Op Step = Kind == Intrinsic::sadd_sat ? Op::Add : Op::Sub;
    return Scalar::of(ite(overflows(Step, Left, Right, true), ite(signOf(Left), Sign, ~Sign),
                          binary(Step, Left, Right)));
  }
  case Intrinsic::fshl:
  case Intrinsic::fshr: {
    const Term Amount = binary(Op::URem, resize(Args[2], 2 * Width), constant(2 * Width, Width));
    const bool IsLeft = Kind == Intrinsic::fshl;
    return Scalar::of(extract(binary(IsLeft ? Op::Shl : Op::LShr, concat({Right, Left}), Amount),
                              IsLeft ? Width : 0, Width));
  }
  case Intrinsic::bswap:
  case Intrinsic::bitreverse: {
    const unsigned Unit = Kind == Intrinsic::bswap ? 8 : 1;
    SmallVector<Term, 8> Parts;
    for (unsigned End = Width; End > 0; End -= Unit)
      Parts.push_back(extract(Left, End - Unit, Unit));
    return Scalar::of(concat(Parts));
  }
  case Intrinsic::ctpop:
    return Scalar::of(countBits(Kind, Left));
  case Intrinsic::ctlz:
  case Intrinsic::cttz:
    return Scalar::of(countBits(Kind, Left)).poisonedIf(Right & ~anyBit(Left));
  case Intrinsic::fabs:
    return Scalar::of(Left & ~Sign);
  case Intrinsic::copysign:
    return Scalar::of((Left & ~Sign) | (Right & Sign));
  case Intrinsic::fmuladd:
    return Scalar::of(
        floating(FloatOp::Add, Width, {floating(FloatOp::Mul, Width, {Left, Right}), Args[2]}));
  default:
    return {};
  }
}

static Term reduce(Intrinsic::ID Kind, ArrayRef<Term> Elements) {
  static const std::map<Intrinsic::ID, Op> Operators = {{Intrinsic::vector_reduce_add, Op::Add},
                                                        {Intrinsic::vector_reduce_mul, Op::Mul},
                                                        {Intrinsic::vector_reduce_and, Op::And},
                                                        {Intrinsic::vector_reduce_or, Op::Or},
                                                        {Intrinsic::vector_reduce_xor, Op::Xor}};
  if (!Operators.contains(Kind))
    return {};
  Term Result = Elements.front();
  for (const Term Next : Elements.drop_front())
    Result = binary(Operators.at(Kind), Result, Next);
  return Result;
}

/// A function of its arguments alone. One that is not known gives equal results for equal ones.
Lanes Machine::callPure(CallBase &Call, Function &Callee, ArrayRef<Lanes> Arguments) {
  const Intrinsic::ID Kind = Callee.getIntrinsicID();
  Lanes Result = filled(Call.getType(), Scalar::null);
  Lanes All;
  for (const Lanes &Argument : Arguments)
    append_range(All, Argument);
  if (auto *Real = dyn_cast<FPMathOperator>(&Call); Real && Real->getFastMathFlags().any())
    unmodelled("fast-math");
  for (auto [Index, Lane] : enumerate(Result)) {
    const unsigned Place = Index;
    const unsigned Width = Lane.width();
    auto *Checked = dyn_cast<WithOverflowInst>(&Call);
    SmallVector<Scalar, 3> Args;
    for (const Lanes &Argument : Arguments)
      if (!Argument.empty())
        Args.push_back(Argument[Place % Argument.size()]);
    if (Checked) {
      const Op Step = Checked->getBinaryOp() == Instruction::Add   ? Op::Add
                      : Checked->getBinaryOp() == Instruction::Sub ? Op::Sub
                                                                   : Op::Mul;
      Lane = computed(Args, [&](ArrayRef<Term> Bits) {
        return Scalar::of(2 * Place < Result.size()
                              ? binary(Step, Bits[0], Bits[1])
                              : overflows(Step, Bits[0], Bits[1], Checked->isSigned()));
      });
      continue;
    }
    const auto Plain = to_vector(map_range(Args, [](const Scalar &Arg) { return Arg.Bits; }));
    if (!Args.empty() && computeIntrinsic(Kind, Width, Plain).Bits) {
      Lane =
          computed(Args, [&](ArrayRef<Term> Bits) { return computeIntrinsic(Kind, Width, Bits); });
      if (Kind == Intrinsic::fmuladd)
        doubtIf(Shared.IsKernel ? isNaN(Lane.Bits) : truth(true), "a product that may be fused");
      continue;
    }
    Lane = computed(All, [&](ArrayRef<Term> Bits) {
      if (const Term Reduced = reduce(Kind, Bits))
        return Scalar::of(Reduced);
      doubtIf(truth(true), "the result of a mathematical function");
      return Scalar::of(apply((Callee.getName() + "/" + Twine(Place)).str(), Width, Bits));
    });
  }
  return Result;
}

std::optional<Lanes> Machine::callIntrinsic(IntrinsicInst &Call, ArrayRef<Lanes> Arguments) {
  if (isa<MemIntrinsic>(Call)) {
    moveBytes(Call, isa<MemSetInst>(Call), isa<MemMoveInst>(Call));
    return Lanes();
  }
  switch (Call.getIntrinsicID()) {
  case Intrinsic::lifetime_start:
  case Intrinsic::lifetime_end:
    setLifetime(Arguments.back()[0], Call.getIntrinsicID() == Intrinsic::lifetime_start);
    return Lanes();
  case Intrinsic::assume:
    undefinedIf(~defined(Arguments[0][0], "an assumption of poison"), "a false assumption");
    return Lanes();
  case Intrinsic::expect:
  case Intrinsic::expect_with_probability:
  case Intrinsic::annotation:
  case Intrinsic::ptr_annotation:
  case Intrinsic::threadlocal_address:
  case Intrinsic::launder_invariant_group:
  case Intrinsic::strip_invariant_group:
    return Arguments[0];
  case Intrinsic::stacksave:
  case Intrinsic::stackrestore:
  case Intrinsic::var_annotation:
  case Intrinsic::invariant_start:
  case Intrinsic::invariant_end:
  case Intrinsic::experimental_noalias_scope_decl:
  case Intrinsic::donothing:
  case Intrinsic::sideeffect:
    return filled(Call.getType(), Scalar::null);
  default:
    return std::nullopt;
  }
}

std::string Machine::textAt(const Scalar &Pointer) {
  std::string Text;
  if (!Pointer.Object.value() || !Pointer.Bits.isZero())
    return "a port";
  const unsigned Number = blocksOf(Pointer.Object).front();
  for (uint64_t Offset = 0; Offset < Blocks[Number].Size; ++Offset)
    if (const APInt *Letter = peek(Number, Offset).value().Bits.value(); Letter && Letter->uge(' '))
      Text += static_cast<char>(Letter->getZExtValue());
  return Text;
}

/// The functions of the C and C++ libraries that are modelled. An allocation succeeds.
std::optional<Lanes> Machine::callKnown(CallBase &Call, StringRef Name, ArrayRef<Lanes> Arguments) {
  const Lanes Zero = filled(Call.getType(), Scalar::null);
  const size_t Count = Arguments.size();
  auto Number = [&](unsigned Index) {
    return resize(defined(Arguments[Index][0], "a length that is poison or undef"), 128);
  };
  if (Count == 1 && is_contained({"malloc", "_Znwm", "_Znam"}, Name))
    return Lanes{allocate(Name, Number(0), Align(16), Block::Heap)};
  if (Count == 2 && Name == "aligned_alloc" && Number(0).value() && Number(0).value()->isPowerOf2())
    return Lanes{
        allocate(Name, Number(1), Align(Number(0).value()->getLimitedValue(4096)), Block::Heap)};
  if (Count == 2 && Name == "calloc") {
    const Scalar Made =
        allocate(Name, binary(Op::Mul, Number(0), Number(1)), Align(16), Block::Heap);
    if (Here)
      Blocks.back().Initial = [](uint64_t) { return Byte{Scalar::null(8)}; };
    return Lanes{Made};
  }
  if (Count > 0 && is_contained({"free", "_ZdlPv", "_ZdaPv", "_ZdlPvm", "_ZdaPvm"}, Name)) {
    const Scalar Pointer = Arguments[0][0];
    defined(Pointer, "an access through poison or undef");
    for (const unsigned Each : blocksOf(Pointer.Object)) {
      const Term IsIt =
          equal(identityOf(Pointer.Object), constant(ObjectBits, Blocks[Each].Identity));
      unmodelledIf(IsIt & (anyBit(Pointer.Bits) | truth(Each && Blocks[Each].Where != Block::Heap)),
                   "a free of memory that the call has not allocated");
      if (!Each || !Here)
        continue;
      const Term Was = Here->Contents.Dead.try_emplace(Each, truth(false)).first->second;
      Here->Contents.Dead[Each] = Was | IsIt;
      undefinedIf(Was & IsIt, "a second free");
    }
    return Zero;
  }
  if (Count == 3 && is_contained({"memcpy", "memmove", "memset"}, Name)) {
    moveBytes(Call, Name == "memset", Name == "memmove");
    return Arguments[0];
  }
  if (Count == 1 && (Name == "__cxa_guard_acquire" || Name == "__cxa_guard_release")) {
    const Term One = constant(PointerBits, 1);
    const std::vector<Target> Guard = reach(Arguments[0][0], One, Align(), true);
    if (!Zero.empty())
      return Lanes{Scalar::of(resize(~anyBit(read(Guard, 1)[0].value().Bits), Zero[0].width()))};
    write(Guard, Byte{Scalar::of(constant(8, 1))}, One);
    return Zero;
  }
  if (IsStarting && (Name == "__cxa_atexit" || Name.starts_with("_ZNSt8ios_base4Init")))
    return Zero;
  return std::nullopt;
}

Lanes Machine::callForeign(CallBase &Call, Function &Callee, ArrayRef<Lanes> Arguments) {
  const StringRef Name = Callee.getName();
  const std::string What = "a call of " + demangle(Name);
  LibFunc Ignored{};
  const TargetLibraryInfoImpl Library{Triple(M.getTargetTriple())};
  const bool IsLibrary = TargetLibraryInfo(Library).getLibFunc(Callee, Ignored);
  const bool Aborts = is_contained({"abort", "__assert_fail", "llvm.trap"}, Name);
  const bool SeesMemory = !Aborts && (!IsLibrary || Call.doesNotReturn());
  Lanes Values;
  for (const Lanes &Argument : Arguments)
    append_range(Values, Argument);
  // It can be handed what both sides have: constants, and memory that it could reach anyway.
  auto IsShared = [&](unsigned Number) {
    const Block &Own = Blocks[Number];
    return !Number || Own.IsConstant || (SeesMemory && Own.Where == Block::Port);
  };
  const bool MayJump = Call.hasFnAttr(Attribute::ReturnsTwice) || Name.contains("longjmp") ||
                       Name.starts_with("__cxa_") || (Callee.isIntrinsic() && !Aborts);
  if ((IsStarting && !IsAllExposed) || MayJump || Call.getType()->isPointerTy() ||
      any_of(Values, [&](const Scalar &Each) { return !all_of(blocksOf(Each.Object), IsShared); }))
    unmodelled(What);
  else if (Handlers > 0 && !Call.doesNotThrow() && !IsLibrary)
    unmodelled("an exception from " + What);
  Lanes Result = filled(Call.getType(), Scalar::null);
  if (!Here)
    return Result;
  if (IsLibrary && !Shared.IsKernel)
    doubtIf(truth(true), "a call of the C library, which a pass may replace");

  Event &Made = addEvent(What);
  Made.IsCall = true;
  Made.Values = std::move(Values);
  if (SeesMemory)
    for (auto [Index, Bits] : enumerate(Exposed)) {
      const Scalar Left =
          Scalar::of(apply("memory", Bits.Bits, {Made.Number, constant(32, Index)}));
      poke(Bits, select(Shared.OthersWrite, Left, Made.Seen.emplace_back(peek(Bits))));
    }
  if (SeesMemory)
    doubtIf(Shared.OthersWrite, "what code outside the module writes");
  for (auto [Index, Lane] : enumerate(Result))
    Lane.Bits = apply("result", Lane.width(), {Made.Number, constant(32, Index)});
  if (Call.doesNotReturn()) {
    ++Exits;
    Here.reset();
  }
  return Result;
}

Lanes Machine::visitCall(CallBase &Call) {
  if (isa<DbgInfoIntrinsic>(Call))
    return {};
  SmallVector<Lanes, 4> Arguments;
  for (auto [Index, Given] : enumerate(Call.args()))
    keepPromises(Arguments.emplace_back(valueOf(Given)), Call.getAttributes().getParamAttrs(Index));
  if (Call.isInlineAsm() || Call.hasOperandBundles())
    unmodelled(Call.isInlineAsm() ? "inline assembly" : "an operand bundle");
  if (!Here)
    return {};
  auto *Callee = dyn_cast<Function>(Call.getCalledOperand());
  return Callee ? callFunction(Call, *Callee, Arguments) : callThroughPointer(Call, Arguments);
}

/// As a branch to a call of each function that the pointer may be.
Lanes Machine::callThroughPointer(CallBase &Call, ArrayRef<Lanes> Arguments) {
  const Scalar Code = scalarOf(Call.getCalledOperand());
  unmodelledIf(anyBit(defined(Code, "a call of poison or undef")), UnknownCallee);
  std::vector<Arrival> Returns;
  for (const unsigned Number : blocksOf(Code.Object)) {
    auto *Callee = dyn_cast_or_null<Function>(Blocks[Number].Symbol);
    const Term IsIt =
        decided(equal(identityOf(Code.Object), constant(ObjectBits, Blocks[Number].Identity)));
    if (!Here || !Callee || IsIt.isZero())
      continue;
    std::optional<Path> Others;
    if (!IsIt.isOnes()) {
      Others = *Here;
      Others->assume(~IsIt);
      Here->assume(IsIt);
    }
    Lanes Result = callFunction(Call, *Callee, Arguments);
    if (Here)
      Returns.push_back({std::move(*Here), {std::move(Result)}});
    Here = std::move(Others);
  }
  unmodelled(UnknownCallee);
  if (Returns.empty())
    return {};
  Arrival Merged = merge(std::move(Returns));
  Here = std::move(Merged.State);
  return Merged.Values.front();
}

Lanes Machine::callFunction(CallBase &Call, Function &Callee, ArrayRef<Lanes> Arguments) {
  if (Callee.getFunctionType() != Call.getFunctionType() ||
      Callee.getCallingConv() != Call.getCallingConv()) {
    unmodelled(UnknownCallee);
    return {};
  }
  const StringRef Name = Callee.getName();
  const bool IsCheck = !Callee.isDeclaration() && outlineOf(Callee).IsCheck;
  std::optional<Lanes> Result;
  if (IsCheck && Name.starts_with("rm_struct.check.fail") && Arguments.size() == 3) {
    std::string Line = textAt(Arguments[0][0]);
    for (const Lanes &Text : drop_begin(Arguments))
      if (const size_t Blank = Line.find("%s"); Blank != std::string::npos)
        Line.replace(Blank, 2, textAt(Text[0]));
    undefinedIf(truth(true), Line.c_str());
  } else if (IsCheck && Name.starts_with("rm_struct.check.readable")) {
    Result = Lanes{Scalar::of(truth(true))};
  } else if (!Callee.isDeclaration()) {
    // The wrapper's own handler only copies back, or stops.
    const bool IsWrapper = Shared.IsKernel && !IsOriginal && Stack.size() == 1;
    const SaveAndRestore Catching(Handlers, Handlers + (isa<InvokeInst>(Call) && !IsWrapper));
    Result = call(Callee, Arguments, &Call);
  } else {
    auto *Builtin = dyn_cast<IntrinsicInst>(&Call);
    const SaveAndRestore Catching(Handlers, Handlers + isa<InvokeInst>(Call));
    const bool IsPure = Call.doesNotAccessMemory() && Call.willReturn() &&
                        !Call.getType()->isPointerTy() && !Call.getType()->isVoidTy();
    Result = Builtin ? callIntrinsic(*Builtin, Arguments) : callKnown(Call, Name, Arguments);
    if (!Result)
      Result = IsPure ? callPure(Call, Callee, Arguments) : callForeign(Call, Callee, Arguments);
  }
  if (!Result || !Here)
    return {};
  keepPromises(*Result, Call.getAttributes().getRetAttrs());
  return *Result;
}

} // namespace rmstruct::prove
