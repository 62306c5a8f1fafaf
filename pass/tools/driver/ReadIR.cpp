//===- ReadIR.cpp - Parse and verify one module ---------------------------===//

#include "driver/ReadIR.h"

#include "driver/Files.h"
#include "driver/Tool.h"

#include "llvm/AsmParser/Parser.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/Regex.h"
#include "llvm/Support/SourceMgr.h"

#include <mutex>

using namespace llvm;

namespace rmstruct {

using ModuleOrError = Expected<std::unique_ptr<Module>>;

/// LLVM's readers verify a module that has debug info and abort if it is broken. Only this option
/// turns that off for bitcode; `verifyInput` does the same work and returns an error.
static void keepReadersFromAborting() {
  static std::once_flag Once;
  std::call_once(Once, [] {
    if (cl::Option *Switch = cl::getRegisteredOptions().lookup("disable-auto-upgrade-debug-info"))
      static_cast<cl::opt<bool> *>(Switch)->setValue(true);
  });
}

Error verifyInput(Module &M) {
  const StringRef Name = M.getModuleIdentifier();
  if (getDebugMetadataVersionFromModule(M) != DEBUG_METADATA_VERSION && StripDebugInfo(M))
    reportWarning(Name + ": ignoring debug info of an unknown version");

  std::string Faults;
  raw_string_ostream OS(Faults);
  bool BrokenDebugInfo = false;
  if (verifyModule(M, &OS, &BrokenDebugInfo))
    return fileError(Name, "invalid IR: " + StringRef(Faults).rtrim());
  if (BrokenDebugInfo) {
    reportWarning(Name + ": ignoring invalid debug info");
    StripDebugInfo(M);
  }
  return Error::success();
}

/// LLVM reads newer bitcode as far as it happens to understand it, which may be wrongly.
static Error refuseNewerBitcode(MemoryBufferRef Buffer) {
  const std::string Producer = expectedToOptional(getBitcodeProducerString(Buffer)).value_or("");
  StringRef Version = Producer;
  unsigned Major = 0;
  if (!Version.consume_front("LLVM") || StringRef(Version).consumeInteger(10, Major) ||
      Major <= LLVM_VERSION_MAJOR)
    return Error::success();
  return fileError(Buffer.getBufferIdentifier(),
                   "bitcode from LLVM " + Version +
                       " is newer than this build's LLVM " LLVM_VERSION_STRING
                       "; compile it with clang " +
                       Twine(LLVM_VERSION_MAJOR) + " or older");
}

static ModuleOrError parseBitcode(MemoryBufferRef Buffer, LLVMContext &Context) {
  if (Error Newer = refuseNewerBitcode(Buffer))
    return Newer;
  ModuleOrError M = parseBitcodeFile(Buffer, Context);
  if (!M)
    return fileError(Buffer.getBufferIdentifier(),
                     "truncated or damaged bitcode: " + toString(M.takeError()));
  return M;
}

static ModuleOrError parseText(MemoryBufferRef Buffer, LLVMContext &Context) {
  const StringRef Name = Buffer.getBufferIdentifier();
  StringRef Bytes = Buffer.getBuffer();
  Bytes.consume_front("\xEF\xBB\xBF");
  // The copy also supplies the final null byte that the lexer needs.
  std::string Text;
  const ArrayRef<char> Units(Bytes.data(), Bytes.size());
  if (!hasUTF16ByteOrderMark(Units) || !convertUTF16ToUTF8String(Units, Text))
    Text = Bytes.str();
  if (StringRef(Text).contains('\0'))
    return fileError(Name, "is a binary file, but not LLVM bitcode");

  SMDiagnostic Fault;
  if (std::unique_ptr<Module> M = parseAssembly(MemoryBufferRef(Text, Name), Fault, Context))
    return M;
  // Where nothing is IR, the place of the first fault would only mislead.
  if (!Name.ends_with_insensitive(".ll") &&
      !Regex("^ *(define |declare |target |source_filename |[@%!$][^ ]* = )", Regex::Newline)
           .match(Text))
    return fileError(Name, "is not LLVM IR; source is read only from a file whose name ends in .c, "
                           ".cpp, .cl or the like");
  std::string Message;
  raw_string_ostream OS(Message);
  Fault.print(nullptr, OS, /*ShowColors=*/false, /*ShowKindLabel=*/false);
  return createStringError(StringRef(Message).rtrim());
}

ModuleOrError parseModule(MemoryBufferRef Buffer, LLVMContext &Context) {
  keepReadersFromAborting();
  // An empty file is valid text, but under a bitcode name it is what a failed write leaves.
  const bool Bitcode =
      Buffer.getBufferSize() < 4
          ? Buffer.getBufferIdentifier().ends_with_insensitive(".bc")
          : isBitcode(Buffer.getBuffer().bytes_begin(), Buffer.getBuffer().bytes_end());
  ModuleOrError M = Bitcode ? parseBitcode(Buffer, Context) : parseText(Buffer, Context);
  if (!M)
    return M;
  if (Error Invalid = verifyInput(**M))
    return Invalid;
  return M;
}

ModuleOrError readModule(const Twine &Path, LLVMContext &Context) {
  Expected<std::unique_ptr<MemoryBuffer>> Buffer = readFile(Path);
  if (!Buffer)
    return Buffer.takeError();
  return parseModule(**Buffer, Context);
}

} // namespace rmstruct
