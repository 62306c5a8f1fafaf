//===- Sorting.cpp - qsort and bsearch on records that are split ----------===//

#include "lower/Sorting.h"

#include "llvm/IR/Module.h"

using namespace llvm;

namespace rmstruct {
namespace {

/// The numbers of more records than this are on the heap, as the library's own scratch would be.
constexpr uint64_t MaxOnStack = 256;

FunctionType *comparisonType(LLVMContext &Context) {
  Type *Pointer = PointerType::get(Context, 0);
  return FunctionType::get(Type::getInt32Ty(Context), {Pointer, Pointer}, false);
}

/// The comparison function of \p Call, which is its last argument, as \p Passed or by its name.
FunctionCallee comparisonOf(CallBase &Call, Value *Passed) {
  Value *Given = Call.getArgOperand(Call.arg_size() - 1);
  return {comparisonType(Call.getContext()), isa<Function>(Given) ? Given : Passed};
}

/// An `int` has 32 bits wherever a pointer has at least as many.
bool hasWideInt(const CallBase &Call) { return Call.getDataLayout().getPointerSize() >= 4; }

class SortEmitter {
public:
  SortEmitter(CallBase &Call, Type *Record, bool IsSoleThread)
      : Call(Call), M(*Call.getModule()), IsSoleThread(IsSoleThread),
        Size(M.getDataLayout().getTypeAllocSize(Record)),
        R(Call.getFunctionType(), "qsort.records", *Call.getFunction()),
        Records(R.argument(0, "records")), Count(R.argument(1, "count")),
        Compare(R.argument(3, "compare")), Spare(R.local(Record, "qsort.spare")) {}

  Function &emit() {
    Type *Number = R.numberType();
    Value *Few = R.local(ArrayType::get(Number, MaxOnStack), "few");
    AllocaInst *Room = R.variable(Few, "order");
    Value *AreMany = R.CreateICmpUGT(Count, R.number(MaxOnStack));
    Value *NumberSize = R.number(M.getDataLayout().getTypeAllocSize(Number));
    R.when(AreMany, [&] {
      Value *Block = R.CreateCall(M.getOrInsertFunction("calloc", R.getPtrTy(), Number, Number),
                                  {Count, NumberSize});
      R.when(R.CreateIsNull(Block), [&] { emitInsertionSort(); });
      R.CreateStore(Block, Room);
    });
    Order = R.read(Room);
    R.countTo(Count, [&](Value *Index) { R.CreateStore(Index, orderAt(Index)); });
    R.CreateCall(Call.getCalledFunction(), {Order, Count, NumberSize, &emitComparison()});
    emitPermutation();
    R.when(AreMany, [&] {
      R.CreateCall(M.getOrInsertFunction("free", R.getVoidTy(), R.getPtrTy()), Order);
    });
    R.CreateRetVoid();
    return R.finish();
  }

private:
  Value *orderAt(Value *Index) { return R.CreateInBoundsGEP(R.numberType(), Order, Index); }
  Value *recordAt(Value *Index) { return elementAt(R, Records, Size, Index); }
  void copy(Value *To, Value *From) { R.CreateMemCpy(To, {}, From, {}, R.number(Size)); }

  /// `qsort` cannot fail, so without memory it is slow instead.
  void emitInsertionSort() {
    R.countTo(Count, [&](Value *Next) {
      AllocaInst *Place = R.variable(Next, "place");
      R.whilst([&] { return R.CreateIsNotNull(R.read(Place)); },
               [&] {
                 Value *Before = R.CreateSub(R.read(Place), R.number(1));
                 Value *Left = recordAt(Before);
                 Value *Right = recordAt(R.read(Place));
                 Value *Sign = R.CreateCall(comparisonOf(Call, Compare), {Left, Right});
                 R.CreateStore(R.number(0), Place);
                 R.when(R.CreateICmpSGT(Sign, R.getInt32(0)), [&] {
                   copy(Spare, Left);
                   copy(Left, Right);
                   copy(Right, Spare);
                   R.CreateStore(Before, Place);
                 });
               });
    });
    R.CreateRetVoid();
  }

