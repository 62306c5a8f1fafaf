//===- Loading.cpp - What a module needs of a JIT's linker ----------------===//

#include "oracle/run/Loading.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace rmstruct {

bool keepAlwaysInlineBodies(Module &M) {
  bool HasAny = false;
  for (Function &F : M)
    if (F.hasAvailableExternallyLinkage() && F.hasFnAttribute(Attribute::AlwaysInline)) {
      F.setLinkage(GlobalValue::InternalLinkage);
      HasAny = true;
    }
  return HasAny;
}

std::string withSymbolsInOrder(StringRef Complaint) {
  constexpr StringLiteral Opening = "Symbols not found: [ ";
  constexpr size_t MaxNames = 8;
  StringRef List = Complaint;
  if (!List.consume_front(Opening) || !List.consume_back(" ]"))
    return Complaint.str();
  SmallVector<StringRef> Names(split(List, ", "));
  sort(Names);
  return (Opening + join(ArrayRef(Names).take_front(MaxNames), ", ") +
          (Names.size() > MaxNames ? ", ... ]" : " ]"))
      .str();
}

} // namespace rmstruct
