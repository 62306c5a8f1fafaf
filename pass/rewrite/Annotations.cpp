//===- Annotations.cpp - Give each piece the annotations of its variable --===//

#include "rewrite/Annotations.h"

#include "support/LLVMCompat.h"

#include "llvm/IR/IRBuilder.h"

using namespace llvm;

namespace rmstruct {

Value *annotateLike(IntrinsicInst &Annotation, Value *Pointer) {
  if (!Pointer->getType()->isPointerTy())
    return Pointer;
  SmallVector<Value *, 5> Arguments(Annotation.args());
  Arguments.front() = Pointer;
  return IRBuilder<>(&Annotation)
      .CreateIntrinsic(Annotation.getIntrinsicID(), {Pointer->getType(), Arguments[1]->getType()},
                       Arguments);
}

void annotateGlobals(Module &M, function_ref<ArrayRef<Value *>(Value *)> PiecesOf) {
  GlobalVariable *Table = M.getNamedGlobal("llvm.global.annotations");
  auto *Old =
      Table && Table->hasInitializer() ? dyn_cast<ConstantArray>(Table->getInitializer()) : nullptr;
  if (!Old)
    return;
  SmallVector<Constant *, 16> Entries;
  for (Value *Operand : Old->operands()) {
    auto *Entry = dyn_cast<ConstantStruct>(Operand);
    const ArrayRef<Value *> Pieces =
        Entry ? PiecesOf(Entry->getOperand(0)->stripPointerCasts()) : ArrayRef<Value *>();
    if (Pieces.empty())
      Entries.push_back(cast<Constant>(Operand));
    for (Value *Piece : Pieces) {
      SmallVector<Constant *, 5> Members(
          map_range(Entry->operand_values(), [](Value *Member) { return cast<Constant>(Member); }));
      Members.front() = ConstantExpr::getPointerCast(cast<Constant>(Piece), Members[0]->getType());
      Entries.push_back(ConstantStruct::get(Entry->getType(), Members));
    }
  }
  replaceInitializer(
      *Table, ConstantArray::get(ArrayType::get(Old->getType()->getElementType(), Entries.size()),
                                 Entries));
}

} // namespace rmstruct
