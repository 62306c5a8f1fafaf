//===- Unwinding.cpp - What the wrapper does when an exception leaves the kernel =//

#include "wrapper/Unwinding.h"

#include "support/SourceNames.h"
#include "support/Stop.h"

#include "llvm/ADT/DepthFirstIterator.h"
#include "llvm/IR/CFG.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace rmstruct {
namespace {

/// Makes \p Call an invoke, and leaves \p Builder after its landing pad.
InvokeInst *catchAll(CallInst &Call, IRBuilder<> &Builder) {
  Function &Outer = *Call.getFunction();
  // That of C runs cleanups for any language, and needs no C++ library.
  Outer.setPersonalityFn(cast<Constant>(
      Outer.getParent()
          ->getOrInsertFunction("__gcc_personality_v0",
                                FunctionType::get(Builder.getInt32Ty(), /*isVarArg=*/true))
          .getCallee()));
  Builder.SetInsertPoint(BasicBlock::Create(Outer.getContext(), "thrown", &Outer));
  Builder.CreateLandingPad(StructType::get(Builder.getPtrTy(), Builder.getInt32Ty()), 0)
      ->setCleanup(true);
  BasicBlock *Before = Call.getParent();
  changeToInvokeAndSplitBasicBlock(&Call, Builder.GetInsertBlock());
  return cast<InvokeInst>(Before->getTerminator());
}

} // namespace

void finishOnUnwind(CallInst &Call) {
  IRBuilder<> Builder(Call.getContext());
  InvokeInst *Invoke = catchAll(Call, Builder);
  ValueToValueMapTy Map;
  if (!Invoke->getType()->isVoidTy())
    Map[Invoke] = Constant::getNullValue(Invoke->getType());
  SmallVector<BasicBlock *, 16> Copies;
  for (BasicBlock *Block : to_vector(depth_first(Invoke->getNormalDest())))
    Map[Block] = Copies.emplace_back(CloneBasicBlock(Block, Map, ".thrown", Block->getParent()));
  remapInstructionsInBlocks(Copies, Map);
  Builder.CreateBr(Copies.front());
  for (BasicBlock *Block : Copies)
    if (auto *Return = dyn_cast<ReturnInst>(Block->getTerminator())) {
      IRBuilder<>(Return).CreateResume(Invoke->getLandingPadInst());
      Value *Result = Return->getReturnValue();
      Return->eraseFromParent();
      if (Result)
        RecursivelyDeleteTriviallyDeadInstructions(Result);
    }
}

void stopOnUnwind(CallInst &Call) {
  const std::string Name = sourceNameOf(*Call.getFunction());
  IRBuilder<> Builder(Call.getContext());
  catchAll(Call, Builder);
  emitStop(Builder, "an exception leaves '" + Name + "', and no port can carry it", "exception");
  Builder.CreateUnreachable();
}

} // namespace rmstruct
