//===- ModeTrial.cpp - Screen one module in one mode, with drawn options --===//

#include "fuzz/campaign/ModeTrial.h"

#include "Parameters.h"
#include "fuzz/generate/DrawnOptions.h"
#include "fuzz/generate/Modes.h"
#include "oracle/Bench.h"
#include "oracle/Modules.h"

using namespace llvm;

namespace rmstruct {

void ModeTrial::placeBench(Trial &T, StringRef Mode) const {
  const Options Own = cantFail(parseParameters(Program.Parameters));
  const bool IsKernel = Mode == TopLinkedMode && !Own.Top.empty();
  T.LinksAfterwards = IsKernel || (Mode == LibraryMode && !T.Bench.empty());
  // This tells what is the bench. The options are drawn once the module is there.
  if (T.LinksAfterwards)
    T.Passes = pipelineOf(IsKernel ? Own : Options());
}

/// What the program says of itself, as far as that suits \p Mode. Nothing if no top can be had.
static std::optional<Options> statedOptions(const ModeTrial &For, Module &M, StringRef Mode,
                                            Random &Choose) {
  Options Own = cantFail(parseParameters(For.Program.Parameters));
  const bool WithTop = Mode == TopMode || Mode == TopLinkedMode;
  if (For.Id.isOneTop())
    return functionsNamed(M, Own.Top).empty() ? std::nullopt : std::optional(Own);
  // Even a kernel's program has other functions.
  if (WithTop == Own.Top.empty() ||
      (Mode == TopMode && For.Id.origin() != CorpusOrigin && Choose.percent(20)))
    Own = {};
  Own.WholeProgram = Mode == WholeProgramMode;
  if (WithTop && Own.Top.empty())
    Own.Top = drawTop(M, Choose);
  return WithTop && Own.Top.empty() ? std::nullopt : std::optional(Own);
}

static Expected<std::optional<DrawnOptions>> drawFor(const ModeTrial &For, const Trial &T,
                                                     StringRef Mode, Random &Choose) {
  LLVMContext Context;
  std::unique_ptr<Module> Subject;
  std::unique_ptr<Module> Bench;
  if (Error Problem = parseModule(T.Subject, Context).moveInto(Subject))
    return Problem;
  std::optional<Options> Stated = statedOptions(For, *Subject, Mode, Choose);
  if (!Stated)
    return std::nullopt;
  if (!T.Bench.empty())
    if (Error Problem = parseModule(T.Bench, Context).moveInto(Bench))
      return Problem;

  const std::optional<std::string> Whole = For.Reference ? For.Tools.wholeProgram(T) : std::nullopt;
  const OptionSource From = {*Subject, Bench.get(), Whole ? &For.Tools.Jit : nullptr,
                             Whole ? StringRef(*Whole) : "", T.Setup};
  const bool IsUsers = For.Id.origin() == CorpusOrigin && !For.Id.isOneTop() &&
                       For.Program.Parameters != WholeProgramMode;
  Expected<DrawnOptions> Drawn = For.Id.isPlainTop()
                                     ? withExtents(From, std::move(*Stated))
                                     : drawOptions(From, std::move(*Stated), Choose);
  // A wrong option of the user's is no fault of the pass.
  if (Drawn && IsUsers)
    Drawn->MustBeAccepted = false;
  return Drawn;
}

Expected<std::optional<Judgement>> ModeTrial::screen(Trial &T, StringRef Mode, Random Choose) {
  std::optional<DrawnOptions> Drawn;
  if (Error Problem = drawFor(*this, T, Mode, Choose).moveInto(Drawn))
    return Problem;
  if (!Drawn)
    return std::nullopt;
  Top = Drawn->Sure.Top;
  IsTopCalled = Drawn->IsCalled;

  // All that a drawn top does not reach becomes its bench.
  if (Mode == TopLinkedMode && !T.LinksAfterwards) {
    T.LinksAfterwards = true;
    T.Passes = Drawn->pipeline();
    Expected<std::optional<Trial>> Cut = Tools.Judge.prepare(T);
    if (!Cut)
      return Cut.takeError();
    if (!*Cut)
      return std::nullopt;
    T = std::move(**Cut);
  }
  while (true) {
    T.Passes = Work.pipelineWith(Drawn->pipeline());
    if (Drawn->Guessed.empty() && Drawn->MustBeAccepted)
      T.Checks = T.Checks.with({Check::Accepted});
    Expected<Judgement> Found = Tools.screen(T, Reference);
    if (!Found || Found->Excused != Excuse::Refused)
      return Found;
    if (Drawn->Guessed.empty()) {
      // The guesses were not the cause.
      LeftOut.clear();
      return Found;
    }
    LeftOut.push_back(StringRef(Drawn->dropGuess(Found->Detail)).split('=').first.str());
  }
}

} // namespace rmstruct
