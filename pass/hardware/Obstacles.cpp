//===- Obstacles.cpp - Find what a synthesis tool could not map -----------===//

#include "hardware/Obstacles.h"

#include "hardware/memories/Indexing.h"
#include "hardware/widths/Widths.h"
#include "kernel/LibraryCalls.h"
#include "kernel/SimulationCode.h"
#include "support/LLVMCompat.h"
#include "support/SourceNames.h"
#include "support/Stop.h"
#include "support/Types.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace rmstruct {
namespace {

bool castsAddress(const Value *V) {
  if (isAddressCast(V) || Operator::getOpcode(V) == Instruction::IntToPtr)
    return true;
  const auto *Whole = isa<Instruction, ConstantExpr>(V) ? cast<User>(V) : nullptr;
  return Whole && any_of(Whole->operand_values(), [](const Value *Operand) {
           return isa<ConstantExpr>(Operand) && castsAddress(Operand);
         });
}

std::string quoted(const Twine &Name) { return ("'" + Name + "'").str(); }

/// Such a port is an obstacle by itself.
bool isBehindPlainPort(Kernel &K, Value *Address) {
  SmallVector<const Value *, 2> Roots;
  getUnderlyingObjects(Address, Roots, nullptr, 0);
  return all_of(Roots, [&](const Value *Root) {
    const Memory *From = isa<LoadInst>(Root) ? K.Known.find(getPointerOperand(Root)) : nullptr;
    return From && From->Pointee;
  });
}

void checkAccess(Kernel &K, Instruction &I, Value *Address, Type *Accessed) {
  Value *Root = bytePlaceOf(Address, K.DL).Root;
  Type *Whole = memoryTypeOf(Root);
  if (!Whole && isBehindPlainPort(K, Address))
    return;
  if (!Whole)
    return K.addObstacle(Reason::UnknownMemory, "an access", K.userLineOf(I));
  const Memory *Own = K.Known.find(Root);
  if (!subscriptsIn(Address) || Accessed != stripArrays(Whole))
    K.addObstacle(Reason::PartialAccess, quoted(Own ? Own->name() : demangle(Root->getName())),
                  K.userLineOf(I));
}

void checkInstruction(Kernel &K, Instruction &I) {
  if (castsAddress(&I))
    K.addObstacle(Reason::PointerAsInteger, "a pointer", K.userLineOf(I));
  if (Value *Address = getLoadStorePointerOperand(&I))
    return checkAccess(K, I, Address, getLoadStoreType(&I));
  if (isa<AtomicRMWInst, AtomicCmpXchgInst>(I))
    return checkAccess(K, I, I.getOperand(0), I.getOperand(1)->getType());
  // An address that is computed for anything but an access.
  for (Value *Operand : drop_begin(I.operand_values(), isa<GetElementPtrInst>(I)))
    if (isa<GEPOperator>(Operand) && !subscriptsIn(Operand) && !isBehindPlainPort(K, Operand))
      K.addObstacle(Reason::UnknownMemory, "an address", K.userLineOf(I));
}

void checkSlot(Kernel &K, AllocaInst &Slot) {
  if (Slot.getAllocatedType()->isArrayTy() || Slot.isArrayAllocation())
    return;
  const Memory *Own = K.Known.find(&Slot);
  const auto Blocking = find_if(Slot.users(), [](const User *U) {
    return !isa<LoadInst, StoreInst>(U) || cast<Instruction>(U)->isVolatile();
  });
  K.addObstacle(Reason::ScalarInMemory, quoted(Own ? Own->name() : Slot.getName().str()),
                K.userLineOf(Blocking == Slot.user_end() ? Slot : *cast<Instruction>(*Blocking)));
}

void checkCall(Kernel &K, CallBase &Call) {
  const Function *Callee = Call.getCalledFunction();
  if (!Callee)
    return K.addObstacle(Reason::CallWithoutBody,
                         Call.isInlineAsm() ? "inline assembly" : "a call through a pointer",
                         K.userLineOf(Call));
  if (const std::string Name = operatorNameOf(*Callee); !Name.empty())
    ++K.Outer.Interface.Operators[Name];
  else if (Callee->isDeclaration() && textFunctionOf(*Callee) &&
           Callee->getName().starts_with("_Z"))
    K.addObstacle(Reason::CallWithoutBody, "a string or a stream of text", K.userLineOf(Call),
                  "use text only for printing, and write numbers without quotes");
  else if (Callee->isDeclaration() && !Callee->isIntrinsic() && !isSimulationCode(*Callee))
    K.addObstacle(Reason::CallWithoutBody, "the call of " + quoted(briefNameOf(Callee->getName())),
                  K.userLineOf(Call));
}

void forEachOfHardware(Kernel &K, function_ref<void(Instruction &)> Visit) {
  const std::vector<Function *> Functions = K.functions();
  const SimulationCode Simulated(*K.Top, Functions);
  for (Function *F : Functions)
    for (Instruction &I : instructions(F))
      if (!Simulated.contains(I))
        Visit(I);
}

} // namespace

void checkMemories(Kernel &K) {
  for (const Memory *Own : K.Known.live()) {
    if (!Own->isPort() && !K.uses(*Own))
      continue;
    if (isInexact(*Own) && (Own->isPort() || !Own->Code.IsClass))
      K.addObstacle(Reason::InexactWidth, quoted(Own->name()), Own->Line);
  }
  forEachOfHardware(K, [&](Instruction &I) { checkInstruction(K, I); });
}

void checkRegistersAndCalls(Kernel &K) {
  forEachOfHardware(K, [&](Instruction &I) {
    // In source, a scalar is a variable wherever the IR keeps it.
    if (auto *Slot = dyn_cast<AllocaInst>(&I); Slot && K.Opts.Emit.empty())
      checkSlot(K, *Slot);
    else if (auto *Call = dyn_cast<CallBase>(&I))
      checkCall(K, *Call);
  });
}

} // namespace rmstruct
