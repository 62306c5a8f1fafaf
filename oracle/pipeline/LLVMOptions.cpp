//===- LLVMOptions.cpp - The options of LLVM itself that are in force -----===//

#include "oracle/pipeline/LLVMOptions.h"

#include "driver/Tool.h"

#include "llvm/Support/StringSaver.h"

using namespace llvm;

namespace rmstruct {

static std::vector<std::string> OptionsInForce;

static std::pair<StringRef, StringRef> nameAndValue(StringRef Word) {
  return Word.ltrim('-').split('=');
}

/// That of the chosen subcommand hides one of the same name at the top level.
static cl::Option *optionIn(StringRef Word) {
  const StringRef Name = nameAndValue(Word).first;
  for (cl::SubCommand *Command : cl::getRegisteredSubcommands())
    if (cl::Option *Own = *Command ? Command->OptionsMap.lookup(Name) : nullptr)
      return Own;
  return cl::getRegisteredOptions().lookup(Name);
}

void noteLLVMOptions(int Argc, char **Argv) {
  BumpPtrAllocator Storage;
  StringSaver Saver(Storage);
  SmallVector<const char *> Words(Argv + 1, std::find(Argv + 1, Argv + Argc, StringRef("--")));
  cl::ExpandResponseFiles(Saver, cl::TokenizeGNUCommandLine, Words);
  for (size_t Index = 0; Index < Words.size(); ++Index) {
    const StringRef Word = Words[Index];
    const cl::Option *Option = Word.starts_with("-") ? optionIn(Word) : nullptr;
    if (!Option)
      continue;
    std::string Text = "-" + Word.ltrim('-').str();
    if (Option->getValueExpectedFlag() == cl::ValueRequired && !Word.contains('=') &&
        Index + 1 < Words.size())
      Text += "=" + std::string(Words[++Index]);
    if (!is_contained(Option->Categories, &toolCategory()))
      OptionsInForce.push_back(std::move(Text));
  }
}

const std::vector<std::string> &llvmOptions() { return OptionsInForce; }

Error setLLVMOptions(const std::vector<std::string> &Words) {
  if (Words == OptionsInForce)
    return Error::success();
  for (const std::string &Word : std::exchange(OptionsInForce, {}))
    optionIn(Word)->reset();
  for (const std::string &Word : Words) {
    cl::Option *Option = optionIn(Word);
    if (!Option || is_contained(Option->Categories, &toolCategory()))
      return createStringError(Word + ": this LLVM has no such option");
    OptionsInForce.push_back(Word);
    const auto [Name, Value] = nameAndValue(Word);
    SmallVector<StringRef> Values;
    Value.split(Values, ',', Option->getMiscFlags() & cl::CommaSeparated ? -1 : 0);
    for (const StringRef Each : Values)
      if (Option->addOccurrence(0, Name, Each))
        return createStringError(Word + ": LLVM refuses this value");
  }
  return Error::success();
}

} // namespace rmstruct
