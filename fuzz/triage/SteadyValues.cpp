//===- SteadyValues.cpp - The values that never change in a run -----------===//

#include "fuzz/triage/SteadyValues.h"

#include "oracle/Modules.h"
#include "oracle/run/HostCalls.h"
#include "oracle/run/SharedMemory.h"

#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace rmstruct {

static std::vector<Value *> watchedValuesOf(Module &M) {
  std::vector<Value *> Values;
  Type *Pointer = PointerType::getUnqual(M.getContext());
  for (GlobalVariable &Global : M.globals())
    if (Global.hasInitializer() && !Global.isThreadLocal() && !Global.hasAppendingLinkage() &&
        Global.getType() == Pointer)
      Values.push_back(&Global);
  for (Function &F : M)
    for (Instruction &I : instructions(F))
      if (const auto *Number = dyn_cast<IntegerType>(I.getType());
          (Number ? Number->getBitWidth() <= 64 : I.getType() == Pointer) && !I.use_empty() &&
          !I.isTerminator() && !I.getParent()->getTerminatingMustTailCall())
        Values.push_back(&I);
  return Values;
}

static void noteSighting(SteadyValues::Sighting *Of, uint64_t Bits) {
  *Of = {Bits, true, Of->Varies || (Of->IsSeen && Of->Bits != Bits)};
}

SteadyValues::SteadyValues(const JitExecutor &Jit, StringRef IR, const RunSetup &Setup) {
  LLVMContext Context;
  const SharedMemory<Sighting> Shared(watchedValuesOf(*cantFail(parseModule(IR, Context))).size());
  auto Watch = [&](Module &M) {
    for (auto [V, Entry] : zip_equal(watchedValuesOf(M), Shared)) {
      auto *I = dyn_cast<Instruction>(V);
      IRBuilder<> Builder(I ? &**I->getInsertionPointAfterDef()
                            : &M.getFunction("main")->front().front());
      callHost(Builder, noteSighting, {hostAddress(M.getContext(), &Entry), V});
    }
  };
  if (const std::optional<Behaviour> Seen = expectedToOptional(Jit.with(Watch).run(IR, Setup));
      Seen && Seen->finished())
    Sightings = Shared.vec();
}

std::vector<std::pair<Instruction *, Constant *>> SteadyValues::in(Module &M) const {
  std::map<uint64_t, GlobalVariable *, std::greater<>> Globals;
  IRBuilder<> Folder(M.getContext());
  auto ConstantFor = [&](Type *Ty, uint64_t Bits) -> Constant * {
    if (Ty->isIntegerTy() || Bits == 0)
      return Bits == 0 ? Constant::getNullValue(Ty) : ConstantInt::get(Ty, Bits);
    const auto Below = Globals.lower_bound(Bits);
    if (Below == Globals.end() ||
        Bits - Below->first >= M.getDataLayout().getTypeAllocSize(Below->second->getValueType()))
      return nullptr;
    return cast<Constant>(Folder.CreatePtrAdd(Below->second, Folder.getInt64(Bits - Below->first)));
  };
  std::vector<std::pair<Instruction *, Constant *>> Steady;
  for (auto [V, Seen] : zip(watchedValuesOf(M), Sightings)) {
    if (!Seen.IsSeen || Seen.Varies)
      continue;
    if (auto *Global = dyn_cast<GlobalVariable>(V))
      Globals[Seen.Bits] = Global;
    else if (Constant *Same = ConstantFor(V->getType(), Seen.Bits))
      Steady.emplace_back(cast<Instruction>(V), Same);
  }
  return Steady;
}

} // namespace rmstruct
