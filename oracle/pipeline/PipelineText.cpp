//===- PipelineText.cpp - Where rm-struct stands in a textual pipeline ----===//

#include "oracle/pipeline/PipelineText.h"

#include "Parameters.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace rmstruct {

static constexpr StringLiteral PassName = "rm-struct";
/// LLVM's parser cuts at these, even between angle brackets.
static constexpr StringLiteral Separators = ",()";

std::vector<std::string> elementsOf(StringRef Pipeline) {
  std::vector<std::string> Elements(Pipeline.empty() ? 0 : 1);
  int Depth = 0;
  for (char C : Pipeline) {
    Depth += static_cast<int>(C == '(') - static_cast<int>(C == ')');
    if (C == ',' && Depth == 0)
      Elements.emplace_back();
    else
      Elements.back() += C;
  }
  return Elements;
}

bool isThePass(StringRef Element) {
  return Element.split('<').first == PassName &&
         Element.find_first_of(Separators) == StringRef::npos;
}

/// Puts what \p Replace makes of its parameters in the place of each `rm-struct`.
static std::string replacePass(StringRef Pipeline,
                               function_ref<std::string(ArrayRef<StringRef>)> Replace) {
  std::string Text;
  while (!Pipeline.empty()) {
    const StringRef Word = Pipeline.substr(0, Pipeline.find_first_of(Separators));
    if (isThePass(Word)) {
      SmallVector<StringRef> Given;
      Word.split('<').second.rsplit('>').first.split(Given, ';', -1, /*KeepEmpty=*/false);
      Text += Replace(Given);
    } else {
      Text += Word;
    }
    Text += Pipeline.substr(Word.size(), 1);
    Pipeline = Pipeline.substr(Word.size() + 1);
  }
  return Text;
}

std::optional<Options> modeOf(StringRef Pipeline) {
  std::optional<Options> Mode;
  replacePass(Pipeline, [&](ArrayRef<StringRef> Given) {
    if (Mode)
      return "";
    Mode.emplace();
    for (StringRef Text : Given)
      if (const Parameter *Known = findParameter(Text.split('=').first))
        Known->Read(*Mode, Text.split('=').second);
    return "";
  });
  return Mode;
}

bool hasParameter(StringRef Pipeline, StringRef Name) {
  bool Found = false;
  replacePass(Pipeline, [&](ArrayRef<StringRef> Given) {
    Found |= any_of(Given, [&](StringRef Text) { return Text.split('=').first == Name; });
    return "";
  });
  return Found;
}

std::string withParameters(StringRef Pipeline, ArrayRef<std::string> Added,
                           ArrayRef<StringRef> Dropped) {
  return replacePass(Pipeline, [&](ArrayRef<StringRef> Given) {
    SmallVector<StringRef> Kept;
    copy_if(Given, std::back_inserter(Kept),
            [&](StringRef Text) { return !is_contained(Dropped, Text.split('=').first); });
    append_range(Kept, Added);
    return PassName.str() + (Kept.empty() ? "" : "<" + join(Kept, ";") + ">");
  });
}

std::string withoutPass(StringRef Pipeline) {
  return replacePass(Pipeline, [](ArrayRef<StringRef>) { return "no-op-module"; });
}

} // namespace rmstruct
