//===- Declarations.cpp - What a module says of things outside its code ---===//

#include "fuzz/triage/Declarations.h"

#include "layout/SourceParts.h"
#include "oracle/Modules.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/ScopedPrinter.h"

using namespace llvm;

namespace rmstruct {

Declarations::Declarations(StringRef IR) {
  LLVMContext Context;
  const std::optional<std::unique_ptr<Module>> M = expectedToOptional(parseModule(IR, Context));
  if (!M)
    return;
  for (const Function &F : **M)
    if (F.isDeclaration())
      ByName["@" + F.getName().str()].insert(to_string(*F.getFunctionType()));
  DebugInfoFinder Described;
  Described.processModule(**M);
  for (const DIType *Type : Described.types())
    if (const auto *Record = dyn_cast<DICompositeType>(Type))
      ByName[Record->getName().str() + " " + utostr(Record->getSizeInBits())].insert(
          utostr(dataMembersOf(Record).size()));
}

bool Declarations::agreeWith(const Declarations &Earlier) const {
  return all_of(ByName, [&](const auto &Own) {
    const auto Found = Earlier.ByName.find(Own.first);
    return Found == Earlier.ByName.end() || std::ranges::includes(Found->second, Own.second);
  });
}

} // namespace rmstruct
