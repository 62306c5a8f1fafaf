//===- PipelineText.cpp - Read and change a textual pipeline --------------===//

#include "oracle/pipeline/PipelineText.h"

#include "Parameters.h"
#include "driver/Programs.h"
#include "oracle/pipeline/LLVMOptions.h"
#include "oracle/run/Process.h"

#include "llvm/ADT/StringExtras.h"

#include <set>

using namespace llvm;

namespace rmstruct {

std::vector<std::string> ListedPass::parameters() const {
  SmallVector<StringRef> Parts;
  StringRef(Text).split('<').second.rsplit('>').first.split(Parts, ';', -1, /*KeepEmpty=*/false);
  return {Parts.begin(), Parts.end()};
}

void ListedPass::setParameters(const std::vector<std::string> &Parameters) {
  Text = name().str() + (Parameters.empty() ? "" : "<" + join(Parameters, ";") + ">");
}

/// Numbers the adaptors from \p NextNumber.
static PassList listPasses(StringRef Pipeline, unsigned &NextNumber) {
  PassList Passes;
  ListedPass Next;
  while (!Pipeline.empty()) {
    // LLVM's parser cuts at these, even between angle brackets.
    const StringRef Word = Pipeline.substr(0, Pipeline.find_first_of(",()"));
    const StringRef Mark = Pipeline.substr(Word.size(), 1);
    Pipeline = Pipeline.substr(Word.size() + 1);
    if (Mark == "(")
      Next.Within.emplace_back(Word, NextNumber++);
    else if (!Word.empty())
      Passes.emplace_back(Next).Text = Word;
    if (Mark == ")" && !Next.Within.empty())
      Next.Within.pop_back();
  }
  return Passes;
}

PassList listPasses(StringRef Pipeline) {
  unsigned NextNumber = 0;
  return listPasses(Pipeline, NextNumber);
}

std::string pipelineText(const PassList &Passes) {
  std::string Text;
  ArrayRef<std::pair<std::string, unsigned>> Open;
  for (const ListedPass &Pass : Passes) {
    const size_t Shared = std::ranges::mismatch(Open, Pass.Within).in1 - Open.begin();
    Text.append(Open.size() - Shared, ')');
    Text += Text.empty() ? "" : ",";
    for (const auto &[Adaptor, Number] : drop_begin(Pass.Within, Shared))
      Text += Adaptor + "(";
    Text += Pass.Text;
    Open = Pass.Within;
  }
  return Text.append(Open.size(), ')');
}

/// What `opt` says that \p Alias stands for; nothing if it does not know.
static std::string definitionOf(const std::string &Alias, const std::string &Opt) {
  std::vector<std::string> Command = {
      Opt.empty() ? expectedToOptional(findLLVMTool("opt")).value_or("") : Opt,
      "-print-pipeline-passes",
      "-disable-output",
      "-disable-verify",
      "-passes=" + Alias,
      "/dev/null"};
  append_range(Command, llvmOptions());
  std::optional<ChildResult> Printed = expectedToOptional(runCommand({Limits::ofCpu(20)}, Command));
  return Printed && Printed->succeeded() ? StringRef(Printed->Stdout).trim().str() : "";
}

PassList spellOut(const PassList &Passes, const std::string &Opt) {
  unsigned NextNumber = 0;
  for (const ListedPass &Pass : Passes)
    for (unsigned Number : make_second_range(Pass.Within))
      NextNumber = std::max(NextNumber, Number + 1);
  PassList All;
  for (const ListedPass &Pass : Passes) {
    const bool IsAlias = Pass.name() == "default" || Pass.name().ends_with("lto") ||
                         Pass.name().ends_with("lto-pre-link");
    PassList Parts = listPasses(IsAlias ? definitionOf(Pass.Text, Opt) : "", NextNumber);
    if (Parts.empty())
      All.push_back(Pass);
    for (ListedPass &Part : Parts) {
      Part.Within.insert(Part.Within.begin(), Pass.Within.begin(), Pass.Within.end());
      All.push_back(std::move(Part));
    }
  }
  return All;
}

std::vector<std::string> optionsIn(StringRef Pipeline) {
  std::set<std::string> Names;
  for (const ListedPass &Pass : listPasses(Pipeline))
    if (Pass.isRmStruct())
      for (StringRef Parameter : Pass.parameters())
        Names.emplace(Parameter.split('=').first);
  return {Names.begin(), Names.end()};
}

bool isThePass(StringRef Element) {
  const PassList Passes = listPasses(Element);
  return !Passes.empty() && Passes.front().isRmStruct() && Passes.front().Text == Element;
}

std::optional<Options> modeOf(StringRef Pipeline) {
  for (const ListedPass &Pass : listPasses(Pipeline)) {
    if (!Pass.isRmStruct())
      continue;
    Options Mode;
    for (StringRef Text : Pass.parameters())
      if (const Parameter *Known = findParameter(Text.split('=').first))
        Known->Read(Mode, Text.split('=').second);
    return Mode;
  }
  return std::nullopt;
}

bool hasParameter(StringRef Pipeline, StringRef Name) {
  return is_contained(optionsIn(Pipeline), Name);
}

/// A malformed \p Pipeline stays as it is, for LLVM to refuse.
static std::string changeEachRmStruct(StringRef Pipeline, function_ref<void(ListedPass &)> Change) {
  PassList Passes = listPasses(Pipeline);
  if (pipelineText(Passes) != Pipeline)
    return Pipeline.str();
  for (ListedPass &Pass : Passes)
    if (Pass.isRmStruct())
      Change(Pass);
  return pipelineText(Passes);
}

std::string withParameters(StringRef Pipeline, ArrayRef<std::string> Added,
                           ArrayRef<StringRef> Dropped) {
  return changeEachRmStruct(Pipeline, [&](ListedPass &Pass) {
    std::vector<std::string> Kept = Pass.parameters();
    erase_if(Kept, [&](StringRef Text) { return is_contained(Dropped, Text.split('=').first); });
    append_range(Kept, Added);
    Pass.setParameters(Kept);
  });
}

std::string withoutPass(StringRef Pipeline) {
  return changeEachRmStruct(Pipeline, [](ListedPass &Pass) { Pass.Text = "no-op-module"; });
}

std::string kindOf(StringRef Pipeline) {
  return changeEachRmStruct(Pipeline, [](ListedPass &Pass) {
    std::vector<std::string> Names = optionsIn(Pass.Text);
    erase(Names, "port");
    Pass.setParameters(Names);
  });
}

} // namespace rmstruct
