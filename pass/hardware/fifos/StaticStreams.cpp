//===- StaticStreams.cpp - Leave the construction of static streams to the simulation ===//

#include "hardware/fifos/StaticStreams.h"

#include "rewrite/Draft.h"

#include "llvm/IR/DebugInfo.h"

using namespace llvm;

namespace rmstruct {

StaticStreams::StaticStreams(StreamCalls &Streams, Function &Init) : Streams(Streams) {
  SmallVector<CallInst *, 4> Moved;
  // Each of these blocks runs once.
  for (BasicBlock &Block : Init)
    for (Instruction &I : Block) {
      auto *Call = dyn_cast<CallInst>(&I);
      if (!Call || !Call->use_empty() || !all_of(Call->operand_values(), IsaPred<Constant>) ||
          !(Block.isEntryBlock() || isa<ReturnInst>(Block.getTerminator())))
        continue;
      const PendingOp *Op = Streams.pendingAt(I);
      const bool Opens = Op && Op->Does == StreamOp::Open;
      if (Opens)
        Objects.insert({Call->getArgOperand(0)->stripInBoundsConstantOffsets(), Op->Class});
      if (Opens || Call->getCalledOperand()->getName() == "__cxa_atexit")
        Moved.push_back(Call);
    }
  if (Objects.empty() || count_if(Init, [](BasicBlock &Block) { return succ_empty(&Block); }) > 1) {
    Objects.clear();
    return;
  }
  Construct = makeScratch(*Init.getParent(), Init.getFunctionType());
  Construct->setName("rm_struct.stream.construct");
  Instruction *End = IRBuilder<>(&Construct->front()).CreateRetVoid();
  for (CallInst *Call : Moved) {
    if (const PendingOp *Op = Streams.pendingAt(*Call))
      Call->setCalledFunction(Op->Real);
    Call->moveBefore(*End->getParent(), End->getIterator());
  }
  stripDebugInfo(*Construct);
}

void StaticStreams::emitAlways(IRBuilderBase &Builder) {
  if (Construct)
    Builder.CreateCall(Construct.release());
}

void StaticStreams::emitOnce(LoadInst &Test) {
  if (!Construct)
    return;
  Function *Once = Streams.define(Construct->getFunctionType(), "first");
  IRBuilder<> Builder(&Once->front().front());
  emitIf(Builder, Builder.CreateIsNull(Builder.Insert(Test.clone())), [&] {
    emitAlways(Builder);
    Builder.CreateStore(ConstantInt::get(Test.getType(), 1), Test.getPointerOperand());
  });
  finishBody(Builder, nullptr);
  stripDebugInfo(*Once);
  Builder.SetInsertPoint(&Test);
  for (auto [Object, Class] : Objects) {
    Class->Constructors.insert(Once);
    Streams.emitSimulated(Builder, *Class, *Once, Object);
  }
}

} // namespace rmstruct
