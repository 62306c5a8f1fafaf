//===- Emitted.cpp - Run the source that emit writes ----------------------===//

#include "oracle/kernel/Emitted.h"

#include "driver/Files.h"
#include "driver/FrontEnd.h"
#include "emit/Emit.h"
#include "oracle/Modules.h"
#include "oracle/kernel/StandIns.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace rmstruct {

/// The user's flags are for another language, perhaps. Only those that find and set up headers
/// stay.
static std::vector<std::string> headerFlags(ArrayRef<std::string> Flags) {
  std::vector<std::string> Kept;
  for (const auto &[Index, Flag] : enumerate(Flags)) {
    const StringRef Last = Index ? StringRef(Flags[Index - 1]) : "";
    const StringRef Own = Flag;
    if (Own.starts_with("-I") || Own.starts_with("-isystem") || Last == "-I" ||
        Last == "-isystem" || Own.starts_with("-DHLS_") || Own.starts_with("-DAP_") ||
        Own.contains("_HLS_STREAM_"))
      Kept.push_back(Flag);
  }
  return Kept;
}

Error replaceKernelBySource(Module &Full, const Module &Alone, bool IsVitis,
                            ArrayRef<std::string> Flags) {
  const std::optional<EmittedSource> Source = EmittedSource::of(Alone);
  if (!Source)
    return createStringError("the pipeline has emitted no source");
  Expected<TemporaryFolder> Folder = TemporaryFolder::create();
  if (!Folder)
    return Folder.takeError();
  if (Error Failure = callEmittedSource(Full, *Source))
    return Failure;

  // A variable that is read before it is written shows by its pattern, which no `bool` can have.
  CompileOptions Options = {0,
                            {"-g0", "-fsanitize=undefined", "-fno-sanitize=bool,vptr,function",
                             "-fsanitize-trap=undefined", "-ftrivial-auto-var-init=pattern"}};
  if (IsVitis) {
    append_range(Options.Flags, headerFlags(Flags));
    // What the vendor's headers do inside is not under test.
    Options.Flags.insert(Options.Flags.end(),
                         {"-std=c++14", "-w", "-idirafter", Folder->path(),
                          "-fsanitize-ignorelist=" + Folder->file("unchecked")});
    for (const auto &[Name, Text] :
         {std::pair("ap_int.h", StandInIntegers), std::pair("hls_stream.h", StandInStreams),
          std::pair("unchecked", StringLiteral("src:*.h\n"))})
      if (Error Failure = writeFileAtomically(Folder->file(Name), Text))
        return Failure;
  } else {
    // These speak of what a kernel does, and not of how it is written.
    Options.Flags.insert(Options.Flags.end(),
                         {"-std=c23", "-Wall", "-Werror", "-Wno-tautological-compare",
                          "-Wno-array-bounds", "-Wno-infinite-recursion", "-Wno-division-by-zero"});
  }
  for (const auto &[Name, Text] :
       {std::pair("kernel", &Source->Kernel), std::pair("adapter", &Source->Adapter)}) {
    const std::string Path = Folder->file(Twine(Name) + (IsVitis ? ".cpp" : ".c"));
    std::vector<std::string> Command;
    if (Error Failure = joinErrors(writeFileAtomically(Path, *Text),
                                   compileCommand(Path, "-", Options).moveInto(Command)))
      return Failure;
    Expected<std::string> Bitcode = runPlainFrontEnd(std::move(Command));
    if (!Bitcode) {
      const std::string Why = join(split(toString(Bitcode.takeError()), Folder->path() + "/"), "");
      // The first line tells one finding from another, so it has the first error.
      const auto [Heading, Errors] = StringRef(Why).split('\n');
      return createStringError("the emitted source " + Heading + " " + Errors);
    }
    std::unique_ptr<Module> Compiled;
    if (Error Failure = parseModule(*Bitcode, Full.getContext()).moveInto(Compiled))
      return Failure;
    // The program's flags are its own affair.
    if (NamedMDNode *Own = Compiled->getModuleFlagsMetadata())
      Own->eraseFromParent();
    Compiled->setTargetTriple(Full.getTargetTriple());
    Compiled->setDataLayout(Full.getDataLayout());
    if (Error Failure = linkInto(Full, std::move(Compiled)))
      return Failure;
  }
  return Error::success();
}

} // namespace rmstruct
