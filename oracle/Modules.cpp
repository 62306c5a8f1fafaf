//===- Modules.cpp - Modules as bytes, which can cross a process boundary -===//

#include "oracle/Modules.h"

#include "driver/ReadIR.h"

#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Verifier.h"
#include "llvm/TargetParser/Host.h"
#include "llvm/TargetParser/Triple.h"

using namespace llvm;

namespace rmstruct {

std::string toBitcode(const Module &M) {
  std::string Bytes;
  raw_string_ostream Stream(Bytes);
  // The order of uses can decide whether a fault shows.
  WriteBitcodeToFile(M, Stream, /*ShouldPreserveUseListOrder=*/true);
  return Bytes;
}

std::string toText(const Module &M, bool KeepUseOrder) {
  std::string Text;
  raw_string_ostream Stream(Text);
  // The printer writes in tiny pieces, and tracks the column after each one that is not buffered.
  Stream.SetBufferSize(4096);
  M.print(Stream, nullptr, KeepUseOrder);
  Stream.flush();
  return Text;
}

Expected<std::unique_ptr<Module>> parseModule(StringRef IR, LLVMContext &Context) {
  return parseModule(MemoryBufferRef(IR, "module"), Context);
}

std::string verifierErrors(const Module &M) {
  std::string Errors;
  raw_string_ostream Stream(Errors);
  return verifyModule(M, &Stream) ? StringRef(Errors).rtrim().str() : "";
}

static std::string whyForeign(const Triple &Target) {
  Triple Host(sys::getProcessTriple());
  bool OtherSystem = Target.getOS() != Triple::UnknownOS && Target.getOS() != Host.getOS();
  if (!Target.str().empty() && (Target.getArch() != Host.getArch() || OtherSystem))
    return "it is for " + Target.str() + ", and this machine is " + Host.str();
  return "";
}

std::string whyNotRunnable(const Module &M) {
  if (std::string Why = whyForeign(Triple(M.getTargetTriple())); !Why.empty())
    return Why;
  if (M.getNamedMetadata(NeverRunMarker))
    return "it is marked !" + NeverRunMarker.str();
  const Function *Main = M.getFunction("main");
  if (!Main || Main->isDeclaration())
    return "it does not define main";
  return "";
}

} // namespace rmstruct
