//===- Obstacles.cpp - Find what a synthesis tool could not map -----------===//

#include "hardware/Obstacles.h"

#include "hardware/memories/Subscripts.h"
#include "hardware/widths/Widths.h"
#include "support/LLVMCompat.h"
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
  auto *Call = dyn_cast<CallBase>(&I);
  const Function *Callee = Call ? Call->getCalledFunction() : nullptr;
  if (Callee && is_contained({"memcpy", "memmove", "memset"}, Callee->getName()))
    K.addObstacle(Reason::UnknownMemory, "the call of " + quoted(Callee->getName()),
                  K.userLineOf(I));
  // An address that is computed for anything but an access.
  for (Value *Operand : drop_begin(I.operand_values(), isa<GetElementPtrInst>(I)))
    if (isa<GEPOperator>(Operand) && !subscriptsIn(Operand) && !isBehindPlainPort(K, Operand))
      K.addObstacle(Reason::UnknownMemory, "an address", K.userLineOf(I));
}

} // namespace

void checkMemories(Kernel &K) {
  for (const Memory *Own : K.Known.live()) {
    if (!Own->isPort() && !K.uses(*Own))
      continue;
    if (isInexact(*Own) && (Own->isPort() || !Own->Code.IsClass))
      K.addObstacle(Reason::InexactWidth, quoted(Own->name()), Own->Line);
  }
  for (Function *F : K.functions())
    for (Instruction &I : instructions(F))
      checkInstruction(K, I);
}

void checkRegisters(Kernel &K) {
  for (Function *F : K.functions())
    for (Instruction &I : instructions(F)) {
      auto *Slot = dyn_cast<AllocaInst>(&I);
      if (!Slot || Slot->getAllocatedType()->isArrayTy() || Slot->isArrayAllocation())
        continue;
      const Memory *Own = K.Known.find(Slot);
      const auto Blocking = find_if(Slot->users(), [](const User *U) {
        return !isa<LoadInst, StoreInst>(U) || cast<Instruction>(U)->isVolatile();
      });
      K.addObstacle(Reason::ScalarInMemory, quoted(Own ? Own->name() : Slot->getName().str()),
                    K.userLineOf(Blocking == Slot->user_end() ? I : *cast<Instruction>(*Blocking)));
    }
}

} // namespace rmstruct
