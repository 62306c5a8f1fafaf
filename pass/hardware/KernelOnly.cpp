//===- KernelOnly.cpp - Leave nothing in a module but its kernel ----------===//

#include "hardware/KernelOnly.h"

#include "hardware/startup/Startup.h"

#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/DebugInfo.h"

using namespace llvm;

namespace rmstruct {
namespace {

/// A unit lists all that its headers declare, and a class all its member functions.
void pruneDebugInfo(Module &M) {
  SmallVector<DIGlobalVariableExpression *, 16> Attached;
  for (GlobalVariable &Global : M.globals())
    Global.getDebugInfo(Attached);
  const SmallPtrSet<Metadata *, 16> Kept(Attached.begin(), Attached.end());
  auto Filtered = [&](auto Nodes, auto Keeps) {
    return MDTuple::get(M.getContext(), to_vector_of<Metadata *>(make_filter_range(Nodes, Keeps)));
  };
  for (DICompileUnit *Unit : M.debug_compile_units()) {
    Unit->replaceGlobalVariables(
        Filtered(Unit->getGlobalVariables(), [&](Metadata *Node) { return Kept.contains(Node); }));
    Unit->replaceEnumTypes(nullptr);
    Unit->replaceRetainedTypes(nullptr);
    Unit->replaceImportedEntities(nullptr);
    Unit->replaceMacros(nullptr);
  }
  DebugInfoFinder Finder;
  Finder.processModule(M);
  // A node that changes may be merged with another.
  const std::vector<TrackingMDNodeRef> Types(Finder.types().begin(), Finder.types().end());
  for (MDNode *Type : Types)
    if (auto *Class = dyn_cast<DICompositeType>(Type); Class && Class->getRawElements()) {
      MDTuple *Members = Filtered(Class->getElements(), [](DINode *Node) {
        return !isa_and_nonnull<DISubprogram>(Node) &&
               !(isa_and_nonnull<DIDerivedType>(Node) && cast<DIType>(Node)->isStaticMember());
      });
      Class->replaceOperandWith(
          find(Class->operands(), Class->getRawElements()) - Class->op_begin(), Members);
    }
}

} // namespace

Error keepOnlyKernel(Function &Top, Function &Wrapper) {
  Module &M = *Top.getParent();
  // A virtual table may lead to the wrapper, which belongs to the simulation.
  const bool IsWrapperLocal = Wrapper.hasLocalLinkage();
  Wrapper.deleteBody();
  Wrapper.setComdat(nullptr);
  const SetVector<GlobalValue *> Reached = symbolsReachedFrom(Top);
  if (IsWrapperLocal && Reached.contains(&Wrapper))
    return createStringError("--kernel-only cannot apply: the kernel takes the address of '" +
                             demangle(Wrapper.getName()) +
                             "', which no other file can define; do not make it static");
  for (GlobalVariable *Global : globalsSetAtStart(M))
    if (Reached.contains(Global))
      return createStringError("--kernel-only cannot apply: '" + demangle(Global->getName()) +
                               "' gets its value when the program starts; make it constexpr");
  keepOnlySymbols(M, Reached);
  M.setModuleInlineAsm("");
  pruneDebugInfo(M);
  return Error::success();
}

} // namespace rmstruct