  /// `qsort` passes no context, so that is in globals. A comparison may sort something else with
  /// the same call, and so they are set again after each.
  Function &emitComparison() {
    Routine Inner(comparisonType(M.getContext()), "qsort.by_number", *Call.getFunction());
    SmallVector<std::pair<Value *, Value *>, 2> Context;
    auto HandOver = [&](Value *Known) {
      GlobalVariable &Global = *new GlobalVariable(
          M, Known->getType(), false, GlobalValue::InternalLinkage,
          Constant::getNullValue(Known->getType()), "qsort." + Known->getName());
      Global.setThreadLocal(!IsSoleThread);
      auto AddressIn = [&](Routine &In) -> Value * {
        return IsSoleThread ? static_cast<Value *>(&Global) : In.CreateThreadLocalAddress(&Global);
      };
      R.CreateStore(Known, AddressIn(R));
      Value *Address = AddressIn(Inner);
      return Context.emplace_back(Inner.CreateLoad(Known->getType(), Address), Address).first;
    };
    Value *Base = HandOver(Records);
    auto RecordOf = [&](unsigned Side, StringRef Name) {
      return elementAt(Inner, Base, Size,
                       Inner.CreateLoad(Inner.numberType(), Inner.argument(Side, Name)));
    };
    const bool IsNamed = isa<Function>(Call.getArgOperand(3));
    const FunctionCallee Given = comparisonOf(Call, IsNamed ? nullptr : HandOver(Compare));
    Value *Sign = Inner.CreateCall(Given, {RecordOf(0, "left"), RecordOf(1, "right")});
    for (auto [Known, Address] : Context)
      Inner.CreateStore(Known, Address);
    Inner.CreateRet(Sign);
    Function &Emitted = Inner.finish();
    // Some ABIs want an `int` to fill its register, and the others do not mind.
    Emitted.addRetAttr(Attribute::SExt);
    return Emitted;
  }

  /// Follows each cycle once. A place that has its record is given its own number.
  void emitPermutation() {
    auto SourceOf = [&](Value *Index) { return R.CreateLoad(R.numberType(), orderAt(Index)); };
    R.countTo(Count, [&](Value *Start) {
      R.when(R.CreateICmpNE(SourceOf(Start), Start), [&] {
        copy(Spare, recordAt(Start));
        AllocaInst *Hole = R.variable(Start, "hole");
        auto Fill = [&](Value *From) {
          copy(recordAt(R.read(Hole)), From);
          R.CreateStore(R.read(Hole), orderAt(R.read(Hole)));
        };
        R.whilst([&] { return R.CreateICmpNE(SourceOf(R.read(Hole)), Start); },
                 [&] {
                   Value *Source = SourceOf(R.read(Hole));
                   Fill(recordAt(Source));
                   R.CreateStore(Source, Hole);
                 });
        Fill(Spare);
      });
    });
  }

  CallBase &Call;
  Module &M;
  const bool IsSoleThread;
  const uint64_t Size;
  Routine R;
  Value *Records, *Count, *Compare, *Spare;
  /// For each place, the number of the record that belongs there.
  Value *Order = nullptr;
};

} // namespace

Value *elementAt(Routine &R, Value *Records, uint64_t Size, Value *Index) {
  return Index == R.number(0)
             ? Records
             : R.CreateInBoundsGEP(ArrayType::get(R.getInt8Ty(), Size), Records, Index);
}

bool lowerSearch(CallBase &Call, uint64_t Size) {
  if (!hasWideInt(Call))
    return false;
  Routine R(Call.getFunctionType(), "bsearch.records", *Call.getFunction());
  AllocaInst *Low = R.variable(R.number(0), "low");
  AllocaInst *High = R.variable(R.argument(2, "count"), "high");
  R.whilst([&] { return R.CreateICmpULT(R.read(Low), R.read(High)); },
           [&] {
             Value *Middle = R.CreateLShr(R.CreateAdd(R.read(Low), R.read(High)), 1);
             Value *Record = elementAt(R, R.argument(1, "records"), Size, Middle);
             Value *Sign = R.CreateCall(comparisonOf(Call, R.argument(4, "compare")),
                                        {R.argument(0, "key"), Record});
             R.when(R.CreateIsNull(Sign), [&] { R.CreateRet(Record); });
             Value *IsBefore = R.CreateICmpSLT(Sign, R.getInt32(0));
             R.CreateStore(R.CreateSelect(IsBefore, Middle, R.read(High)), High);
             R.CreateStore(R.CreateSelect(IsBefore, R.read(Low), R.CreateAdd(Middle, R.number(1))),
                           Low);
           });
  R.CreateRet(Constant::getNullValue(Call.getType()));
  redirect(Call, R.finish());
  return true;
}

bool lowerSort(CallBase &Call, Type *Record, bool IsSoleThread) {
  auto IsOwn = [&](StringRef Name) {
    const GlobalValue *Symbol = Call.getModule()->getNamedValue(Name);
    return Symbol && (!isa<Function>(Symbol) || !Symbol->isDeclaration());
  };
  if (!hasWideInt(Call) || IsOwn("malloc") || IsOwn("calloc") || IsOwn("free"))
    return false;
  redirect(Call, SortEmitter(Call, Record, IsSoleThread).emit());
  return true;
}

} // namespace rmstruct
