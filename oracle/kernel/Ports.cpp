//===- Ports.cpp - The memory that a top function gets from its callers ---===//

#include "oracle/kernel/Ports.h"

#include "layout/SourceParts.h"
#include "layout/TypeShapes.h"
#include "oracle/checks/PointerRoots.h"
#include "support/DeclaredExtents.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace rmstruct {
namespace {

struct NamedUses {
  uint64_t LargestType = 0;
  bool IsCalled = false;
};

} // namespace

/// What the IR does with \p Param, also in the functions that it is handed to.
static NamedUses namedUsesOf(Argument &Param) {
  NamedUses Found;
  PointerRoots Roots;
  SmallSetVector<Argument *, 4> Receivers;
  Receivers.insert(&Param);
  for (size_t Next = 0; Next < Receivers.size(); ++Next)
    for (Instruction &I : instructions(Receivers[Next]->getParent())) {
      auto IsIt = [&](Value *Pointer) { return Roots.of(Pointer) == Receivers[Next]; };
      auto *Step = dyn_cast<GetElementPtrInst>(&I);
      Value *Address = Step ? Step->getPointerOperand() : getLoadStorePointerOperand(&I);
      if (Address && IsIt(Address)) {
        Type *Named = Step ? Step->getSourceElementType() : getLoadStoreType(&I);
        Found.LargestType = std::max(Found.LargestType,
                                     I.getDataLayout().getTypeAllocSize(Named).getKnownMinValue());
      }
      auto *Call = dyn_cast<CallBase>(&I);
      if (!Call)
        continue;
      Found.IsCalled |= IsIt(Call->getCalledOperand());
      if (Function *Callee = Call->getCalledFunction(); Callee && !Callee->isDeclaration())
        for (auto [Given, Receiver] : zip(Call->args(), Callee->args()))
          if (IsIt(Given))
            Receivers.insert(&Receiver);
    }
  return Found;
}

static uint64_t describedBytes(const DIType *Target) {
  Target = stripQualifiers(Target);
  return Target ? Target->getSizeInBits() / 8 : 0;
}

static bool isCode(const DIType *Target) {
  return isa_and_present<DISubroutineType>(stripQualifiers(Target));
}

std::vector<KernelPort> portsOf(Function &Top) {
  const StringMap<uint64_t> Declared = declaredExtentsOf(Top);
  const StringMap<uint64_t> DeclaredBytes = declaredElementBytesOf(Top);
  std::vector<KernelPort> Ports;
  for (Argument &Param : Top.args()) {
    if (Param.getType() != PointerType::getUnqual(Top.getContext()))
      continue;
    const PointerParameter Source = pointerParameterOf(Param);
    const NamedUses Uses = namedUsesOf(Param);
    if (Source.Target ? isCode(Source.Target) : Uses.IsCalled)
      continue;
    KernelPort &Port = Ports.emplace_back(Source.Name, Param.getArgNo());
    if (Source.IsByValue || Source.IsReference)
      Port.Passed =
          Param.hasByValAttr() ? KernelPort::Passing::Copy : KernelPort::Passing::OneObject;
    Port.Declared = Declared.lookup(Port.Name);
    Port.ElementBytes = describedBytes(Source.Target);
    if (Port.ElementBytes == 0)
      Port.ElementBytes = DeclaredBytes.lookup(Port.Name);
    Port.IsDescribed = Port.ElementBytes > 0;
    if (Type *Whole = Param.getPointeeInMemoryValueType(); Whole && !Port.IsDescribed)
      Port.ElementBytes = Top.getDataLayout().getTypeAllocSize(Whole).getKnownMinValue();
    else if (!Port.IsDescribed)
      Port.ElementBytes = std::max(Uses.LargestType, Param.getDereferenceableBytes());

    for (const HeldPointer &Held : pointersIn(Source.Target))
      if (const uint64_t Bytes = describedBytes(pointeeOf(Held.Type));
          Bytes > 0 && !Held.IsInArray && !Param.hasStructRetAttr())
        Ports.push_back({Source.Name + Held.Path, Param.getArgNo(), Held.Offset,
                         KernelPort::Passing::Pointer, Bytes, /*IsDescribed=*/true});
  }
  return Ports;
}

} // namespace rmstruct
