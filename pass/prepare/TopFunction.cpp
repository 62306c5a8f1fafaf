//===- TopFunction.cpp - Separate a kernel from the ABI that callers know -===//

#include "prepare/TopFunction.h"

#include "layout/TypeShapes.h"
#include "prepare/Aggregates.h"
#include "prepare/Copies.h"
#include "support/SourceNames.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace rmstruct {
namespace {

Error checkPorts(Function &Top, const Options &Opts) {
  std::vector<std::string> Names;
  for (Argument &Param : Top.args())
    if (Param.getType()->isPointerTy())
      Names.push_back(sourceParameterOf(Param).Name);
  for (const auto &[Name, Extent] : Opts.PortExtents)
    if (!is_contained(Names, Name))
      return noMatch("--port=" + Name, "pointer parameter of '" + Opts.Top + "'", Names);
  return Error::success();
}

/// Maps \p Top, and each function that it calls directly at any depth, to a copy.
MapVector<Function *, Function *> cloneKernel(Function &Top) {
  MapVector<Function *, Function *> Copies;
  Copies[&Top] = cloneAsInternal(Top, ".flat");
  for (size_t Next = 0; Next < Copies.size(); ++Next)
    for (Instruction &I : instructions(Copies.begin()[Next].second)) {
      auto *Call = dyn_cast<CallBase>(&I);
      Function *Callee = Call ? Call->getCalledFunction() : nullptr;
      if (!Callee || !canClone(*Callee))
        continue;
      if (!Copies.contains(Callee))
        Copies[Callee] = cloneAsInternal(*Callee, ".flat");
      Call->setCalledOperand(Copies[Callee]);
    }
  return Copies;
}

/// An original that only the kernel called hands its name to its copy.
void dropUnusedOriginals(const MapVector<Function *, Function *> &Copies, Function &Top) {
  SmallVector<Function *, 16> Work(make_first_range(Copies));
  SmallPtrSet<Function *, 16> Dropped;
  while (!Work.empty()) {
    Function *Original = Work.pop_back_val();
    auto IsOwnUse = [&](User *U) {
      return isa<Instruction>(U) && cast<Instruction>(U)->getFunction() == Original;
    };
    if (Original == &Top || Dropped.contains(Original) || !Original->isDiscardableIfUnused() ||
        !all_of(Original->users(), IsOwnUse))
      continue;
    for (Instruction &I : instructions(Original))
      if (auto *Call = dyn_cast<CallBase>(&I); Call && Copies.contains(Call->getCalledFunction()))
        Work.push_back(Call->getCalledFunction());
    Dropped.insert(Original);
    Original->dropAllReferences();
    Copies.lookup(Original)->takeName(Original);
    Original->eraseFromParent();
  }
}

} // namespace

Expected<Function *> findTop(Module &M, const Options &Opts) {
  if (Opts.Top.empty()) {
    if (!Opts.PortExtents.empty())
      return createStringError("--port=" + Opts.PortExtents.begin()->first + " needs --top");
    return nullptr;
  }
  std::vector<std::string> Names;
  std::vector<std::string> Overloads;
  Function *Top = nullptr;
  for (Function &F : M) {
    if (F.isDeclaration())
      continue;
    Names.push_back(sourceNameOf(F));
    if (F.getName() != Opts.Top && Names.back() != Opts.Top)
      continue;
    Overloads.emplace_back(F.getName());
    if (!Top || F.getName() == Opts.Top)
      Top = &F;
  }
  if (!Top)
    return noMatch("--top=" + Opts.Top, "function defined here", Names);
  if (Overloads.size() > 1 && Top->getName() != Opts.Top)
    return noMatch("--top=" + Opts.Top, "single function", Overloads);
  if (!canClone(*Top))
    return createStringError("--top=" + Opts.Top +
                             " is weak, variadic or naked, or takes the address of a label");
  if (Error Failure = checkPorts(*Top, Opts))
    return std::move(Failure);
  return Top;
}

TopFunction separateTop(Function &Top, const Options &Opts) {
  std::vector<SourceParameter> Sources;
  for (Argument &Param : Top.args())
    Sources.push_back(sourceParameterOf(Param));
  const MapVector<Function *, Function *> Copies = cloneKernel(Top);
  TopFunction Made;
  Made.Flat = Copies.lookup(&Top);
  Made.Flat->setLinkage(GlobalValue::ExternalLinkage);
  Made.Flat->removeFnAttr(Attribute::AlwaysInline);
  const GlobalValue::LinkageTypes Linkage = Top.getLinkage();
  Top.deleteBody();
  Top.setLinkage(Linkage);
  Top.removeFnAttr(Attribute::Memory);
  dropUnusedOriginals(Copies, Top);

  IRBuilder<> Builder(BasicBlock::Create(Top.getContext(), "entry", &Top));
  SmallVector<Value *, 8> Arguments;
  for (auto [Param, Source] : zip_equal(Top.args(), Sources)) {
    if (Param.getType() != Builder.getPtrTy(Top.getDataLayout().getAllocaAddrSpace())) {
      Arguments.push_back(&Param);
      continue;
    }
    // Copying in reads what the kernel itself may only write.
    Param.removeAttr(Attribute::WriteOnly);
    Param.removeAttr(Attribute::ReadNone);
    Param.removeAttr(Attribute::Initializes);
    const auto Given = Opts.PortExtents.find(Source.Name);
    AllocaInst *StandIn = Builder.CreateAlloca(Builder.getInt8Ty());
    Made.Ports.push_back({Source.Name, &Param, StandIn,
                          Given == Opts.PortExtents.end() ? 0 : Given->second,
                          pointsToConstant(Source.Type)});
    Arguments.push_back(StandIn);
  }
  Made.Call = Builder.CreateCall(Made.Flat, Arguments);
  Made.Call->setCallingConv(Made.Flat->getCallingConv());
  Made.Call->setAttributes(Made.Flat->getAttributes().removeFnAttributes(Top.getContext()));
  Builder.CreateRet(Made.Call->getType()->isVoidTy() ? nullptr : Made.Call);
  scalariseAggregates(Top);
  return Made;
}

} // namespace rmstruct
