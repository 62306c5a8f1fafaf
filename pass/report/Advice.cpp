//===- Advice.cpp - Advise only what the user has not tried ---------------===//

#include "report/Advice.h"

#include "analysis/objects/Variables.h"

using namespace llvm;

namespace rmstruct {
namespace {

/// Empty if the usual advice is right.
StringRef otherAdviceFor(const VariableReport &Var, const Module &M, const Options &Opts) {
  const DIVariable *Source = Var.Planned ? Var.Planned->Source : nullptr;
  switch (Var.Why) {
  case Reason::VisibleSymbol:
    if (Source && isa_and_nonnull<DILocalScope>(Source->getScope()))
      return "put the inline function or template that declares it into an unnamed namespace";
    return Opts.Top.empty() || Opts.Hardware ? ""
                                             : "make it static, or pass it to the top function";
  case Reason::UnpooledLinks:
    return Opts.PoolNodes == 0 ? ""
                               : "allocate each node by itself with malloc or new, or take the "
                                 "nodes from static arrays, or from local ones outside recursion";
  case Reason::UnknownLayout:
    return M.debug_compile_units().empty() || Opts.Top.empty()
               ? ""
               : "define the type in the kernel's file, and give rm-struct that source";
  case Reason::HeldPointer:
    return Opts.PortExtents.contains(Var.Name) ? "pass the pointer as a parameter" : "";
  default:
    return "";
  }
}

} // namespace

void reviseAdvice(Report &Done, const Module &M, const Options &Opts) {
  for (VariableReport &Var : Done.Variables)
    Var.OtherAdvice = otherAdviceFor(Var, M, Opts);
}

std::string adviceFor(const Obstacle &Found, const Report &Done) {
  if (!Found.OtherAdvice.empty())
    return Found.OtherAdvice.str();
  if (Found.Why == Reason::UnknownMemory)
    for (const PortReport &Port : Done.topFunction()->Ports)
      if (const bool IsMember = Port.Name != Port.Parameter; Port.Type == "ptr" && Port.IsUsed &&
                                                             Port.Direction != "out" &&
                                                             (IsMember || !Port.Dimensions.empty()))
        return "give the extent behind each pointer that a port holds, as in --port=" + Port.Name +
               (IsMember ? "=8" : ".each=8");
  return describe(Found.Why).Advice.str();
}

} // namespace rmstruct
