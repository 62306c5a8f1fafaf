//===- Outputs.cpp - Refuse output files that would destroy something -----===//

#include "driver/Outputs.h"

#include "driver/Files.h"
#include "driver/Input.h"
#include "driver/Tool.h"

#include "llvm/Support/FileSystem.h"

using namespace llvm;
namespace fs = llvm::sys::fs;

namespace rmstruct {

/// A device such as /dev/null or a terminal keeps nothing that could be lost.
static bool isSameFile(StringRef A, StringRef B) {
  fs::file_status Status;
  if (fs::status(A, Status))
    return finalPath(A) == finalPath(B);
  return Status.type() != fs::file_type::character_file && fs::equivalent(A, B);
}

static StringRef fileOf(const OutputFile &Output) {
  return Output.Path == "-" ? StringRef("/dev/stdout") : Output.Path;
}

static Error checkOutput(ArrayRef<std::string> Inputs, const OutputFile &Output) {
  const StringRef File = fileOf(Output);
  for (const std::string &Input : Inputs)
    if (fs::is_regular_file(File) && isSameFile(File, Input == "-" ? "/dev/stdin" : Input) &&
        (isSourceFile(Input) || !Output.IsModule))
      return fileError(Output.Path, Output.Flag + " would write over the input " + Input);
  // Such as a header that an input includes, or an input that a forgotten name made the output.
  const std::string Target = finalPath(File);
  if (Output.Path == "-" || !fs::is_regular_file(Target) ||
      (!isSourceFile(Target) && !isHeader(Target)))
    return Error::success();
  const std::optional<std::string> Old = expectedToOptional(readText(Target));
  if (Old && !Output.OwnMark.empty() && (Old->empty() || Old->starts_with(Output.OwnMark)))
    return Error::success();
  return fileError(Output.Path, Output.Flag + " would write over source code");
}

Error checkOutputs(ArrayRef<std::string> Inputs, ArrayRef<OutputFile> Outputs) {
  for (const auto &[Index, Output] : enumerate(Outputs)) {
    if (Output.Path.empty())
      continue;
    if (Error Clash = checkOutput(Inputs, Output))
      return Clash;
    for (const OutputFile &Earlier : Outputs.take_front(Index))
      if (!Earlier.Path.empty() && isSameFile(fileOf(Earlier), fileOf(Output)))
        return fileError(Output.Path == "-" ? "stdout" : Output.Path,
                         Earlier.Flag + " and " + Output.Flag + " would both write to this file");
  }
  return Error::success();
}

} // namespace rmstruct
