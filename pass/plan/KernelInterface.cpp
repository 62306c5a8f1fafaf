//===- KernelInterface.cpp - The ports of a kernel, and what else it has become ===//

#include "plan/KernelInterface.h"

#include "plan/Plan.h"
#include "support/SourceNames.h"

#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace rmstruct {
namespace {

FlatPort flatPortOf(const NamedPort &Own, TypeShapes &Types) {
  FlatPort Made = {{Own.Name, StringRef(Own.Name).drop_back(Own.Path.size()).str(), Own.Path}};
  Made.IsPointer = Own.Type->isPointerTy() && !Own.IsLoaded && !Own.IsResult;
  Type *Carried = Made.IsPointer && Own.Source ? Own.Source->Pointee : Own.Type;
  if (Made.IsPointer && !Own.Source && Own.From && Own.From->getType()->isPointerTy())
    if (const Shape *Pointee = Types.of(pointerParameterOf(*Own.From).Target);
        Pointee && Pointee->isLeaf()) {
      Carried = Pointee->Type;
      Made.Path = Pointee->Suffix;
    }
  Made.setType(Carried);
  if (Own.IsTrailing && Made.IsPointer)
    Made.Dimensions.front() = 0;
  if (Own.Steps && Made.IsPointer)
    Made.Dimensions.insert(Made.Dimensions.begin(), 0);
  Made.Flow = directionOf(Own.IsResult ? UseWrite : Made.IsPointer ? Own.Use : UseRead);
  return Made;
}

StringMap<const DIType *> parameterTypesOf(Function &F) {
  StringMap<const DIType *> Declared;
  auto Add = [&](const DILocalVariable *Source) {
    if (Source && Source->isParameter() && Source->getScope() == F.getSubprogram())
      Declared[Source->getName()] = Source->getType();
  };
  for (Instruction &I : instructions(F))
    for (DbgVariableRecord &Record : filterDbgVars(I.getDbgRecordRange()))
      Add(Record.getVariable());
  if (F.getSubprogram())
    for (const DINode *Node : F.getSubprogram()->getRetainedNodes())
      Add(dyn_cast<DILocalVariable>(Node));
  return Declared;
}

/// The elements and the words of a leaf add numbers to its path.
const Leaf *leafWithPath(const Shape *Whole, StringRef Path) {
  if (!Whole || Whole->NumLeaves > Shape::MaxLeaves)
    return nullptr;
  SmallVector<const Leaf *, 1> Found;
  for (const Leaf &Part : Whole->leaves())
    if (StringRef Rest = Path; Rest.consume_front(Part.Path) && Rest.ltrim(".0123456789").empty() &&
                               (Rest.empty() || Rest.front() == '.'))
      Found.push_back(&Part);
  return Found.size() == 1 ? Found.front() : nullptr;
}

} // namespace

void FlatField::setType(Type *Whole) {
  Dimensions.clear();
  for (Scalar = Whole; Scalar->isArrayTy(); Scalar = Scalar->getArrayElementType())
    Dimensions.push_back(Scalar->getArrayNumElements());
}

Direction directionOf(uint8_t Use) {
  return !(Use & UseWrite) ? Direction::In : (Use & UseRead) ? Direction::InOut : Direction::Out;
}

FunctionInterface plannedInterfaceOf(const Plan &P, const Signature &S, Function &F) {
  FunctionInterface Made = {F.getName().str(), {}};
  for (const NamedPort &Own : namedPortsOf(P.round(), S, F))
    Made.Ports.push_back(flatPortOf(Own, P.Types));
  return Made;
}

FunctionInterface plannedKernelInterface(const Plan &P) {
  Function &Flat = *P.Top.Flat;
  const auto Own =
      find_if(P.Signatures, [&](const Signature &S) { return is_contained(S.Members, &Flat); });
  assert(Own != P.Signatures.end() && "the signature of a kernel is free to change");
  FunctionInterface Made = plannedInterfaceOf(P, *Own, Flat);
  const StringMap<const DIType *> Declared = parameterTypesOf(Flat);
  for (FlatPort &Port : Made.Ports) {
    Port.Declared = Port.isResult() ? resultTypeOf(Flat) : Declared.lookup(Port.Owner);
    if (!Port.IsPointer)
      Port.Part = leafWithPath(P.Types.of(Port.Declared), Port.Path);
  }
  return Made;
}

} // namespace rmstruct
