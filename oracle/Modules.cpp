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

static constexpr StringLiteral PipelineMarker = "rmstruct.passes";

std::string storedPipeline(const Module &M) {
  const NamedMDNode *Marker = M.getNamedMetadata(PipelineMarker);
  if (!Marker || Marker->getNumOperands() == 0 || Marker->getOperand(0)->getNumOperands() == 0)
    return "";
  const auto *Text = dyn_cast_or_null<MDString>(Marker->getOperand(0)->getOperand(0));
  return Text ? Text->getString().str() : "";
}

void storePipeline(Module &M, StringRef Pipeline) {
  NamedMDNode *Marker = M.getOrInsertNamedMetadata(PipelineMarker);
  Marker->clearOperands();
  Marker->addOperand(MDNode::get(M.getContext(), MDString::get(M.getContext(), Pipeline)));
}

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

bool definesMain(const Module &M) {
  const Function *Main = M.getFunction("main");
  return Main && !Main->isDeclaration();
}

std::string whyNotRunnable(const Module &M) {
  if (std::string Why = whyForeign(Triple(M.getTargetTriple())); !Why.empty())
    return Why;
  if (M.getNamedMetadata(NeverRunMarker))
    return "it is marked !" + NeverRunMarker.str();
  return definesMain(M) ? "" : "it does not define main";
}

} // namespace rmstruct
